"""The commands: each parses, calls the desk and prints."""
