"""Extracts rooms, rates and rules from a manual, by patterns. Start at form_values.py."""
