"""A guest's claim to a booking: its reference, and the surname on it."""

import re
import unicodedata

from guesthouse.text.calendar import MONTHS, WEEKDAYS
from guesthouse.text.words import fold, table

_OURS = r"GH[ \-_#]{0,3}(?P<number>\d{3}[ -]\d{3}|\d{3,8})"
_CANDIDATE = re.compile(
    rf"(?<![A-Z\d])(?:{_OURS}|[A-Z\d]+(?:-[A-Z\d]+)*)(?![A-Z\d])", re.IGNORECASE | re.ASCII
)
_CHANNEL_CODE = re.compile(r"\D*\d.*|HM[A-Z]{8}")
_DATE = re.compile(r"\d{1,4}-\d\d?(?:-\d{1,4})?")
_CODE_LENGTHS = range(6, 41)

_HAN = "\u3400-\u9fff"
_THAI = "\u0e01-\u0e4e"
_WORD = re.compile(rf"[{_HAN}]+|[{_THAI}]+|[^\W\d_{_HAN}{_THAI}]+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# One message is one try at a surname, so it may offer only a few words that could be names.
_MOST_GUESSES = 6
_MOST_INTRODUCTIONS = 2
_REACH = 3


def find_references(text: str) -> list[str]:
    """What could be a booking's reference, in capitals: the desk's own first, then a channel's codes."""
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub("[‐-―−]", "-", text))
    ours, others = [], []
    for match in _CANDIDATE.finditer(text):
        code = match[0].upper()
        if match["number"]:
            ours.append("GH-" + re.sub("[ -]", "", match["number"]))
        elif len(code) in _CODE_LENGTHS and _CHANNEL_CODE.fullmatch(code) and not _DATE.fullmatch(code):
            others.append(code)
    return list(dict.fromkeys(ours + others))


def gives_surname(text: str, name_on_booking: str) -> bool:
    """Whether the message gives the surname on a booking.

    In a message with many words that could be names, only a few places count: just after "my name is" or the
    like, beside the reference, and at the very end. So a list of surnames is a few guesses, however long.
    """
    given, surname = _split_name(name_on_booking)
    if not surname:
        return False
    text = _plain(text)
    if re.match(f"[{_HAN}]", surname[0]):
        return _gives_chinese_surname(text, surname[0], "".join(given))
    text = re.sub(r"gh[ -]{0,3}(?:\d{3}[ -])?\d+|[a-z]*\d[a-z\d]*", " gh ", text)
    words = _WORD.findall(_parted(text, given + surname))
    places = [at for at in range(len(words)) if words[at : at + len(surname)] == surname]
    if any(given and words[max(at - len(given), 0) : at] == given for at in places):
        return True
    everyday = {
        *table("names")["everyday"].split(),
        *MONTHS,
        *WEEKDAYS,
        *map(_plain, table("names")["leads"]),
        "gh",
    }
    ordinary = all(word in everyday for word in surname)
    if len(words) == len(surname) or (not ordinary and len(set(words) - everyday) <= _MOST_GUESSES):
        return bool(places)
    before, _, after = text.partition(" gh ")
    if after and surname in (_clauses(before)[-1:] + _clauses(after)[:1]):
        return True
    offered = _offered(words, everyday, ordinary)
    return any(at + step in offered for at in places for step in range(len(surname)))


def _clauses(text: str) -> list[list[str]]:
    return [words for clause in re.split(r"[,.;!?\n]", text) if (words := _WORD.findall(clause))]


def _offered(words: list[str], everyday: set[str], ordinary: bool) -> set[int]:
    """The few places in a message where a name would be given."""
    leads = [_WORD.findall(_plain(lead)) for lead in table("names")["leads"]]
    starts = [
        at + len(lead) for at in range(len(words)) for lead in leads if words[at : at + len(lead)] == lead
    ]
    starts = [at + (words[at : at + 1] == ["is"]) for at in starts]
    if ordinary:
        return set(starts[:_MOST_INTRODUCTIONS])
    starts = [at for at in starts if set(words[at : at + 1]) - everyday]
    offered = {at + step for at in starts[:_MOST_INTRODUCTIONS] for step in range(2)} | {len(words) - 1}
    if "gh" in words:
        at = words.index("gh")
        for side in (
            range(at - 1, max(at - _REACH - 1, -1), -1),
            range(at + 1, min(at + _REACH + 1, len(words))),
        ):
            offered |= set([place for place in side if words[place] not in everyday][:1])
    return offered


def _gives_chinese_surname(text: str, surname: str, given: str) -> bool:
    """One character is in many words, so it counts only as 姓王, 王先生, alone or in the full name."""
    if given and re.search(f"{surname} ?{given}", text):
        return True
    size, honorifics = len(surname), "|".join(table("names")["honorifics"])
    name = f"[{_HAN}]{{{size}}}"
    offers = re.findall(
        rf"(?:姓[氏名]?|名字|叫)[是为: ]*({name})|({name})(?:{honorifics})"
        rf"|(?<![{_HAN}])({name})(?![{_HAN}])",
        text,
    )
    offered = {"".join(offer) for offer in offers}
    return surname in offered and len(offered) <= _MOST_INTRODUCTIONS + 1


def _split_name(name: str) -> tuple[list[str], list[str]]:
    """The words of the given name, and of the surname."""
    name = _plain(re.sub(r"\(.*?\)", " ", unicodedata.normalize("NFKC", name)))
    titles = set(map(_plain, table("names")["titles"]))

    def parts(text: str) -> list[list[str]]:
        return [
            words
            for part in text.split()
            if part.rstrip(".") not in titles and (words := _WORD.findall(part))
        ]

    family, _, rest = name.partition(",")
    if parts(family) and parts(rest):
        return parts(rest)[0], parts(family)[-1]
    words = parts(name)
    if not words:
        return [], []
    joined = "".join(word for part in words for word in part)
    if re.fullmatch(f"[{_HAN}]+", joined):
        size = 2 if joined[:2] in map(_plain, table("names")["two_character_surnames"]) else 1
        return [joined[size:]], [joined[:size]]
    return (words[0] if len(words) > 1 else []), words[-1]


def _parted(text: str, name: list[str]) -> str:
    """Thai runs words together, so spaces are put around the name where a known word touches it."""
    leads = "|".join(
        _plain(word)
        for word in (*table("names")["leads"], *table("names")["titles"], *name)
        if not word.isascii()
    )
    particles = "|".join(
        _plain(word)
        for word in (*table("names")["particles"], *table("names")["leads"], *name)
        if not word.isascii()
    )
    for word in name:
        if re.match(f"[{_THAI}]", word):
            text = re.sub(
                rf"({leads}|(?<![{_THAI}]))(?:คือ|ว่า)?({word})(?={particles}|[^{_THAI}]|$)", r" \1 \2 ", text
            )
    return text


def _plain(text: str) -> str:
    """Without case, accents or apostrophes inside a name. Thai marks are letters, and stay."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", fold(text))).translate(_PLAIN_LETTERS)
    return re.sub(r"(?<![a-z])([od])'(?=[a-z]{2})", r"\1", text)
