"""Puts right a typo, such as "brekfast", where the guides or the glossary know the word."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher, get_close_matches

# A shorter word, or one less like a known word, is more often a word of its own than a typo.
_SHORTEST, _ALIKE_STEMS = 5, 0.86
# Stems alone would take "north" for "nothing".
_ALIKE_WORDS = 0.82


class Speller:
    def __init__(self, known: Mapping[str, str]) -> None:
        """`known` holds each word by its stem."""
        self._known = {term: word for term, word in known.items() if term.isascii()}

    def corrected(self, text: str, words: Mapping[str, str]) -> str:
        """`words` holds those of the text that matter, by their stems."""
        for term, word in words.items():
            doubtful = term.isascii() and len(term) >= _SHORTEST and term not in self._known
            if doubtful and (meant := self._meant(term, word)):
                text = re.sub(rf"(?ai)\b{re.escape(word)}\b", meant, text)
        return text

    def _meant(self, term: str, word: str) -> str | None:
        alike = [known for known in self._known if known[:1] == term[0]]
        for known in get_close_matches(term, alike, 1, _ALIKE_STEMS):
            if SequenceMatcher(None, word, self._known[known]).ratio() >= _ALIKE_WORDS:
                return self._known[known]
        # Two letters that have changed places, as in "bycicle".
        swaps = (known for known in alike if len(known) > _SHORTEST and sorted(known) == sorted(term))
        return next((self._known[known] for known in swaps if sum(map(str.__ne__, known, term)) == 2), None)
