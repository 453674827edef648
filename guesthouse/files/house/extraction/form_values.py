"""The rooms, rates and rules that a manual seems to state, as starting values for the set-up form."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from guesthouse.files.house.extraction.patterns import (
    MOST_ROWS,
    PIECE,
    Sentence,
    as_count,
    count,
    date_range,
    opening_hours,
    pattern,
    prices,
    says,
    sentences_in,
)
from guesthouse.files.house.extraction.rooms import find_rooms, room_rows, season_rows
from guesthouse.files.house.form import RATE, Filled, FormRow, sign_of, zones_of
from guesthouse.text.words import table

_MOST_SENTENCES = 2000
_DAYS = {"week": 7, "month": 28}


def extract(manual: str) -> Filled:
    """Only what was found: a part that the manual is silent on has no rows."""
    said = list(sentences_in(manual))[:_MOST_SENTENCES]
    texts = [each.text for each in said]
    rooms = find_rooms(said)
    cancelling = [each.text for each in said if says("cancel", f"{each.heading} {each.text}")]
    found = {
        "house": [_house(texts)],
        "seasons": season_rows(said, rooms),
        "rooms": list(room_rows(rooms, _first_price("extra_bed", texts))),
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
    return {part: rows[:MOST_ROWS] for part, rows in filled.items() if rows}


def unplaced(manual: str) -> list[str]:
    """Each sentence with a price that `extract` has put in no field."""
    said, found = list(sentences_in(manual))[:_MOST_SENTENCES], extract(manual)
    rooms = find_rooms(said)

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
    named = Counter(each.currency for text in priced[:MOST_ROWS] for each in read_amounts(text))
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
        for piece in PIECE.split(each.text) if has_currency else ():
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
