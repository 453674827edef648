"""The one API, under both the TUI and the commands."""
