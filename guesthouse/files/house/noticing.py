"""The rooms, rates and rules that a manual seems to state, as starting values for the set-up form."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from guesthouse.files.house.form import RATE, Filled, FormRow, month_day, sign_of, spanned, zones_of
from guesthouse.files.house.mentions import (
    Sentence,
    as_count,
    count,
    date_range,
    opening_hours,
    pattern,
    prices,
    says,
    statements,
)
from guesthouse.text.words import table

_MOST_STATEMENTS, _MOST_ROWS, _MOST_ROOMS = 2000, 20, 200
_DAYS = {"week": 7, "month": 28}
_PIECE = re.compile(r"[;()]|,(?!\d)| and ")


@dataclass
class _Room:
    name: str
    said: list[str] = field(default_factory=list)
    """Whatever is said of it after its name."""
    count: int | None = None
    numbers: list[str] = field(default_factory=list)
    rate: str = ""


def notice(manual: str) -> Filled:
    """Only what was found: a part that the manual is silent on has no rows."""
    said = list(statements(manual))[:_MOST_STATEMENTS]
    texts = [each.text for each in said]
    rooms = _rooms(said)
    cancelling = [each.text for each in said if says("cancel", f"{each.heading} {each.text}")]
    found = {
        "house": [_house(texts)],
        "seasons": _seasons(said, rooms),
        "rooms": list(_room_rows(rooms, _first_price("extra_bed", texts))),
        "deposit": [deposit := _deposit(texts)],
        "discounts": list(_discounts(texts)),
        "children": [_children(texts)],
        "services": list({row["name"]: row for row in _services(said)}.values()),
        "cancellation": _tiers(cancelling, has_deposit=bool(deposit)),
        "channels": [_channels(cancelling)],
        "emergency": [_emergency(said)],
    }
    filled = {
        part: [kept for row in rows if (kept := {key: value for key, value in row.items() if value})]
        for part, rows in found.items()
    }
    return {part: rows[:_MOST_ROWS] for part, rows in filled.items() if rows}


def unplaced(manual: str) -> list[str]:
    """Each sentence with a price that `notice` has put in no field."""
    said, found = list(statements(manual))[:_MOST_STATEMENTS], notice(manual)
    rooms = _rooms(said)

    def values(part: str, name: str) -> set[str]:
        return {value for row in found.get(part, ()) for key, value in row.items() if key.startswith(name)}

    def placed(each: Sentence) -> set[str]:
        # The sum alone would not do: a lost key may cost just what a bed does.
        described = [room for room in rooms if any(words and words in each.text for words in room.said)]
        amounts = {room.rate for room in described} & values("rooms", "rate")
        if described or date_range(each.text) or date_range(each.heading):
            amounts |= values("seasons", RATE)
        if says("extra_bed", each.text):
            amounts |= values("rooms", "extra_bed")
        return amounts | ({row["price"] for row in _services([each])} & values("services", "price"))

    priced = ((each, {p.amount for p in prices(each.text) if p.has_currency}) for each in said)
    return list(dict.fromkeys(each.text for each, amounts in priced if amounts and amounts - placed(each)))


def _house(texts: Sequence[str]) -> FormRow:
    from guesthouse.text.grammar.amounts import read_amounts

    priced = [text for text in texts if says("money_before", text) or says("money_after", text)]
    named = Counter(each.currency for text in priced[:_MOST_ROWS] for each in read_amounts(text))
    currency = next((code for code, _ in named.most_common() if code and code != "XXX"), "")
    zones = zones_of(currency)
    title = re.split(r" [-–—|] |[(:,]", texts[0])[0] if texts else ""
    name = " ".join(pattern("title").sub("", title).split())
    is_name = len(name.split()) <= 6 and not re.search(r"\d", name) and (name != texts[0] if name else False)
    return {
        "name": (name.title() if name.isupper() else name)
        if is_name or (says("house", name) and len(name) < 50)
        else "",
        "currency": currency,
        "symbol": sign_of(currency),
        "timezone": zones[0] if len(zones) == 1 else "",
    }


def _room_at(text: str) -> tuple[_Room, str] | None:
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
    return _Room(name, count=number, numbers=_numbers(found["numbers"] or "")), text[found.end() :]


def _mentions(text: str) -> Iterator[tuple[_Room, str]]:
    """One statement may list several rooms, each with its price."""
    cuts = [0]
    for gap in re.finditer(r"[,;:](?: and)? | and ", text):
        before = text[cuts[-1] : gap.start()]
        following = _room_at(text[gap.end() :])
        opens = following and not re.match(r" (?:bed|size)", following[1]) and prices(following[1])
        if opens and (prices(before) or not _room_at(before) or text[gap.start()] == ":"):
            cuts.append(gap.end())
    yield from filter(None, (_room_at(text[start:end]) for start, end in pairwise([*cuts, len(text)])))


def _dorm_in(text: str) -> list[tuple[_Room, str]]:
    """Wherever in a sentence a dorm is named, its number of beds shows that it is being described."""
    named = pattern("dorm").search(text)
    if not named or not count("beds", text) or not prices(text) or says("refused", text):
        return []
    return [(_Room(named[0].lower()), text)]


def _rooms(said: Sequence[Sentence]) -> list[_Room]:
    rooms: list[_Room] = []
    last: tuple[_Room, int] | None = None
    for before, each in pairwise([Sentence("", "", -1), *said]):
        if date_range(each.heading) or (date_range(each.text) and not _room_at(each.text)):
            last = None
            continue
        mentions = list(_mentions(each.text))
        if each.is_row and not mentions and prices(each.text) and says("sleeps", each.text):
            name, _, rest = each.text.partition(";")
            mentions = [(_Room(name.lower()), rest)]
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
        pieces = [piece for text in room.said for piece in _PIECE.split(text) if not says("extra_bed", piece)]
        usual = [price for piece in pieces if not says("season", piece) for price in prices(piece)]
        seasonal = [price.amount for piece in pieces for price in prices(piece)]
        usual.sort(key=lambda price: not price.has_currency)
        room.rate = usual[0].amount if usual else min(seasonal, key=Decimal, default="")
    plain = len(rooms) > 1
    return [room for room in rooms if (room.rate or room.count) and not (plain and room.name == "room")]


def _is_under_its_name(each: Sentence, before: Sentence) -> bool:
    """As in "The Hayloft", and on the next line "A double with a view"."""
    is_first = before.text == before.heading and 0 < before.line < each.line and not each.is_row
    return is_first and not says("about_rooms", before.text) and not prices(each.text)


def _named(rooms: Sequence[_Room], name: str) -> _Room | None:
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


def _room_rows(rooms: Sequence[_Room], extra_bed: str) -> Iterator[FormRow]:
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
            "numbers": spanned(numbers),
            "sleeps": str(1 if shared else count("sleeps", text) or next(usual, "")),
            "rate": room.rate,
            "extra_bed": "" if shared else extra_bed,
            "shared": "yes" if shared else "",
            "min_age": str(count("least_age", text) or "") if shared else "",
        }


def _seasons(said: Sequence[Sentence], rooms: Sequence[_Room]) -> list[FormRow]:
    seasons = []
    for at, each in enumerate(said):
        if not (dates := date_range(each.text)) or _room_at(each.text):
            continue
        first, last, found = dates
        before, after = each.text[: found.start()], each.text[found.end() :]
        name = " ".join(
            pattern("season_filler").sub("", re.split("[,;]", before.strip(", "))[-1]).strip(" :(-–").split()
        )
        under = [other.text for other in said[at + 1 : at + _MOST_ROWS] if other.heading == each.text]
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


def _rates(text: str, rooms: Sequence[_Room]) -> FormRow:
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


def _rates_beside_rooms(season: str, rooms: Sequence[_Room]) -> FormRow:
    """As in "Garden room 700 (900 in high season)", or a table with a column for each season."""
    word = next(iter(season.lower().split()), "\0")
    pieces = (
        (room, piece) for room in rooms for text in room.said for piece in re.split(r"[;()/]|,(?!\d)", text)
    )
    return {RATE + room.name: prices(p)[0].amount for room, p in pieces if word in p.lower() and prices(p)}


def _deposit(texts: Sequence[str]) -> FormRow:
    row: FormRow = {}
    for at, text in enumerate(texts):
        if not says("deposit", text) or says("other_deposit", text) or says("deposit_kept", text):
            continue
        percent = count("percent", text) or (50 if says("half", text) else None)
        nights = (
            None if percent else count("first_nights", text) or (1 if says("first_night", text) else None)
        )
        if percent or nights:
            where = next(filter(None, map(pattern("pay_to").search, texts[at : at + 2])), None)
            row = {
                "nights": str(nights or ""),
                "percent": str(percent or ""),
                "pay_to": where[1] if where else "",
            }
            break
    if row and (promptpay := next(filter(None, map(pattern("promptpay").search, texts)), None)):
        row["promptpay"] = promptpay[1]
    return row


def _discounts(texts: Sequence[str]) -> Iterator[FormRow]:
    for text in texts:
        if says("discount", text) and not says("cancel", text):
            lengths = [
                (found.start(), days or as_count(found[1]))
                for name, days in {"nights": 0, **_DAYS}.items()
                for found in pattern(name).finditer(text)
            ]
            for (_, nights), percent in zip(sorted(lengths), pattern("percent").findall(text), strict=False):
                yield {"min_nights": str(nights), "percent": str(as_count(percent))}


def _price_after(name: str, text: str) -> str:
    """The price of what that pattern finds. "0" if it is free, and empty if the text does not say."""
    if not (found := pattern(name).search(text)) or says("refused", text):
        return ""
    rest = text[found.end() :]
    return next((price.amount for price in prices(rest)), "0" if says("free", text) else "")


def _first_price(name: str, texts: Sequence[str]) -> str:
    return next(filter(None, (_price_after(name, text) for text in texts)), "")


def _children(texts: Sequence[str]) -> FormRow:
    age = next(filter(None, (count("children", text) for text in texts if says("free", text))), "")
    return {"children_free_under": str(age)}


def _services(said: Sequence[Sentence]) -> Iterator[FormRow]:
    for each in said:
        known = [name for name in ("pickup", "late_checkout") if says(name, each.text)]
        for key in known:
            if price := _price_after(key, each.text):
                place = pattern("place").search(each.text)
                name = f"pickup from {place[1] or 'the ' + place[2].lower()}" if place else "pickup"
                name = name if key == "pickup" else "late check-out"
                yield {"key": key, "name": name, "price": price, "hours": opening_hours(each.text)}
        if known or not says("service", f"{each.heading} {each.text}") or says("refused", each.text):
            continue
        # Without a currency anywhere, the number after "Bicycle shed" is more likely its code.
        has_currency = any(price.has_currency for price in prices(each.text))
        for piece in _PIECE.split(each.text) if has_currency else ():
            if not (amounts := prices(piece)) or says("deposit", piece):
                continue
            label, _, name = piece[: amounts[0].start].strip(" :-–").rpartition(": ")
            name = pattern("service_filler").sub("", pattern("service_filler").sub("", name)).strip()
            if 0 < len(name.split()) <= 5 and (
                says("service", f"{label} {name}") or says("service", each.heading)
            ):
                units = table("house_rules")["units"].items()
                per = pattern("per").pattern
                said_units = (unit for unit, word in units if re.search(f"(?:{per})(?:{word})", piece, re.I))
                outing = says("outing", f"{each.heading} {label} {name}")
                yield {
                    "name": re.sub(
                        r"(?<=[^s])s$", "", name if name[1:] != name[1:].lower() else name.lower()
                    ),
                    "price": amounts[0].amount,
                    "unit": next(said_units, "person" if outing else ""),
                    "hours": opening_hours(piece),
                }


def _tiers(cancelling: Sequence[str], *, has_deposit: bool) -> list[FormRow]:
    tiers: dict[int, int] = {}
    for piece in (piece for text in cancelling for piece in re.split("[;,]", text)):
        hours, weeks = count("hours", piece) or 0, count("weeks", piece) or 0
        days = count("days", piece) or weeks * 7 or -(-hours // 24)
        percent = count("percent", piece) or (50 if says("half", piece) else None)
        if percent and says("charged", piece):
            percent = 100 - percent
        elif not percent and says("free", piece):
            percent = 100
        if days and percent:
            tiers.setdefault(0 if says("too_late", piece) else days, percent)
    rows = [{"days_before": str(days), "percent": str(tiers[days])} for days in sorted(tiers, reverse=True)]
    keeps = has_deposit and 0 not in tiers and any(says("deposit_kept", text) for text in cancelling)
    return [*rows, {"days_before": "0", "percent": "100", "keep_deposit": "yes"}] if keeps else rows


def _channels(cancelling: Sequence[str]) -> FormRow:
    sent = " ".join(text for text in cancelling if says("in_channel", text))
    return {"refer_to_channels": ", ".join(dict.fromkeys(pattern("channel").findall(sent)))}


def _emergency(said: Sequence[Sentence]) -> FormRow:
    numbers: FormRow = {}
    for service, words in table("house_rules")["emergency"].items():
        number = r"(\+?\d[\d -]{1,14}\d)"
        orders = (
            rf"(?:{words})[^\d,;/]{{0,25}}?{number}",
            rf"{number} \(?(?:(?:for|in) (?:an? )?)?(?:{words})",
        )
        matches = (re.search(order, each.text, re.IGNORECASE) for order in orders for each in said)
        if found := next(filter(None, matches), None):
            numbers[service] = found[1]
    # One number for everything, such as 112, is the one that brings an ambulance.
    general = numbers.pop("any", "")
    return numbers if general in numbers.values() else {"ambulance": general} | numbers
