"""Stays, rates, refund rules, money and errors. No I/O."""
