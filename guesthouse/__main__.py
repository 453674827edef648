"""`python -m guesthouse`."""

from guesthouse.cli import main

raise SystemExit(main())
