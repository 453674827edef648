"""The one LangGraph graph. Start at build.py."""
