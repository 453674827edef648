"""Drops what the guest did not just say: chat stamps and names, mail headers, quoted lines and signatures."""

import re
from functools import cache

from guesthouse.reading.classifier import training_data
from guesthouse.text.clauses import is_question, size
from guesthouse.text.words import any_of, fold

_TIME = r"(?:上午|下午|晚上)? ?\d{1,2}[:.]\d\d(?::\d\d)?(?:\s?(?:[ap]\.? ?m\b\.?|น\.))?"
_DATE = r"\d{1,4}[/.年-]\d{1,2}(?:[/.月-]\d{1,4}日?)?"
_WEEKDAY = r"\(?[^\W\d][^\s\d]{0,9}\)?"
_STAMP = rf"(?:{_DATE},? {_TIME}|{_TIME},? {_DATE})"
# As WhatsApp and Telegram copy a line.
_STAMPED = re.compile(
    rf"\u200e?(?:\[(?:{_STAMP}|{_TIME})\]|{_STAMP} [-–])\s*(?:(?P<name>[^:：]{{1,40}})[:：]\s*)?", re.I
)
# As LINE does: a line for the day, then a time and a name before each message.
_DAY_LINE = re.compile(rf"(?:{_WEEKDAY},? )?{_DATE} ?(?:{_WEEKDAY})?")
_TIMED = re.compile(rf"{_TIME} +(?P<name>\S+) +")
# As WeChat and Telegram do: a line with the name and the time, then the message.
_NAME_LINE = re.compile(rf"(?P<name>[^\d?？]{{1,40}}?),? \[?(?:{_STAMP}|{_TIME})\]?[:：]?", re.I)
_NAMED = re.compile(r"(?P<name>[^\d:：,.?!，。]{1,40})[:：]\s*(?=\S)")
_SENDER = re.compile(r'[^\s:：]{1,12}[:：] ?"?(?P<name>[^"<@\n]{1,40})"? ?<[^\s<>@]{1,64}@')
_POSTSCRIPT = re.compile(r"p\.? ?s\b|ป\.?ล\.", re.I)
_MOST_NAME_WORDS, _MOST_SIGNATURE_LINES, _LONGEST_SIGNATURE_LINE = 4, 6, 12


def unwrap(text: str, guest: str = "") -> str:
    """The text as it came, if nothing else would be left of it."""
    lines = _without_mail([line.strip() for line in text.splitlines()])
    lines = _without_signature(_without_stamps(lines, guest), _sender(text) or guest)
    return "\n".join(filter(None, lines)) or text


def unquoted(text: str) -> str:
    """Less only what a mail quotes or signs off with. An emergency is looked for in all the rest."""
    lines = _without_mail([line.strip() for line in text.splitlines()])
    return "\n".join(filter(None, _without_signature(lines, _sender(text)))) or text


def _sender(text: str) -> str | None:
    """The name in a mail's first header, which is the one that it is signed with."""
    found = _SENDER.match(text)
    return found["name"].strip() if found else None


def _without_mail(lines: list[str]) -> list[str]:
    """A reply ends where the mail that it answers begins."""
    kept: list[str] = []
    headers = [any_of("wrapping", "headers").match(line) is not None for line in lines]
    for at, line in enumerate(lines):
        # "From: 14 April" above "To: 16 April" is a stay.
        header = headers[at] and any(map(any_of("wrapping", "sure_headers").search, lines))
        ends = any(any_of("wrapping", "endings").fullmatch(" ".join(lines[at : at + n])) for n in (1, 2))
        if (header or ends) and any(kept):
            break
        if not (header or ends or line.startswith(">")):
            kept.append(line)
    return kept


def _without_stamps(lines: list[str], guest: str) -> list[str]:
    """Where several people speak, only the guest's lines are kept: by name, or else the last speaker's."""
    spoken: list[tuple[str, str]] = []
    speaker = ""
    timed = [bool(_TIMED.match(line)) for line in lines]
    for at, line in enumerate(lines):
        if _DAY_LINE.fullmatch(line) and any(timed[at + 1 : at + 2]):
            continue
        found = _STAMPED.match(line)
        logged = sum(timed) > 1 or any(map(_DAY_LINE.fullmatch, lines[:at]))
        guesses = (
            _TIMED.match(line),
            _NAME_LINE.fullmatch(line) if lines[at + 1 :] else None,
            _NAMED.match(line),
        )
        for guess in filter(None, guesses):
            if not found and (_is_name(guess["name"], guest) or (logged and guess.re is _TIMED)):
                found = guess
        if found:
            speaker, line = found["name"] or speaker, line[found.end() :]
            surname, _, rest = line.partition(" ")
            if found.re is _TIMED and rest and surname.istitle() and _is_name(surname, guest):
                line = rest
        spoken.append((speaker, line))
    own = next((name for name, _ in spoken if name and _is_guest(name, guest)), speaker)
    return [line for name, line in spoken if name in ("", own)]


def _without_signature(lines: list[str], guest: str | None) -> list[str]:
    """It begins at a sign-off or, unless `guest` is None, at a name."""
    for at in range(max(1, len(lines) - _MOST_SIGNATURE_LINES), len(lines)):
        signs_off = any_of("wrapping", "sign_offs").fullmatch(lines[at].rstrip(",.!，"))
        set_off = not lines[at - 1] or lines[at - 1][-1] in ",，.!?。"
        rest = [line for line in lines[at:] if not _POSTSCRIPT.match(line)]
        # A sign-off and then a name is a signature, whatever follows. Less than that must hold no sentence.
        signed = signs_off and rest[1:] and not _is_sentence(rest[1])
        brief = signed or not any(map(_is_sentence, rest[1:]))
        if (
            brief
            and any(lines[:at])
            and (signs_off or (guest is not None and set_off and _is_name(lines[at], guest)))
        ):
            return lines[:at] + list(filter(_POSTSCRIPT.match, lines[at:]))
    return lines


def _is_name(text: str, guest: str) -> bool:
    """The guest's, or a few words that are not all everyday ones: "Mia Torres", but not "Check In"."""
    words = text.lstrip("~ ").split()
    if not 0 < size(text) <= _MOST_NAME_WORDS or any(c.isdigit() or c in ",!?，。" for c in text):
        return False
    if _is_guest(text, guest):
        return True
    return not (words[0][0].islower() or words[-1][0].islower()) and not all(map(is_everyday, words))


def _is_guest(name: str, guest: str) -> bool:
    words = fold(name).lstrip("~ ").split()
    return bool(words) and set(words) <= set(fold(guest).split())


def _is_sentence(line: str) -> bool:
    """Unlike a line of a signature: a title, an address or a telephone number."""
    lower = [word for word in line.split() if word.islower() and word.strip(",.!").replace("'", "").isalpha()]
    return is_question(line) or size(line) > _LONGEST_SIGNATURE_LINE or len(lower) >= 3


def is_everyday(word: str) -> bool:
    """Whether any example has it in lower case."""
    edge = r"\b" if word.isascii() else ""
    return bool(re.search(edge + re.escape(word.lower().strip(".")) + edge, _everyday_text()))


@cache
def _everyday_text() -> str:
    return "\n".join(line for lines in training_data().values() for line in lines)
