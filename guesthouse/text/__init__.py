"""Words, clauses, numbers and dates in English, Thai and Chinese. No model and no I/O but its word tables."""
