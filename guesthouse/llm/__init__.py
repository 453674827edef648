"""The chat model, through Ollama."""
