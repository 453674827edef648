"""Masking: card numbers before a message is stored or shown, and more in what the desk learns from."""

import re
from collections.abc import Iterable, Iterator

from guesthouse.text.words import table

HIDDEN_NAME = "[name]"
_MASK = "••••"
_GAP = r"[\s.\-–—．－\u200b]{1,3}"
_RUN = re.compile(rf"\d+(?:{_GAP}\d+)*")
_GROUP = re.compile(r"\d+")
_DIGITS = range(13, 20)
# At most 15 digits. The cards that are so short have 14 or 15, and start with 3.
_PHONE = re.compile(r"\d{13}|[^3]\d{13,14}")
_DATE = re.compile(r"(?<!\d)(?:\d{4}|\d\d?)([.-])\d\d?\1(?:\d{4}|\d\d?)(?!\1?\d)")
_CODE = r"[^\d\n•]{0,12})\d{3,4}(?!\d)"
_CARD_CODE = re.compile(rf"((?:(?<![a-z])(?:cvv|cvc|ccv|cvn)2?|รหัสหลังบัตร|เลขหลังบัตร){_CODE}", re.IGNORECASE)
# Without a card beside them, these could be about the gate or the safe.
_OTHER_CODE = re.compile(
    rf"((?:security (?:code|number)|\bcsc|\bcid|รหัสความปลอดภัย|安全[码碼]|验证码|驗證碼|[后後]三位){_CODE}",
    re.IGNORECASE,
)
# Three or four digits straight after the number, or after its expiry date.
_BARE_CODE = re.compile(
    rf"({_MASK} \d{{4}}(?:[^\d]{{1,20}}\d\d? ?[/／-] ?(?:\d{{4}}|\d\d)(?![\d/-]))?[\s,，/|]{{1,3}})\d{{3,4}}"
    r"(?![\d/]|[.,:]\d| ?(?:baht|thb|บาท|泰铢|元))",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+|[\w.+-]{0,64}@[\w.-]+", re.ASCII)
_NUMBER = re.compile(r"\b[A-Z]{1,4}-?\d[A-Z\d-]{3,}|\bHM[A-Z\d]{8}\b|\d+(?:[ .,:/-]\d+)*")


def anonymised(text: str, names: Iterable[str] = ()) -> str:
    """Without these names, any that is introduced as one, addresses on the net, references and numbers."""
    text = _NUMBER.sub("#", _ADDRESS.sub("#", text))
    words = table("names")
    leads = "|".join(re.escape(lead) for lead in words["leads"] if lead.isascii())
    text = re.sub(
        rf"\b((?i:{leads})(?: is|'s|[.:])? )[A-Z][^\W\d]+(?: [A-Z][^\W\d]+)*", rf"\1{HIDDEN_NAME}", text
    )
    for lead, name in words["introduced"].items():
        text = re.sub(f"({lead})(?:{name})", rf"\1{HIDDEN_NAME}", text)
    return without_names(text, names)


def without_names(text: str, names: Iterable[str]) -> str:
    """A part of a name that is also an everyday word, such as May, goes only beside the rest of it."""
    everyday = {*table("names")["everyday"].split(), *table("names")["titles"], "the"}
    whole = [re.sub(r"\(.*?\)", "", name).strip() for name in names]
    parts = [part for name in whole for part in re.split(r"[\s,.]+", name) if part.casefold() not in everyday]
    wanted = [each for each in (*whole, *parts) if len(each) > 1 and each.casefold() not in everyday]
    either = "|".join(map(re.escape, sorted(wanted, key=len, reverse=True)))
    return re.sub(rf"(?i)(?<![a-z\[])(?:{either})(?![a-z])", HIDDEN_NAME, text) if either else text


def mask_cards(text: str) -> str:
    """The text with each card number cut to its last four digits, and any security code hidden."""
    masked = _RUN.sub(_mask_run, text)
    if masked != text:
        masked = _BARE_CODE.sub(r"\1•••", _OTHER_CODE.sub(r"\1•••", masked))
    return _CARD_CODE.sub(r"\1•••", masked)


def mask_name(name: str) -> str:
    """A guest may be named by a phone number, and two of those must not be masked into one."""
    return name if _PHONE.fullmatch("".join(_GROUP.findall(name))) else mask_cards(name)


def _mask_run(run: re.Match[str]) -> str:
    """A run of digit groups may hold a card between other numbers, such as a room's and an expiry date."""
    text, groups = run[0], list(_GROUP.finditer(run[0]))
    if run.string[run.start() - 1 : run.start()] == "+" and sum(len(group[0]) for group in groups) <= 15:
        return text
    written = [group[0] for group in groups]
    cards = list(_cards(written))
    if not cards and not _DATE.search(text) and _is_card(["".join(written)]):
        cards = [(0, len(groups))]  # However oddly it is grouped, the whole run is one number.
    pieces, done = [], 0
    for first, last in cards:
        digits = "".join(group[0] for group in groups[first:last])
        pieces += [text[done : groups[first].start()], f"{_MASK} {''.join(str(int(d)) for d in digits[-4:])}"]
        done = groups[last - 1].end()
    return "".join(pieces) + text[done:]


def _cards(groups: list[str]) -> Iterator[tuple[int, int]]:
    first = 0
    while first < len(groups):
        ends = range(first + 1, min(first + _DIGITS[-1], len(groups)) + 1)
        last = next((end for end in ends if _is_card(groups[first:end])), None)
        # A mistyped number is still nearly all of a card, unless a sound one starts at the next group.
        mistyped = _is_card_shaped(groups[first : first + 4]) and not _is_card(groups[first + 1 : first + 5])
        if last := last or (first + 4 if mistyped else None):
            yield first, last
        first = last or first + 1


def _is_card(groups: list[str]) -> bool:
    sizes = [len(group) for group in groups]
    if sum(sizes) not in _DIGITS or int(groups[0][0]) == 0:
        return False
    # One run of dates or phone numbers in ten passes the checksum, but they are not grouped as cards are.
    return all(size >= 4 for size in sizes[:-1]) and _passes_luhn("".join(groups))


def _is_card_shaped(groups: list[str]) -> bool:
    sizes = sorted(len(group) for group in groups)
    in_fours = sizes in ([4, 4, 4, 4], [3, 4, 4, 4], [4, 4, 4, 5])
    return in_fours and len(groups[0]) == 4 and int(groups[0][0]) in range(2, 7)


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value - 9 if value > 9 else value for value in doubled) % 10 == 0
