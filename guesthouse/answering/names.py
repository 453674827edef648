"""The names of the house and its town. They say nothing of a subject, but the encoder makes much of them."""

import re
from collections import Counter
from collections.abc import Sequence

from guesthouse.answering.glossary import Glossary

_KIND = r"(?i:guest ?house|house|hotel|hostel|inn|lodge|resort|homestay|b&b|bed (?:and|&) breakfast)"
_FEWEST_MENTIONS = 3


class OwnNames:
    def __init__(self, house_name: str, facts: Sequence[str], glossary: Glossary) -> None:
        """The town is the glossary's place that most facts name, if several do."""
        core = re.sub(rf"\(.*\)|^(?i:the )|\b{_KIND}\b", "", house_name).strip()
        # The Garden Inn is "the Garden" or "the garden inn", but never "the garden".
        name = rf"(?:(?i:{re.escape(core)})(?: {_KIND})+|{re.escape(core)})"
        self._house = re.compile(rf"\b(?i:the )?{name}\b") if core else None
        named = Counter(n for text in facts for n in glossary.named_in(text))
        places = [n for n, count in named.most_common() if count >= _FEWEST_MENTIONS]
        towns = [glossary.subjects[n] for n in places if glossary.subjects[n][0][0].istitle()]
        town = "|".join(re.escape(name) for names in towns[0] for name in names) if towns else "(?!)"
        self._town = re.compile(rf"(?ai)(?:\b(?:in|around|of) |ที่|ใน|在)?(?<![a-z])(?:{town})(?![a-z])")

    def removed_from(self, text: str) -> str:
        text = self._house.sub("the hotel", text) if self._house else text
        return " ".join(self._town.sub("", text).split()) or text
