"""Importing bookings: matching.py works out what each row changes, and apply.py writes the ledger."""
