"""The steps of an import that need no database: matching rows to bookings, merging, and giving out rooms."""
