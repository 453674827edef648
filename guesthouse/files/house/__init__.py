"""The owner's own files: house.toml and the guides."""
