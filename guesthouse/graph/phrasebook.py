"""Fills in the desk's sentences, in one guest's language."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from guesthouse.domain.house import House
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import in_language
from guesthouse.files.phrases import phrases
from guesthouse.text.calendar import spell_date


@dataclass(frozen=True)
class Phrasebook:
    house: House
    language: str
    today: date

    def __call__(self, phrase: str, **values: object) -> str:
        """Amounts, dates and stays are put into words."""
        return phrases(self.language)[phrase].format_map({name: self._words(v) for name, v in values.items()})

    def count(self, number: int, noun: str, **values: object) -> str:
        return self(f"count.{noun}" if number == 1 else f"count.{noun}s", number=number, **values)

    def listed(self, items: Iterable[object], by: str = "comma") -> str:
        return self(f"join.{by}").join(map(self._words, items))

    def rooms(self, kinds: list[str]) -> str:
        names = {room.kind: room.name for room in self.house.rooms}
        each = (self.count(n, "room", room=names.get(kind, kind)) for kind, n in Counter(kinds).items())
        return self.listed(each, by="and")

    def emergency_numbers(self) -> str:
        numbers = (self(f"emergency.{who}", number=number) for who, number in self.house.emergency.items())
        return self.listed(numbers)

    def _words(self, value: object) -> str:
        match value:
            case Decimal():
                return self.house.money(value)
            case datetime():
                return self("join.moment", day=value.date(), time=f"{value:%H:%M}")
            case date():
                return spell_date(value, self.language, self.today)
            case Stay():
                nights = self.count(value.nights, "night")
                return self("join.stay", first=value.check_in, last=value.check_out, nights=nights)
            case Mapping():
                return in_language(value, self.language)
        return str(value)
