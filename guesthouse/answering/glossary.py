"""The things that travellers ask about, by their names in each language.

They let "โยคะ" find an English fact about yoga, and show that an air purifier is not the air conditioning.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate

from guesthouse.settings import DATA
from guesthouse.text.words import fold

# Where a name may begin: at a Latin word, or at any Thai or Chinese letter.
_START = re.compile("(?<![a-z])[a-z0-9]|[\u0e01-\u0e44\u3400-\u9fff]")
_LATIN_END = re.compile("(?:e?s)?(?![a-z])")
# A Thai name this short turns up inside other words, as วัด does in จังหวัด, so it must be a word itself.
_SHORT_THAI = re.compile("[\u0e01-\u0e4c]{1,4}")

Subject = list[list[str]]
"""For each language, its names, the usual one first."""


class Glossary:
    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.subjects = subjects
        listed = [
            (fold(name), n) for n, subject in enumerate(subjects) for names in subject for name in names
        ]
        self.named_in = lru_cache(maxsize=16384)(self._named_in)  # Every text is read again after `teach`.
        self._by_initial = defaultdict(list)
        for name, subject in sorted(listed, key=lambda pair: -len(pair[0])):
            self._by_initial[name[0]].append((name, subject))

    def _named_in(self, text: str) -> list[int]:
        """The places of the subjects that a text names."""
        return sorted(set(self.names_in(text).values()))

    def names_in(self, text: str) -> dict[str, int]:
        """Each name in a text, and its subject's place. The longest wins: a pool table is not a pool."""
        text, found, end = fold(text), {}, 0
        for at in (start.start() for start in _START.finditer(text)):
            if at < end:
                continue
            for name, subject in self._by_initial.get(text[at], ()):
                if text.startswith(name, at) and _stands_alone(name, text, at):
                    found[name] = subject
                    end = at + len(name)
                    break
        return found


@cache
def shipped_glossary() -> Glossary:
    lines = (DATA / "words" / "subjects.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("|") for line in lines if line and not line.startswith("#")]
    return Glossary([[[name.strip() for name in names.split(",")] for names in row] for row in rows])


def _stands_alone(name: str, text: str, at: int) -> bool:
    if _SHORT_THAI.fullmatch(name):
        from icu4py.breakers import WordBreaker

        cuts = {0, *accumulate(map(len, WordBreaker(text.encode(errors="replace").decode(), "en")))}
        return {at, at + len(name)} <= cuts
    return not name[-1].isascii() or bool(_LATIN_END.match(text, at + len(name)))
