import re
from pathlib import Path
from string import Formatter

import pytest

import guesthouse.graph
from guesthouse.domain.text import LANGUAGES
from guesthouse.text.words import data_file


def phrases(language):
    sections = data_file(f"phrases/{language}")
    return {f"{section}.{name}": text for section, texts in sections.items() for name, text in texts.items()}


def blanks(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_every_sentence_with_the_same_blanks(language):
    assert {key: blanks(text) for key, text in phrases(language).items()} == {
        key: blanks(text) for key, text in phrases("en").items()
    }


def test_every_sentence_that_the_graph_names_exists():
    # Routes are spelt like sentences' keys, and parts.py names no sentence.
    paths = [path for path in Path(guesthouse.graph.__file__).parent.rglob("*.py") if path.name != "parts.py"]
    source = "".join(path.read_text("utf-8") for path in paths)
    sections = "|".join({key.partition(".")[0] for key in phrases("en")})
    named = set(re.findall(rf'"((?:{sections})\.\w+)"', source))
    assert len(named) > 40
    assert named <= set(phrases("en"))
