"""The benchmark: `uv run python -m tests.benchmark`."""
