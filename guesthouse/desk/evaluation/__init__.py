"""Scoring the desk on labelled messages and conversations, away from real data."""
