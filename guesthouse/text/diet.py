"""What guests say that they, or those with them, do not eat. The wordings are in data/words/diet.toml."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from guesthouse.domain.text import in_language
from guesthouse.text.terms import is_unspaced
from guesthouse.text.words import fold, table

_WITHOUT = "no "
_SENTENCE_END = re.compile(r"(?<=[.!?;。\n])\s*")
_CLAUSE_END = re.compile("[, ](?=[\u0e00-\u9fff])|,")
_PART = re.compile(r"\{([a-z_]+)\}")
_LONGEST_ALLERGEN = 24


@dataclass(frozen=True)
class Diet:
    diets: frozenset[str] = frozenset()
    """Such as "vegan", "halal" or "no pork"."""
    allergies: frozenset[str] = frozenset()
    """Such as "peanut". One that the table lacks is in the guest's own word."""

    @property
    def avoided(self) -> frozenset[str]:
        """The foods that are ruled out, as a fact's `contains` names them."""
        known = table("diet")["diets"]
        foods = (known[d]["avoids"] if d in known else [d.removeprefix(_WITHOUT)] for d in self.diets)
        return self.allergies.union(*foods)


def read_diet(text: str) -> Diet:
    """What the guest says of themselves or their party. Asking for a vegan place does not make one vegan."""
    stated = _read(text, "stated")
    if not _pattern("other_is").search(fold(text)):
        return stated
    passed_on = _read(text, "retracted")
    return Diet(stated.diets | passed_on.diets, stated.allergies | passed_on.allergies)


def read_retracted(text: str) -> Diet:
    """What the guest takes back, unless the same message says it of somebody else in the party."""
    retracted, stated = _read(text, "retracted"), read_diet(text)
    return Diet(retracted.diets - stated.diets, retracted.allergies - stated.allergies)


def speaks_of_own_diet(text: str) -> bool:
    """Whether the text states a diet or an allergy, or takes one back."""
    return read_diet(text) != Diet() or read_retracted(text) != Diet()


def mentions_allergy(text: str) -> bool:
    return bool(_pattern("allergy").search(fold(text)))


def mentions_diet(text: str) -> bool:
    return any(_names(fold(text), "diets"))


def foods_in(text: str) -> frozenset[str]:
    """The table's foods that the text names."""
    return frozenset(_names(fold(text), "foods"))


def term_name(term: str, language: str) -> str:
    """A diet or an allergen as a guest would say it."""
    words = table("diet")
    if entry := words["diets"].get(term) or words["foods"].get(term):
        return in_language(entry["name"], language)
    if (food := term.removeprefix(_WITHOUT)) in words["foods"]:
        return in_language(words["without"]["name"], language).format(food=term_name(food, language))
    return term


def _read(text: str, section: str) -> Diet:
    text = fold(text)
    # Most messages name no food at all, and so never pay for compiling the wordings.
    if not (_pattern("allergy").search(text) or _spellings("diets")[0].search(text) or foods_in(text)):
        return Diet()

    def found(kind: str, read: Callable[[str], Iterator[str]]) -> frozenset[str]:
        return frozenset(
            name
            for sentence in _SENTENCE_END.split(text)
            for wording in table("diet")[section][kind]
            for match in _compiled(wording).finditer(sentence)
            if not _pattern("supposing").search(_CLAUSE_END.split(sentence[: match.start(1)])[-1])
            for name in read(match[1])
        )

    diets = found("diets", lambda said: _names(said, "diets")) | found("without", _diets_without)
    return Diet(diets, found("allergies", _allergens))


def _diets_without(listed: str) -> Iterator[str]:
    for food in _names(listed, "foods"):
        yield table("diet")["foods"][food].get("without", _WITHOUT + food)


def _allergens(listed: str) -> Iterator[str]:
    listed = _pattern("list_end").split(listed)[0]
    # A space parts the items of a Thai list, but joins the words of an English item.
    separator = table("diet")["parts"]["and"].replace("| |", "|(?<=[\u0e00-\u0e7f]) |")
    pieces = re.split(f"({separator})", listed)
    for gap, item in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        item = re.sub(r"^(?:the|all|most|some|also) |\b(?:and|or)\s*$", "", item.strip()).strip(" ,'\"()")
        # In Thai a space also starts the next sentence.
        if gap == " " and is_unspaced(item) and not _spellings("foods")[0].match(item):
            return
        if known := list(_names(item, "foods")):
            yield from known
        elif (
            0 < len(item) <= _LONGEST_ALLERGEN
            and item.count(" ") < 2
            and not _pattern("not_allergens").fullmatch(item)
            and not _spellings("diets")[0].search(item)
            and not mentions_allergy(item)
        ):
            yield item


def _names(text: str, kind: str) -> Iterator[str]:
    pattern, names = _spellings(kind)
    for match in pattern.finditer(text):
        yield from names[(match.lastindex or 0) - 1]


def _entries(kind: str) -> list[tuple[str, list[str]]]:
    entries = [(entry["said"], [name]) for name, entry in table("diet")[kind].items()]
    groups = [(group["said"], group["foods"]) for group in table("diet")["groups"]]
    return entries + groups if kind == "foods" else entries


@cache
def _spellings(kind: str) -> tuple[re.Pattern[str], list[list[str]]]:
    """One pattern with a group for each entry, and the names that each group stands for."""
    entries = _entries(kind)
    either = "|".join(f"({said})" for said, _ in entries)
    return re.compile(f"(?<![a-z])(?:{either})(?![a-z])"), [names for _, names in entries]


def _expanded(wording: str) -> str:
    def part(match: re.Match[str]) -> str:
        if match[1] not in ("diets", "foods"):
            return _expanded(table("diet")["parts"][match[1]])
        one = f"(?:{'|'.join(said for said, _ in _entries(match[1]))})(?![a-z])"
        return f"{one}(?:{table('diet')['parts']['and']}?{one}){{0,8}}"

    return _PART.sub(part, wording)


@cache
def _compiled(wording: str) -> re.Pattern[str]:
    return re.compile(_expanded(wording))


def _pattern(name: str) -> re.Pattern[str]:
    return _compiled(table("diet")["patterns"][name])
