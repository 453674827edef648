"""The tables of house.toml that a house may do without: discounts, deposit, services, calendars, limits."""

import re
from collections.abc import Sequence
from typing import get_args

from guesthouse.domain.house import SERVICES, UNITS, Calendar, Deposit, Discount, Limits, Room, Service
from guesthouse.domain.ledger import RequestKind, TicketKind
from guesthouse.files.house.sections import Section, nearest

# A Thai mobile number, a national or tax id, or an e-wallet id.
_PROMPTPAY = re.compile(r"(?:0|66)\d{9}|\d{13}|\d{15}")
_ADDRESS = re.compile(r"(?:https?|webcal)://[^\s/?#]+\S*", re.IGNORECASE)
# A request is known by its service's key, so that must be no other request's or ticket's kind.
RESERVED = (*get_args(RequestKind), *get_args(TicketKind))


def discounts(top: Section) -> tuple[Discount, ...]:
    blocks = (block.allow("min_nights", "percent") for block in top.blocks("discounts"))
    return tuple(Discount(each.whole("min_nights", 1, 365), each.whole("percent", 1, 100)) for each in blocks)


def is_promptpay(written: str) -> bool:
    return bool(_PROMPTPAY.fullmatch(re.sub("[-+ ]", "", written)))


def is_calendar_address(written: str) -> bool:
    return bool(_ADDRESS.fullmatch(written))


def deposit(top: Section, currency: str) -> Deposit | None:
    if "deposit" not in top.values:
        return None
    table = top.table("deposit").allow("nights", "percent", "pay_to", "promptpay")
    given = table.values
    if ("nights" in given) == ("percent" in given):
        top.complain("deposit", "needs either nights or percent. Keep one line, like nights = 1.")
    promptpay = table.text("promptpay", "081-234-5678") if "promptpay" in given else ""
    if promptpay and not is_promptpay(promptpay):
        table.expected("promptpay", "a mobile number, or an id of 13 or 15 digits", '"081-234-5678"')
    elif promptpay and currency != "THB":
        table.complain("promptpay", f"takes only baht, and this house charges {currency}. Remove the line.")
    return Deposit(
        nights=table.whole("nights", 1, 365) if "nights" in given else 0,
        percent=table.whole("percent", 1, 100) if "percent" in given else 0,
        pay_to=table.wording("pay_to", "Our bank account") if "pay_to" in given else {},
        promptpay=promptpay,
    )


def services(top: Section) -> dict[str, Service]:
    table, found = top.table("services"), {}
    for key, value in table.values.items():
        if key in RESERVED or not re.fullmatch(r"[\w-]{1,40}", key):
            table.complain(key, "cannot be a service's key. Use another short word, like scooter.")
        elif isinstance(value, dict):
            found[key] = _service(key, table.table(key))
        elif key in SERVICES:
            found[key] = Service(table.amount(key))
        else:
            own = f"For a service of your own, write {key} = {{ price = 150 }}."
            table.complain(key, f"is not a key that belongs here. {nearest(key, SERVICES)} {own}")
    return found


def _service(key: str, table: Section) -> Service:
    table.allow("price", "name", "unit", "hours", "words")
    unit = table.text("unit", "day", "trip").lower()
    if unit and unit not in UNITS:
        table.complain("unit", f'is "{unit}". {nearest(unit, UNITS)}')
    named = "name" in table.values or key not in SERVICES
    return Service(
        price=table.amount("price"),
        name=table.wording("name", re.sub("[-_]", " ", key)) if named else {},
        unit=unit,
        hours=table.hours("hours"),
        words=table.texts("words", '["motorbike"]'),
    )


def calendars(top: Section, rooms: Sequence[Room]) -> tuple[Calendar, ...]:
    """No complaint quotes a value, which may be an address in the wrong place."""
    numbers, found = {room.number.casefold(): room.number for room in rooms}, []
    for block in top.blocks("calendars"):
        block.allow("room", "url")
        room, url = block.text("room", "1").casefold(), block.text("url", "https://...")
        if room and numbers and room not in numbers:
            block.complain("room", f"is not a room in this house. Use one of: {', '.join(numbers.values())}.")
        if url and not is_calendar_address(url):
            block.expected("url", "the address that the channel gives for its calendar", '"https://..."')
        calendar = Calendar(numbers.get(room, room), url)
        if url and calendar in found:
            block.complain("url", "is in an earlier block for this room too. Remove one of them.")
        found.append(calendar)
    return tuple(found)


def limits(top: Section) -> Limits:
    table, usual = top.table("limits").allow("held_rooms", "open_refunds"), Limits()
    return Limits(
        table.whole("held_rooms", 1, 1000, usual.held_rooms),
        table.whole("open_refunds", 1, 100, usual.open_refunds),
    )
