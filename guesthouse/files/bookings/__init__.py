"""Files of bookings from spreadsheets and channels. Start at reader.py."""
