"""The prices, times and other numbers in a text, however they are written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache, partial

from guesthouse.text.grammar.items import Day
from guesthouse.text.grammar.rules import parse
from guesthouse.text.numerals import from_digits, from_words
from guesthouse.text.words import fold, table

TIME = "time"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[:.]\d+)?"
_HOUR, _HALF_DAY = 60, 12 * 60
_SMALL = range(1, 13)
_TIME_MARKS = ("morning", "afternoon", "clock", "half")
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-_@.:/#!][A-Za-z0-9]+)*")
_CODE = re.compile(r"[A-Za-z].*\d|\d.*[A-Za-z]|[_@/].*\.|_|[a-z]{2}[A-Z]|^0\d{3,}$")
_SCALED = re.compile(r"(?=\d{1,4}[万만千천])(?:(\d+)[万만] ?)?(?:(\d+)[千천] ?)?(\d{3,4})?")
_DOTTED_DATE = re.compile(r"\b(\d\d?)\.(0?\d|1[0-2])\.")


@dataclass(frozen=True)
class Figure:
    said: str
    values: frozenset[Decimal]
    """A time is in minutes after midnight, and "4 o'clock" has two."""
    unit: str | None
    """TIME, a unit from data/words/figures.toml, or None for a bare number."""

    def is_among(self, others: Sequence["Figure"]) -> bool:
        """Whether one of the others says the same. A bare number may leave out its unit, but not add one."""
        return any(self._repeats(other) for other in others)

    def _repeats(self, other: "Figure") -> bool:
        if self.unit is None and other.unit == TIME:  # "Open from 4."
            hours = {value * _HOUR % _HALF_DAY for value in self.values}
            return any(at % _HALF_DAY in hours for at in other.values)
        return self.unit in (None, other.unit) and bool(self.values & other.values)


def figures(text: str) -> list[Figure]:
    return [figure for match in _span().finditer(in_digits(text)) for figure in _read(match)]


def invented_numbers(text: str, sources: Sequence[str]) -> list[str]:
    """The figures in the text that no source holds, in that unit."""
    held = [figure for source in sources for figure in figures(source)]
    return list(dict.fromkeys(figure.said for figure in figures(text) if not figure.is_among(held)))


def without_figures(text: str, first_mark: int) -> tuple[str, list[list[Figure]]]:
    """The text with one character, counting up from `first_mark`, in the place of each number or range."""
    found: list[list[Figure]] = []

    def mark(match: re.Match[str]) -> str:
        found.append(list(_read(match)))
        return chr(first_mark + len(found) - 1)

    return _span().sub(mark, re.sub("[\ue000-\uf8ff]", " ", in_digits(text))), found


def _read(match: re.Match[str]) -> Iterator[Figure]:
    """One number, or the two ends of a range, which share what only one of them spells out."""
    ends = [end for end in "ab" if match[f"number_{end}"]]
    marks = {end: (match[f"before_{end}"] or "", match[f"after_{end}"] or "") for end in ends}
    for end in ends:
        number, (before, after) = match[f"number_{end}"].replace(",", ""), marks[end]
        said = match[f"end_{end}"].strip()
        if not before and not after and ":" not in number:
            before, after = marks[ends[0]][0], marks[ends[-1]][1]
        unit = _unit(before, after)
        if not unit and (times := _times(number, f"{before} {after}", shared=marks[end] != (before, after))):
            yield Figure(said, times, TIME)
        else:
            yield Figure(said, frozenset({Decimal(number.replace(":", "."))}), unit)


def _times(number: str, marks: str, *, shared: bool) -> frozenset[Decimal]:
    patterns = table("figures")["patterns"]
    early, late, clock, half = (bool(re.search(patterns[name], marks)) for name in _TIME_MARKS)
    digits = re.fullmatch(r"(\d{1,2})(?:[:.](\d\d))?", number)
    if not digits or not (early or late or clock or ":" in number):
        return frozenset()
    hour, minute = int(digits[1]), int(digits[2] or 30 * half)
    if "ทุ่ม" in marks:  # Counted from 18:00.
        hours = {hour + 18}
    elif hour > 12 or digits[1].startswith("0"):
        hours = {hour}
    elif (early or late) and not shared:
        hours = {hour % 12 + 12 * late}
    else:
        hours = {hour} if digits[2] and hour > 9 and not (early or late) else {hour % 12, hour % 12 + 12}
    return frozenset(Decimal(hour % 24 * _HOUR + minute) for hour in hours)


def _unit(before: str, after: str) -> str | None:
    units: dict[str, dict[str, str]] = table("figures")["units"]
    for name, unit in units.items():
        if re.fullmatch(unit["after"], after) or re.fullmatch(unit.get("before", "(?!)"), before):
            return name
    return None


@cache
def _span() -> re.Pattern[str]:
    words = table("figures")
    patterns, units = words["patterns"], words["units"].values()
    day_part = f"{patterns['morning']}|{patterns['afternoon']}"
    before = "|".join([*(unit["before"] for unit in units if "before" in unit), f"(?![a-z])(?:{day_part})"])
    clock = f"(?:{patterns['clock']}|(?=[a-z])(?:{day_part}))(?:{patterns['half']})?"
    after = "|".join([*(unit["after"] for unit in units), clock])

    def end(name: str) -> str:
        return (
            f"(?P<end_{name}>(?:(?P<before_{name}>{before}) ?)?(?P<number_{name}>{_NUMBER})"
            f"(?:[ -]?(?P<after_{name}>{after}))?)"
        )

    return re.compile(f"{end('a')}(?: ?(?:{patterns['range']}) ?{end('b')})?")


def in_digits(text: str) -> str:
    """The text in lower case, with its numbers in Arabic numerals."""
    words = table("figures")
    text = fold(text)
    for spelled, plain in words["spelled"].items():
        text = re.sub(spelled, f" {plain} ", text)

    english, thai, chinese = (words["numbers"][language] for language in ("en", "th", "zh"))
    one = f"(?:{'|'.join(english)})\\b"
    measure = "|".join([*(unit["after"] for unit in words["units"].values()), "[ap]\\.?m\\b|o'clock"])
    # "One" alone is seldom a figure: "wave one down".
    more = f"(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and ){one})*"
    text = re.sub(rf"\b(?!one\b(?![ -](?:{measure}|{one}))){one}{more}", partial(_digits, english), text)

    counted, link = words["patterns"]["counted"], words["patterns"]["range"]
    run = f"(?:{'|'.join(thai)})+"
    number = f"(?<=ตี){run}|{run}(?= ?(?:(?:{link}) ?{run} ?)?(?:{counted}))"
    text = re.sub(number, partial(_digits, thai), text)
    run = f"[{''.join(chinese)}]+"
    # 一点 is "a little" and 周六 a weekday.
    number = f"(?<![周期拜])(?!一[点天人]){run}(?=(?:(?:{link}){run})?(?:{counted}))"
    return re.sub(number, partial(_digits, chinese), text)


def _digits(values: dict[str, int | str], said: re.Match[str]) -> str:
    """Two numbers side by side, as in สองสาม or 两三 for "two or three", come out as a range."""
    words = re.findall("|".join(sorted(values, key=len, reverse=True)), said[0])
    parts = [Decimal(part) for word in words for part in str(values[word]).split()]
    return "-".join(f"{number:.0f}" for number in from_words(parts, clipped=not said[0].isascii()))


def figures_survive(
    original: str, translation: str, language: str = "en", *, worded_counts: bool = False
) -> bool:
    """Whether the two hold the same codes, sums, dates and times, each in its own language's format.

    It cannot tell which figure belongs to what, since word order differs between languages.
    Months and numbers in words are known in the commonest languages, and in `language`.
    With `worded_counts`, an English translation may hold a small count that the original has no figure for.
    """
    words = table("figures")["translation"]
    passwords = {"".join(found) for found in re.findall(words["password"], original, re.IGNORECASE)}
    if codes(original) != codes(translation) or not all(each in translation for each in passwords):
        return False
    for code in sorted(codes(original), key=len, reverse=True):
        original, translation = original.replace(code, " "), translation.replace(code, " ")
    one, other = in_digits(original), in_digits(translation)
    counts = _worded_counts(one, other, language) if worded_counts else set()
    both_ways = _all_in(one, other, language) and _all_in(other, one, language, counts)
    return both_ways and _currencies(other) <= _currencies(one)


def _worded_counts(original: str, english: str, language: str) -> set[str]:
    """The counts that the original may give in a word which no table has, such as "zu zweit" or "이틀".

    No sum, time or date is one. There are none if a number that the original does spell out has gone.
    """
    held = set[str]().union(*_readings(english, language))
    letter = r"[^\W\u3040-\u9fff]"  # Japanese has no spaces.
    for said, number in _number_words(language)[1:]:
        if str(number) not in held and re.search(f"(?<!{letter}){said.pattern}(?!{letter})", original):
            return set()
    counts = {value for each in figures(english) if each.unit in (None, "days") for value in each.values}
    dates = {part for item in parse(english) if isinstance(item, Day) for part in (item.day, item.month)}
    return {str(number) for number in _SMALL if number in counts and number not in dates}


def codes(text: str) -> set[str]:
    """References, passwords, addresses and the like, which no translation may touch."""
    plain = re.compile(f"(?:{table('figures')['translation']['not_a_code']})", re.IGNORECASE)
    tokens = (token for token in _TOKEN.findall(text) if _CODE.search(token))
    return {each for each in tokens if each.isdigit() or not all(map(plain.fullmatch, _ends(each)))}


def _ends(token: str) -> list[str]:
    """Each end of a range such as 7h-10h."""
    return re.split(r"[-/](?=\d)", token)


def any_currency() -> str:
    """A pattern, in lower case."""
    return "|".join(table("figures")["translation"]["currencies"].values())


def _currencies(text: str) -> set[str]:
    named = table("figures")["translation"]["currencies"].items()
    return {name for name, said in named if re.search(rf"[\d千万천만] ?(?:{said})|(?:{said}) ?\d", text)}


def _all_in(text: str, other: str, language: str, excused: Iterable[str] = ()) -> bool:
    """A number in words may stand for a figure, but is not one itself: "un" and "ein" are articles too."""
    held = set(excused).union(*_readings(other, language))
    held |= {str(number) for said, number in _number_words(language) if said.search(other)}
    return all(readings & held for readings in _readings(text, language))


def _readings(text: str, language: str) -> Iterator[set[str]]:
    """What each figure may mean: "7h" is 7 hours or 07:00, and a month is its number."""
    text = _SCALED.sub(_multiplied, _DOTTED_DATE.sub(r"\1/\2/", text))
    yield from ({str(month)} for said, month in _months(language) if said.search(text))
    found = list(_any_figure().finditer(text))
    for at, match in enumerate(found):
        number, late = from_digits(match["number"]), match["late"] or match["late_after"]
        marked = late or match["early"] or match["early_after"]
        minute = int(match["minute"] or match["later"] or 30 * bool(match["half"]))
        readings = set() if marked or minute else {f"{(number or Decimal(0)).normalize():f}"}
        if match["mark"] == ".":
            readings.add(f"{Decimal(f'{number}.{minute:02}').normalize():f}")
        if match["mark"] == ":":
            readings.clear()
        # One end of a range may say "pm" for both.
        beside = any(each["late"] or each["late_after"] for each in found[max(at - 1, 0) : at + 2])
        if number is not None and number <= 24 and number % 1 == 0:
            hour = int(number) + 18 * (match["hour"] == "ทุ่ม")
            hours = {hour % 12 + 12 * bool(late)} if marked and hour <= 12 else {hour, hour + 12 * beside}
            readings |= {f"{each % 24}:{minute:02}" for each in hours}
        yield readings or {match[0].strip()}


def _multiplied(said: re.Match[str]) -> str:
    myriads, thousands, rest = (int(part or 0) for part in said.groups())
    return str(myriads * 10_000 + thousands * 1000 + rest)


@cache
def _any_figure() -> re.Pattern[str]:
    words = table("figures")["translation"]
    return re.compile(
        rf"(?:(?P<early>{words['morning_before']}) ?|(?P<late>{words['afternoon_before']}) ?)?"
        r"(?P<number>[1-9]\d{0,2}(?:[., ]\d{3})+(?!\d)(?:[.,]\d\d?)?"
        r"|\d\d?(?=[.:]\d\d)|\d+(?:[.,]\d\d?(?!\d))?)"
        rf"(?:(?P<mark>[.:])(?P<minute>\d\d))?(?: ?(?P<hour>{words['hour']})"
        rf"(?: ?(?P<later>[0-5]\d)(?![\d.,]\d|\d)(?:분|分)?| ?(?P<half>{words['half']}))?)?"
        rf"(?: ?(?:(?P<early_after>{words['morning_after']})|(?P<late_after>{words['afternoon_after']})))?"
    )


@cache
def _months(own: str) -> list[tuple[re.Pattern[str], int]]:
    """A name counts only beside a number, since "may" and "march" are ordinary words too."""
    months = []
    languages = {each.split()[0] for each in table("figures")["translation"]["spellouts"]}
    styles = [(language, style) for language in languages for style in ("MMMM", "MMM")]
    for month in range(1, 13):
        names = {_icu(f"date,::{style}", language, date(2000, month, 1)) for language, style in styles}
        either = "|".join(re.escape(name.rstrip(".")) for name in names if not name[0].isdigit())
        said = rf"\d(?:\.|st|nd|rd|th|er)? ?(?:of |ב-?|ל)?(?:{either})(?![a-z])|\b(?:{either})\.? (?:the )?\d"
        # As it stands in a date, where it may take a small word or another ending: "13 de mayo", "13 мая".
        dated = re.escape(_icu("date,::dMMMM", own, date(2000, month, 13))).replace("13", r"\d\d?")
        months.append((re.compile(f"{said}|{dated}" if re.search("[^\\W\\d]{3}", dated) else said), month))
    return months


@cache
def _number_words(own: str) -> list[tuple[re.Pattern[str], int]]:
    def pattern(number: int) -> re.Pattern[str]:
        rules = (each.split() for each in table("figures")["translation"]["spellouts"])
        said = {_icu(f"spellout,%spellout-{rule}", language, number) for language, rule in rules}
        said.add(_icu("spellout", own, number))
        return re.compile(f"(?<![a-z])(?:{'|'.join(said)})(?![a-z])")

    return [(pattern(number), number) for number in range(1, 32)]


def _icu(style: str, language: str, value: date | int) -> str:
    return fold(icu_format(style, language, value)).replace("\xad", "")


def icu_format(style: str, language: str, value: date | int) -> str:
    from icu4py.messageformat import MessageFormat

    return MessageFormat(f"{{it,{style}}}", language).format({"it": value})
