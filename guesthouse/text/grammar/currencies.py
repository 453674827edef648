"""The world's currencies by code, sign and name, from the Unicode CLDR."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from babel import Locale
from babel.numbers import get_currency_name, get_territory_currencies

from guesthouse.domain.text import LANGUAGES
from guesthouse.text.grammar.tokens import is_known
from guesthouse.text.words import fold, table

UNKNOWN = "XXX"
"""ISO 4217's code for no currency in particular, as in "200 pesos". It is never a house's."""


def tag_currencies(text: str) -> str:
    """The folded text, with each currency that fields.toml lacks written as the tokenizer's ¤myr."""
    codes, pattern = _spellings()

    def tag(found: re.Match[str]) -> str:
        ordinary = found[0] in table("fields")["not_currencies"] and found[0].upper() not in text
        if ordinary or is_known(found[0]):
            return found[0]
        return f" ¤{codes.get(found[0], UNKNOWN).lower()} "

    return pattern.sub(tag, fold(text))


@cache
def _spellings() -> tuple[dict[str, str], re.Pattern[str]]:
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for locale in map(Locale, LANGUAGES):
        for territory, country in locale.territories.items():
            for code in get_territory_currencies(territory):
                names = {get_currency_name(code, count, locale) for count in (None, 1, 2)}
                # Guests leave the country out: "ringgit" for "Malaysian ringgit".
                names |= {name.replace(country, "").rpartition(" ")[2] for name in names}
                for spelling in (code, locale.currency_symbols.get(code, code), *names):
                    meanings[fold(spelling)].add(code)
    codes = {word: min(meant) if len(meant) == 1 else UNKNOWN for word, meant in meanings.items() if word[1:]}
    signs = "".join(c for c in map(chr, range(0x2100)) if unicodedata.category(c) == "Sc")
    either = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
    return codes, re.compile(rf"(?<![a-z])(?:{either})(?![a-z'])|(?<![a-z])[a-z]{{1,3}}\$|[{signs}]")
