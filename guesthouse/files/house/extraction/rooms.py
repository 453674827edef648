"""The rooms that a manual describes, with their numbers, their rates and the seasons that change those."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from guesthouse.files.house.extraction.patterns import (
    MOST_ROWS,
    PIECE,
    Sentence,
    as_count,
    count,
    date_range,
    pattern,
    prices,
    says,
)
from guesthouse.files.house.form import RATE, FormRow, join_numbers, month_day
from guesthouse.text.words import table

_MOST_ROOMS = 200


@dataclass
class FoundRoom:
    name: str
    said: list[str] = field(default_factory=list)
    """Whatever is said of it after its name."""
    count: int | None = None
    numbers: list[str] = field(default_factory=list)
    rate: str = ""


def find_rooms(said: Sequence[Sentence]) -> list[FoundRoom]:
    rooms: list[FoundRoom] = []
    last: tuple[FoundRoom, int] | None = None
    for before, each in pairwise([Sentence("", "", -1), *said]):
        if date_range(each.heading) or (date_range(each.text) and not _room_at(each.text)):
            last = None
            continue
        mentions = list(_mentions(each.text))
        if each.is_row and not mentions and prices(each.text) and says("sleeps", each.text):
            name, _, rest = each.text.partition(";")
            mentions = [(FoundRoom(name.lower()), rest)]
        mentions = mentions or _dorm_in(each.text)
        if len(mentions) == 1 and (mentions[0][0].count or 1) == 1 and _is_under_its_name(each, before):
            mentions[0][0].name = before.text.lower().removeprefix("the ").strip(":")
        for room, rest in mentions:
            known = _named(rooms, room.name)
            described = prices(rest) or says("sleeps", rest) or room.name in before.text.lower()
            if known is None and (room.count or described or not rest):
                rooms.append(known := room)
            if known:
                known.count, known.numbers = known.count or room.count, known.numbers or room.numbers
                known.said.append(rest)
                last = known, each.line
        # What follows a room's name, on its line or under it as a heading, may give its size and price.
        tells = says("sleeps", each.text) or (says("nightly", each.text) and not says("extra_bed", each.text))
        if tells and not mentions and last and (last[1] == each.line or last[0].name in each.heading.lower()):
            last[0].said.append(each.text)
        if (age := count("least_age", each.text)) and says("dorm", each.text):
            for room in rooms:
                room.said += [f"minimum age {age} years"] * says("dorm", room.name)
    for room in rooms:
        pieces = [piece for text in room.said for piece in PIECE.split(text) if not says("extra_bed", piece)]
        usual = [price for piece in pieces if not says("season", piece) for price in prices(piece)]
        seasonal = [price.amount for piece in pieces for price in prices(piece)]
        usual.sort(key=lambda price: not price.has_currency)
        room.rate = usual[0].amount if usual else min(seasonal, key=Decimal, default="")
    plain = len(rooms) > 1
    return [room for room in rooms if (room.rate or room.count) and not (plain and room.name == "room")]


def room_rows(rooms: Sequence[FoundRoom], extra_bed: str) -> Iterator[FormRow]:
    taken: set[str] = set()
    for room in rooms:
        text, shared = "; ".join(room.said), says("dorm", room.name)
        listed = pattern("numbers").search(text) or pattern("own_number").match(text)
        numbers = room.numbers or (_numbers(listed[1]) if listed and not prices(listed[0])[1:] else [])
        many = room.count or count("count", text) or 1
        if shared:
            many *= count("beds", f"{room.name} {text}") or count("sleeps", text) or 1
        if not numbers or (many > 1 and len(numbers) != many):
            # The manual gives no numbers, so these stand in until the owner types those on the doors.
            letter = "D" if shared else room.name[0].upper() if room.name.isascii() else ""
            free = (f"{letter}{n}" for n in range(1, len(taken) + many + 1) if f"{letter}{n}" not in taken)
            numbers = list(free)[: min(many, _MOST_ROOMS)]
        taken.update(numbers)
        usual = (sleeps for word, sleeps in table("house_rules")["sleeps"].items() if word in room.name)
        yield {
            "key": room.name,
            "name": "dorm bed" if shared and sum(says("dorm", r.name) for r in rooms) == 1 else room.name,
            "numbers": join_numbers(numbers),
            "sleeps": str(1 if shared else count("sleeps", text) or next(usual, "")),
            "rate": room.rate,
            "extra_bed": "" if shared else extra_bed,
            "shared": "yes" if shared else "",
            "min_age": str(count("least_age", text) or "") if shared else "",
        }


def season_rows(said: Sequence[Sentence], rooms: Sequence[FoundRoom]) -> list[FormRow]:
    seasons = []
    for at, each in enumerate(said):
        if not (dates := date_range(each.text)) or _room_at(each.text):
            continue
        first, last, found = dates
        before, after = each.text[: found.start()], each.text[found.end() :]
        name = " ".join(
            pattern("season_filler").sub("", re.split("[,;]", before.strip(", "))[-1]).strip(" :(-–").split()
        )
        under = [other.text for other in said[at + 1 : at + MOST_ROWS] if other.heading == each.text]
        text = "; ".join([before, after, *under])
        following = (other.text for other in said[at + 1 : at + 2] if other.line == each.line)
        rest = "".join(words for words in following if not date_range(words))
        rates = _rates(text, rooms) or _rates_beside_rooms(name, rooms)
        if any(rates.get(RATE + room.name, room.rate) != room.rate for room in rooms):
            row = {
                "name": (name.capitalize() if name.isupper() else name)[:40] or "Season",
                "from": month_day(first),
                "to": month_day(last),
                **rates,
            }
            length = ((last[0] - first[0]) * 31 + last[1] - first[1]) % (12 * 31)
            seasons.append((length, row | {"min_nights": str(count("min_nights", f"{text} {rest}") or "")}))
    # Where two overlap the first wins, so a holiday must come before the season around it.
    return [row for _, row in sorted(seasons, key=lambda season: season[0])]


def _room_at(text: str) -> tuple[FoundRoom, str] | None:
    """The room that the text opens with, and the rest. "Towels are 20 in the dorm" opens with none."""
    word = rf"(?!(?:{pattern('not_in_name').pattern}) )(?:[^\W\d][\w'/-]*|\d+-\w+) "
    numbers = "|".join(table("house_rules")["numbers"])
    found = re.match(
        rf"(?:(?:rooms?|nos?\.) (?P<numbers>\w?\d[\w,& -]*?)(?::| are| is| -|;) )?"
        rf"{pattern('room_opening').pattern}"
        rf"(?:(?P<count>\d{{1,3}}|{numbers}) (?:[x×] )?)?"
        rf"(?P<name>(?:{word}){{0,3}}{pattern('room').pattern}|{pattern('unspaced_room').pattern})",
        text,
        re.IGNORECASE,
    )
    if not found or says("refused", text):
        return None
    name = re.sub("ies$", "y", found["name"].lower()).removesuffix("s")
    number = as_count(found["count"]) if found["count"] else None
    return FoundRoom(name, count=number, numbers=_numbers(found["numbers"] or "")), text[found.end() :]


def _mentions(text: str) -> Iterator[tuple[FoundRoom, str]]:
    """One sentence may list several rooms, each with its price."""
    cuts = [0]
    for gap in re.finditer(r"[,;:](?: and)? | and ", text):
        before = text[cuts[-1] : gap.start()]
        following = _room_at(text[gap.end() :])
        opens = following and not re.match(r" (?:bed|size)", following[1]) and prices(following[1])
        if opens and (prices(before) or not _room_at(before) or text[gap.start()] == ":"):
            cuts.append(gap.end())
    yield from filter(None, (_room_at(text[start:end]) for start, end in pairwise([*cuts, len(text)])))


def _dorm_in(text: str) -> list[tuple[FoundRoom, str]]:
    """Wherever in a sentence a dorm is named, its number of beds shows that it is being described."""
    named = pattern("dorm").search(text)
    if not named or not count("beds", text) or not prices(text) or says("refused", text):
        return []
    return [(FoundRoom(named[0].lower()), text)]


def _is_under_its_name(each: Sentence, before: Sentence) -> bool:
    """As in "The Hayloft", and on the next line "A double with a view"."""
    is_first = before.text == before.heading and 0 < before.line < each.line and not each.is_row
    return is_first and not says("about_rooms", before.text) and not prices(each.text)


def _named(rooms: Sequence[FoundRoom], name: str) -> FoundRoom | None:
    """A manual says "garden bungalow" once, and then "garden" or "the dorm"."""
    words = set(name.split()) - {"room"}
    fitting = [room for room in rooms if room.name == name]
    fitting = fitting or [room for room in rooms if words and words <= set(room.name.split())]
    return fitting[0] if len(fitting) == 1 else None


def _numbers(written: str) -> list[str]:
    numbers = []
    for prefix, first, last in re.findall(r"([A-Za-z]?)(\d+)(?: ?(?:[-–]|to) ?[A-Za-z]?(\d+))?", written):
        numbers += [f"{prefix}{n}" for n in range(int(first), int(last or first) + 1)[:_MOST_ROOMS]]
    return numbers


def _rates(text: str, rooms: Sequence[FoundRoom]) -> FormRow:
    amounts, percent = prices(text), count("percent", text)
    priced = [room for room in rooms if room.rate]
    if percent:
        share = Decimal(100 + (-percent if says("discount", text) else percent)) / 100
        return {RATE + room.name: f"{Decimal(room.rate) * share:.2f}".removesuffix(".00") for room in priced}
    named: FormRow = {}
    for piece in re.split(r"[;/]|,(?!\d)| and ", text):
        fits = {
            room.name: sum(word in piece.lower() for word in room.name.split() if word != "room")
            for room in rooms
        }
        best = [name for name, words in fits.items() if words and words == max(fits.values())]
        named |= {RATE + name: prices(piece)[0].amount for name in best if prices(piece)}
    if named:
        return named
    if len(amounts) == 1 and says("dearer", text):
        return {RATE + room.name: str(Decimal(room.rate) + Decimal(amounts[0].amount)) for room in priced}
    in_order = zip(rooms, amounts, strict=False) if len(amounts) == len(rooms) else ()
    return {RATE + room.name: price.amount for room, price in in_order}


def _rates_beside_rooms(season: str, rooms: Sequence[FoundRoom]) -> FormRow:
    """As in "Garden room 700 (900 in high season)", or a table with a column for each season."""
    word = next(iter(season.lower().split()), "\0")
    pieces = (
        (room, piece) for room in rooms for text in room.said for piece in re.split(r"[;()/]|,(?!\d)", text)
    )
    return {RATE + room.name: prices(p)[0].amount for room, p in pieces if word in p.lower() and prices(p)}
