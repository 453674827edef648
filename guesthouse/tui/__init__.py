"""The terminal app. It knows the desk, and neither LangGraph nor SQL."""

import os

# With the Kitty keyboard protocol on, iTerm2 loses Chinese input. Textual reads this as it is imported.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
