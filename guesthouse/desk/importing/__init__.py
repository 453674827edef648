"""Importing bookings: apply.py matches rows to bookings, merges them, and writes the ledger."""
