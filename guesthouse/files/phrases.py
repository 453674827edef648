"""What the desk says to guests: one file of sentences for each language."""

from collections.abc import Mapping
from functools import cache

from guesthouse.text.words import data_file


@cache
def phrases(language: str) -> Mapping[str, str]:
    """By "section.name"."""
    sections = data_file(f"phrases/{language}")
    return {f"{section}.{name}": text for section, texts in sections.items() for name, text in texts.items()}
