"""Scoring the desk on labelled messages, away from real data."""
