"""House files, imports and exports."""
