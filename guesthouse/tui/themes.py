"""The dark and the light theme."""

from textual.theme import Theme

DARK = Theme(
    name="lantern",
    dark=True,
    primary="#e9a23b",
    secondary="#5fb8ad",
    accent="#b79cf0",
    success="#8cc474",
    warning="#f0b84d",
    error="#ee6f62",
    foreground="#e8e2d6",
    background="#16181d",
    surface="#1e2128",
    panel="#2b2f39",
    variables={"frame": "#535968", "muted": "#9b9a96", "button-color-foreground": "#16181d"},
)

LIGHT = Theme(
    name="paper",
    dark=False,
    primary="#a85a0a",
    secondary="#17756b",
    accent="#6d48b8",
    success="#35742a",
    warning="#96600a",
    error="#b8352a",
    foreground="#2a2622",
    background="#fbf8f1",
    surface="#f2ede1",
    panel="#e4ddcc",
    variables={"frame": "#b0a68f", "muted": "#6b655b", "button-color-foreground": "#fbf8f1"},
)
