"""Turns a message into acts."""
