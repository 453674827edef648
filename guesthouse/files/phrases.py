"""What the desk says to guests: one file of sentences for each language."""

import tomllib
from collections.abc import Mapping
from functools import cache

from guesthouse.settings import DATA


@cache
def phrases(language: str) -> Mapping[str, str]:
    """By "section.name"."""
    sections = tomllib.loads((DATA / "phrases" / f"{language}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{name}": text for section, texts in sections.items() for name, text in texts.items()}
