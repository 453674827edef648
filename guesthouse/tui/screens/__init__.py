"""Screens call the desk, off the UI loop, and hand what it returns to widgets."""
