"""The sums of money in a guest's message, in any of the world's currencies."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Literal

from babel import Locale
from babel.numbers import get_currency_name, get_territory_currencies

from guesthouse.domain.text import LANGUAGES
from guesthouse.text.grammar.items import Item, Length, Sum, item_at
from guesthouse.text.grammar.rules import parse
from guesthouse.text.grammar.tokens import lexicon, tokenize
from guesthouse.text.words import fold, table

# Below these, a number with no currency is more likely a count or an age. A cue is a word like "want".
_SMALLEST_CUED_SUM = 10
_SMALLEST_BARE_SUM = 100
_TOO_MANY_NIGHTS = 100
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_CUES = ("refund", "want", "paid")
_PASSED_OVER = frozenset(
    {"a", "the", "of", "my", "me", "self", "we", "is", "only", "link", "minus", "for", "to", "dash", "back"}
)
_UNKNOWN = "XXX"
"""ISO 4217's code for no currency in particular, as in "200 pesos". It is never a house's."""


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currency: str | None
    """An ISO code, where the guest named a currency. "XXX" if the name fits several, as "pesos" does."""


def read_amounts(text: str) -> list[Amount]:
    """Every sum, in order. Dates, times, counts, references and phone numbers are not sums."""
    return list(_sums(parse(_tag_currencies(text))).values())


def read_refund_amount(text: str) -> Amount | Literal["unclear"] | None:
    """The one sum that is being asked back, or None if the message names no sum and no share."""
    items = parse(_tag_currencies(text))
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
    added_up = any(item_at(items, at - 1) == "and" for at in asked[1:])
    amounts = {sums[at] for at in asked}
    named = {amount for amount in amounts if amount.currency}
    several = len({amount.value for amount in amounts}) > 1 or len(named) > 1
    if (
        added_up
        or several
        or _is_superseded(items, sums, asked[-1])
        or any(_is_open(items, at) for at in asked)
    ):
        return "unclear"
    amount = (named or amounts).pop()
    return amount if amount.value > 0 else "unclear"


def names_only(currency: str, text: str) -> bool:
    """Whether every currency in the text may be this one, as "$" may be any dollar and "US$" only one."""
    symbols = (symbol.partition(":") for symbol in tokenize(_tag_currencies(text, currency)))
    return all(code == currency for kind, _, code in symbols if kind in ("sign", "money"))


@lru_cache(maxsize=4096)  # Every fact is looked at again after `teach`.
def names_a_currency(text: str) -> bool:
    """Beside a figure. It is far quicker than reading the sums."""
    if not any(map(str.isdigit, text)):
        return False
    pairs = map(sorted, pairwise(tokenize(_tag_currencies(text))))
    return any(_NUMBER.fullmatch(one) and other.startswith(("money:", "sign:")) for one, other in pairs)


def _sums(items: Sequence[Item]) -> dict[int, Amount]:
    sums = {}
    for at, item in enumerate(items):
        if isinstance(item, Sum):
            sums[at] = Amount(item.value, item.currency)
        elif isinstance(item, Length) and item.nights >= _TOO_MANY_NIGHTS and _cue(items, at) in _CUES:
            sums[at] = Amount(Decimal(item.nights), None)  # In Thai, "500 back" is written as "500 nights".
        elif isinstance(item, str) and _NUMBER.fullmatch(item) and _is_sum(items, at, Decimal(item)):
            sums[at] = Amount(Decimal(item) * (-1 if item_at(items, at - 1) == "minus" else 1), None)
    return sums


def _is_superseded(items: Sequence[Item], sums: dict[int, Amount], asked: int) -> bool:
    """Whether another figure follows that may take its place. Corrections come in too many words to list."""
    pause = next((at for at in range(asked, len(items)) if items[at] in ("comma", "stop")), len(items))
    for at, item in enumerate(items[asked:], asked):
        bare = Decimal(item) if isinstance(item, str) and _NUMBER.fullmatch(item) else None
        value, after = sums[at].value if at in sums else bare, item_at(items, at + 1)
        ends = at > pause and after in ("comma", "stop", "link", "actually")
        loose = bare is not None and after != "word"  # With no currency, and nothing that it counts.
        if (ends or loose) and value not in (None, sums[asked].value) and _claim(items, at):
            return True
    return False


def _is_sum(items: Sequence[Item], at: int, value: Decimal) -> bool:
    cue, after = _cue(items, at), item_at(items, at + 1)
    if after == "word":
        return cue in _CUES and value >= _SMALLEST_BARE_SUM
    if cue == "refund" or after in ("back", "refund"):
        return True
    alone = all(item in ("link", "stop", "minus") for item in (*items[:at][-3:], *items[at + 1 : at + 4]))
    return alone or value >= (_SMALLEST_CUED_SUM if cue in _CUES else _SMALLEST_BARE_SUM)


def _claim(items: Sequence[Item], at: int) -> int:
    """How plainly this is the sum being asked for: from 3, for "500 back", down to 0, for "I paid 500"."""
    before, cue = item_at(items, at - 1), _cue(items, at)
    if before == "not" or cue == "paid":
        return 0
    if before in ("of", "from") or (before in ("the", "my") and item_at(items, at - 2) in ("of", "from")):
        # "A refund of 500" asks for it. "Half of the 2,700" does not.
        return 3 if item_at(items, at - 2) == "refund" else 0
    # In Thai, the word for a night also means "back".
    if cue == "refund" or item_at(items, at + 1) in ("back", "refund", "night"):
        return 3
    return 2 if cue == "want" else 1


def _cue(items: Sequence[Item], at: int) -> Item:
    return next((item for item in reversed(items[max(at - 6, 0) : at]) if item not in _PASSED_OVER), "stop")


def _is_open(items: Sequence[Item], at: int) -> bool:
    """ "500 or 600" and "500 a night" do not say how much in all."""
    before, after, then = (item_at(items, at + step) for step in (-1, 1, 2))
    ranged = after in ("or", "to", "dash", "and") and (isinstance(then, Sum) or _NUMBER.fullmatch(str(then)))
    return bool(ranged) or "each" in (before, after) or (after, then) == ("a", "night")


def _asks_for_nights(items: Sequence[Item]) -> bool:
    """Whether a number of nights stands where a sum would, as in "refund one night"."""
    lengths = [at for at, item in enumerate(items) if isinstance(item, Length)]
    return any(_cue(items, at) == "refund" or item_at(items, at + 1) in ("back", "refund") for at in lengths)


def _tag_currencies(text: str, own: str | None = None) -> str:
    """The folded text, with each currency that fields.toml lacks written as the tokenizer's ¤myr."""
    meanings, pattern = _spellings()

    def tag(found: re.Match[str]) -> str:
        ordinary = found[0] in table("fields")["not_currencies"] and found[0].upper() not in text
        codes = meanings.get(found[0], set())
        if ordinary or (found[0] in lexicon() and own not in codes):
            return found[0]
        code = own if own and own in codes else min(codes) if len(codes) == 1 else _UNKNOWN
        return f" ¤{code.lower()} "

    return pattern.sub(tag, fold(text))


@cache
def _spellings() -> tuple[dict[str, set[str]], re.Pattern[str]]:
    """The currencies that each sign or name may mean, by the Unicode CLDR, and a pattern that finds them."""
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for locale in map(Locale, LANGUAGES):
        for territory, country in locale.territories.items():
            for code in get_territory_currencies(territory):
                names = {get_currency_name(code, count, locale) for count in (None, 1, 2)}
                # Guests leave the country out: "ringgit" for "Malaysian ringgit".
                names |= {name.replace(country, "").rpartition(" ")[2] for name in names}
                for spelling in (code, locale.currency_symbols.get(code, code), *names):
                    meanings[fold(spelling)].add(code)
    for known, others in table("fields")["also_written"].items():
        for name, spelling in product(known.split(), others.split("|")):
            meanings[spelling] |= meanings[name]
    signs = "".join(c for c in map(chr, range(0x2100)) if unicodedata.category(c) == "Sc")
    either = "|".join(map(re.escape, sorted((word for word in meanings if word[1:]), key=len, reverse=True)))
    return dict(meanings), re.compile(rf"(?<![a-z])(?:{either})(?![a-z'])|(?<![a-z])[a-z]{{1,3}}\$|[{signs}]")
