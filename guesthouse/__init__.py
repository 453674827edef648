"""A front-desk assistant for small guesthouses."""
