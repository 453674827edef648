"""Finds the facts that answer a question, and checks drafts against them."""
