"""Widgets draw plain data and post messages. None calls the desk."""
