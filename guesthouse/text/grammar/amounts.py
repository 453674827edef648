"""The sums of money in a guest's message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from guesthouse.text.grammar.currencies import tag_currencies
from guesthouse.text.grammar.items import Item, Length, Sum
from guesthouse.text.grammar.rules import parse

# Below these, a number with no currency is more likely a count or an age. A cue is a word like "want".
_SMALLEST_CUED_SUM = 10
_SMALLEST_BARE_SUM = 100
_TOO_MANY_NIGHTS = 100
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_CUES = ("refund", "want", "paid")
_PASSED_OVER = (
    "a",
    "the",
    "of",
    "my",
    "me",
    "self",
    "we",
    "is",
    "only",
    "link",
    "minus",
    "for",
    "to",
    "dash",
    "back",
)


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currency: str | None
    """An ISO code, where the guest named a currency. "XXX" if the name fits several, as "pesos" does."""


def read_amounts(text: str) -> list[Amount]:
    """Every sum, in order. Dates, times, counts, references and phone numbers are not sums."""
    return list(_sums(parse(tag_currencies(text))).values())


def read_refund_amount(text: str) -> Amount | Literal["unclear"] | None:
    """The one sum that is being asked back, or None if the message names no sum and no share."""
    items = parse(tag_currencies(text))
    sums = _sums(items)
    claims = {at: _claim(items, at) for at in sums}
    strongest = max(claims.values(), default=0)
    if (strongest < 2 and "share" in items) or (strongest < 1 and _asks_for_nights(items)):
        return "unclear"
    if not sums:
        return None
    asked = [at for at in sums if claims[at] == strongest]
    # "Refund 300 for the noise and 200 for the shower" asks for both.
    asked += [at for at in sums if at > asked[0] and claims[at] and _cue(items, at) in ("and", "or")]
    if any(_item(items, at - 1) == "and" for at in asked[1:]):
        return "unclear"
    amounts = {sums[at] for at in asked}
    named = {amount for amount in amounts if amount.currency}
    if (
        len({amount.value for amount in amounts}) > 1
        or len(named) > 1
        or any(_is_open(items, at) for at in asked)
    ):
        return "unclear"
    amount = (named or amounts).pop()
    return amount if amount.value > 0 else "unclear"


def _sums(items: Sequence[Item]) -> dict[int, Amount]:
    sums = {}
    for at, item in enumerate(items):
        if isinstance(item, Sum):
            sums[at] = Amount(item.value, item.currency)
        elif isinstance(item, Length) and item.nights >= _TOO_MANY_NIGHTS and _cue(items, at) in _CUES:
            sums[at] = Amount(Decimal(item.nights), None)  # In Thai, "500 back" is written as "500 nights".
        elif isinstance(item, str) and _NUMBER.fullmatch(item) and _is_sum(items, at, Decimal(item)):
            sums[at] = Amount(Decimal(item) * (-1 if _item(items, at - 1) == "minus" else 1), None)
    return sums


def _is_sum(items: Sequence[Item], at: int, value: Decimal) -> bool:
    cue, after = _cue(items, at), _item(items, at + 1)
    if after == "word":
        return cue in _CUES and value >= _SMALLEST_BARE_SUM
    if cue == "refund" or after in ("back", "refund"):
        return True
    alone = all(item in ("link", "stop", "minus") for item in (*items[:at][-3:], *items[at + 1 : at + 4]))
    return alone or value >= (_SMALLEST_CUED_SUM if cue in _CUES else _SMALLEST_BARE_SUM)


def _claim(items: Sequence[Item], at: int) -> int:
    """How plainly this is the sum being asked for: from 3, for "500 back", down to 0, for "I paid 500"."""
    before, cue = _item(items, at - 1), _cue(items, at)
    if before == "not" or cue == "paid":
        return 0
    if before in ("of", "from") or (before in ("the", "my") and _item(items, at - 2) in ("of", "from")):
        # "A refund of 500" asks for it. "Half of the 2,700" does not.
        return 3 if _item(items, at - 2) == "refund" else 0
    # In Thai, the word for a night also means "back".
    if cue == "refund" or _item(items, at + 1) in ("back", "refund", "night"):
        return 3
    return 2 if cue == "want" else 1


def _cue(items: Sequence[Item], at: int) -> Item:
    return next((item for item in reversed(items[max(at - 6, 0) : at]) if item not in _PASSED_OVER), "stop")


def _is_open(items: Sequence[Item], at: int) -> bool:
    """ "500 or 600" and "500 a night" do not say how much in all."""
    after = list(items[at + 1 : at + 3])
    ranged = after[:1] in (["or"], ["to"], ["dash"], ["and"]) and (
        isinstance(_item(items, at + 2), Sum) or bool(_NUMBER.fullmatch(str(_item(items, at + 2))))
    )
    return ranged or after[:1] == ["each"] or after == ["a", "night"] or _item(items, at - 1) == "each"


def _asks_for_nights(items: Sequence[Item]) -> bool:
    """Whether a number of nights stands where a sum would, as in "refund one night"."""
    lengths = [at for at, item in enumerate(items) if isinstance(item, Length)]
    return any(_cue(items, at) == "refund" or _item(items, at + 1) in ("back", "refund") for at in lengths)


def _item(items: Sequence[Item], at: int) -> Item:
    return items[at] if 0 <= at < len(items) else "stop"
