"""The rules that turn symbols into entities. Order matters: what is surest comes first."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from guesthouse.text.calendar import FIRST_SHORT_BUDDHIST_YEAR, full_year
from guesthouse.text.grammar.items import (
    IGNORE,
    Captures,
    Day,
    Item,
    Length,
    Offset,
    People,
    Rooms,
    Rule,
    Sum,
    Unresolved,
    apply_rules,
)
from guesthouse.text.grammar.joining import join_days, mark_corrections, within_periods
from guesthouse.text.grammar.party import AGE_RULES, PARTY_RULES
from guesthouse.text.grammar.tokens import tokenize

_AHEAD = {"last": -1, "ago": -1, "this": 0, "next": 1}
_DAYS_IN = {"night": 1, "day": 1, "week": 7}


def parse(text: str, *, day_first: bool = True) -> list[Item]:
    """The message as entities, with the symbols that lie between them."""
    dates_and_lengths = _numeric_dates(day_first) + _DATES + _LENGTHS + _NAMED_DAYS
    rules = _NTH_WEEKDAYS + _OTHER_NUMBERS + dates_and_lengths + PARTY_RULES + _LEFTOVERS
    return mark_corrections(within_periods(join_days(apply_rules(rules, tokenize(text)))))


def _sum(found: Captures) -> Item:
    currency = found.symbols("currency")[0].partition(":")[2]
    return Sum(Decimal(found.symbols("n")[0]) * (-1 if found.has("minus") else 1), currency)


def _spaced_thousands(found: Captures) -> list[Item]:
    thousands = found.number("thousands")
    return [str(thousands * 1000 + found.count())] if thousands else found.all_symbols()


def _ahead(found: Captures, name: str) -> int | None:
    words = [_AHEAD[symbol] for symbol in found.symbols(name) if symbol in _AHEAD]
    return sum(words) if words else None


def _day(found: Captures) -> Day:
    return Day(
        day=found.number("day"),
        month=found.number("month"),
        year=None if (year := found.number("year")) is None else full_year(year),
        months_ahead=_ahead(found, "months"),
        years_ahead=_ahead(found, "years"),
    )


def _period(found: Captures) -> Item:
    return Unresolved("dates", within=replace(_day(found), weeks_ahead=_ahead(found, "weeks")))


def _other_month(found: Captures) -> list[Item]:
    return [*found.symbols("lead"), "same_days", _period(found)]


def _day_range(found: Captures) -> list[Item]:
    return [Day(day=found.number("first")), *found.symbols("to"), Day(day=found.number("last"))]


def _first_of_two(found: Captures) -> list[Item]:
    if (found.number("day") or 0) >= FIRST_SHORT_BUDDHIST_YEAR:
        return found.all_symbols()
    return [_day(found), *found.symbols("to")]


def _month_once(found: Captures) -> list[Item]:
    return [_day(found), *found.symbols("to"), Day(found.number("last"))]


def _in_digits(written: str, day_first: bool) -> Day:
    parts = [int(part) for part in written.replace(".", "/").split("/")]
    if parts[0] > 99:
        return Day(parts[2], parts[1], full_year(parts[0]))
    day, month = parts[:2] if day_first else parts[1::-1]
    if month > 12 >= day:
        day, month = month, day
    return Day(day, month, full_year(parts[2]) if parts[2:] else None)


def _dashed_range(found: Captures) -> list[Item]:
    """ "04-14 to 04-16" is read in whichever order gives the shorter stay."""
    a, b, c, d = found.numbers("all")
    spans: dict[int, list[Item]] = {
        ((m2 - m1) % 12 * 31 + d2 - d1): [Day(d1, m1), *found.symbols("to"), Day(d2, m2)]
        for d1, m1, d2, m2 in ((a, b, c, d), (b, a, d, c))
        if max(m1, m2) <= 12 and max(d1, d2) <= 31
    }
    shortest = min((span for span in spans if span > 0), default=None)
    return found.all_symbols() if shortest is None else spans[shortest]


def _numeric_dates(day_first: bool) -> list[Rule]:
    def dates(found: Captures, day_first: bool = day_first) -> list[Item]:
        return [_in_digits(s, day_first) if s[0].isdigit() else s for s in found.symbols("all") if s != "th"]

    return [
        # "04-14" is a date, but beside a month it is a range of days.
        ("{month:MONTH} padded | padded (?=D dash D ((TH|of)* MONTH|UNIT))", lambda f: [*f.symbols("month")]),
        ("padded? {all:D dash D {to:TO} padded? D dash D} (?!TH|UNIT|of? MONTH)", _dashed_range),
        ("padded {a:D} dash {b:D}", lambda f: _in_digits(f"{f.number('a')}/{f.number('b')}", day_first)),
        # Before 号 or 日 the month comes first, as it always does in Chinese.
        ("{all:((DOTTED|SLASHED) TO)? (DOTTED|SLASHED) th}", partial(dates, day_first=False)),
        ("{all:DOTTED} stop (?=TO DOTTED)", lambda f: [*f.symbols("all")]),
        ("{all:DOTTED TO DOTTED | (on|date) DOTTED} (?!UNIT)", dates),
        ("{n:D} {to:TO} {all:SLASHED}", lambda f: [Day(f.number("n")), *f.symbols("to"), *dates(f)]),
        ("{all:SLASHED} (?!SPAN)", dates),
    ]


def _span(found: Captures) -> int:
    return found.count() * _DAYS_IN[found.symbols("span")[0]]


def _length(found: Captures) -> Item:
    return Length(_span(found), in_days=found.has("day"))


def _from_now(found: Captures) -> Item:
    return Day(days_ahead=_span(found) * (-1 if found.has("ago") else 1) + (found.number("from") or 0))


def _from_today(found: Captures) -> list[Item]:
    # In Thai, "next" follows its weekday.
    return found.all_symbols() if found.symbols("before") else [Length(_span(found), from_today=True)]


def _extra_nights(found: Captures) -> Item:
    return Length(_span(found) * (-1 if found.has("fewer", "cut") else 1), extra=True)


def _offset(found: Captures) -> Item:
    return Offset(_span(found) * (-1 if found.has("earlier") else 1))


def _weekday(found: Captures) -> Item:
    weeks = _ahead(found, "weeks")
    # "This Monday" is the coming one, in whichever week that falls. "Monday this week" is not.
    weeks = None if weeks == 0 and not found.has("week") else weeks
    if found.has("weekend"):
        return Day(weekday=5, weeks_ahead=weeks, weekend=True)
    plus = _span(found) if found.symbols("span") else 0
    return Day(weekday=found.number("weekday"), weeks_ahead=weeks, plus=plus)


def _nth_weekday(found: Captures) -> Item:
    first, weekday = found.number("first"), found.number("weekday")
    day = replace(_day(found), weeks_ahead=(found.number("nth") or 0) - 1)
    if weekday is not None:
        return replace(day, weekday=weekday)
    # A weekend is counted by its Saturday, on whichever day the guest begins it.
    return replace(day, weekday=5, weekend=first is None, plus=0 if first is None else first - 5)


_MONTH = "({month:MONTH} {year:YEAR}? | {months:(this|next) month})"
_NTH = "the? (label? {nth:`[1-4]`} TH? | last) (weekend|{weekday:WEEKDAY})"
_FROM = "((comma|dash|link|from)* {first:WEEKDAY} (?=TO))?"
# "The first weekend of June" comes before all else, which would take its number for a day or a label.
_NTH_WEEKDAYS: list[Rule] = [
    (f"(?=the? (D TH|last) (weekend|WEEKDAY)) {_NTH} (of|in) month? {_MONTH} (?!D) {_FROM}", _nth_weekday),
    (f"{_MONTH} link? (?=label|last) {_NTH} {_FROM}", _nth_weekday),
]

# Numbers that are neither dates nor counts of nights or people.
_OTHER_NUMBERS: list[Rule] = [
    # "2 500" is one number, but "room 2 500" is two.
    ("(room|label|booking|date|the|MONTH|TO) D | {thousands:D} {n:HUNDREDS}", _spaced_thousands),
    ("(?<!room) (?<!label) minus? {n:NUMBER} {currency:CURRENCY} (?!minus? NUMBER (?!UNIT|TH|MONTH))", _sum),
    ("minus? {currency:SIGN} minus? {n:NUMBER}", _sum),
    ("minus? {n:NUMBER} {currency:CURRENCY}", _sum),
    ("{currency:CURRENCY} {n:NUMBER} (?!UNIT|TH|MONTH)", _sum),
    ("NUMBER percent", "share"),
    *AGE_RULES,
    ("(NUMBER TO)? NUMBER clock | NUMBER TH? thing", IGNORE),
    ("label (is|word)? (NUMBER (?!TH|MONTH|UNIT) | SLASHED | padded D dash D)", IGNORE),
    # No month has a 40th, and "my sister's 21st" is her birthday.
    ("`3[2-9]|[4-9]\\d` TH | (my|(?<=my) (companion|child) is) D TH (?!of? MONTH|TO|UNIT)", IGNORE),
    # "As a family" counts nobody, and "a group of 38 in June" names no day.
    ("a companion (?=booked) | a companions", IGNORE),
    ("group {n:D} (?=in? MONTH (?!TO))", lambda f: People(f.count(), "everyone")),
    ("booked (link|with|word|we)* (BYGONE | last (week|month|year) | in MONTH? YEAR | last MONTH)", IGNORE),
    # The old count in "from 2 to 3 people".
    ("(?<=from) N (?=to N UNIT)", IGNORE),
    ("(?<!month) the? D nth (SPAN|room|WHO) | the D th (SPAN|room|people) (?!of? MONTH)", IGNORE),
    ("the D nth `1` (?!UNIT)", IGNORE),  # "The first one".
]

_DATES: list[Rule] = [
    # A list of days does not say whether the last is a night or the day of leaving.
    ("D TH? comma D TH? (comma|and) D TH? of? MONTH", Unresolved("dates")),
    ("({year:YEAR|D} year | {years:(this|next|last) year}) link? {month:MONTH} {day:D} TH?", _day),
    # In "for 2 March 14" and "March 14 April 2", the number before a month is not its day.
    ("(?<=for) {n:D} (?=MONTH the? D (?!UNIT))", lambda f: People(f.count(), "people")),
    ("{month:MONTH} {day:D} TH? (?=MONTH D (?!UNIT))", _day),
    # "12 to 18 August": the first day gets its month later, in dates.py.
    ("{month:MONTH}? THE? {day:D} TH? {to:TO|and|or}(?=THE? D TH? (of|month)? MONTH)", _first_of_two),
    ("(START|(?<=from)|(?<=arrive)|(?<=stay)) {day:D} {to:TO} (?=MONTH the? D (?!UNIT))", _first_of_two),
    ("THE? {day:D} TH? (day? of|month|in|dash (?!MONTH D))? {month:MONTH} IN_YEAR?", _day),
    ("{month:MONTH} THE? {day:D} AS_DAY {to:TO} {last:D} AS_DAY IN_YEAR?", _month_once),
    ("{month:MONTH} (the|date|dash)? {day:D} AS_DAY IN_YEAR?", _day),
    ("THE? {day:D} TH? (of|in)? {months:WHICH month} (?!D TH)", _day),
    ("{months:WHICH month} (link|on|comma)? THE? {day:D} AS_DAY", _day),
    ("THE {first:D} TH? {to:TO} THE? {last:D} AS_DAY", _day_range),
    ("{first:D} TH? {to:TO} THE? {last:D} TH", _day_range),
    ("{first:D} TH {to:TO} THE? {last:D} (?!UNIT)", _day_range),
    ("(?<=from) {first:D} {to:TO|and} {last:D} (?!UNIT)", _day_range),
    ("the? {day:D} th", _day),
    ("the {day:D} nth (?!word)", _day),
    ("date {day:D}", _day),
    ("the {day:D} (?!UNIT|TH|word|of)", _day),
]

_LENGTHS: list[Rule] = [
    ("N (to|dash|or) N SPAN | DOTTED SPAN", Unresolved("nights")),
    ("minus N SPAN", Unresolved("nights", "impossible")),
    ("in a? {n:N}? {span:day|week} (hence|thing)?", _from_now),
    ("further? {n:COUNT} {span:day|week} hence", _from_now),
    ("(?<!stay) (?<!extend) (?<!add) further {n:N} {span:day|week}", _from_now),
    ("{n:COUNT} {span:day|week} ago", _from_now),
    ("(?<!for) (?<!stay) {n:COUNT} {span:week} from? {from:TODAY}", _from_now),
    ("(?<!for) (?<!stay) {n:COUNT} {span:day} from today0", _from_now),
    ("(?<!for) (?<!stay) {n:COUNT} {span:week} on {weekday:WEEKDAY}", _weekday),
    ("{before:in|WEEKDAY|weekend}? the? next {n:N} {span:SPAN}", _from_today),
    ("(?<=for) {n:COUNT} {span:SPAN} after (?=link|stop|END)", lambda f: [_length(f), "afterwards"]),
    (
        "the (week|weekend) (after|before) (?=link|comma|stop|END)",
        lambda f: Offset(7 if f.has("after") else -7),
    ),
    ("{n:COUNT} {span:SPAN} (earlier|later|after) (?!the? WEEKDAY|TODAY)", _offset),
    ("(earlier|later) (my|the|link|word|code|stay|booking|for)* {n:COUNT} {span:SPAN}", _offset),
    ("(add {n:COUNT} more?|another|more) {span:SPAN} before", lambda f: ["arrive", Offset(-_span(f))]),
    ("{n:COUNT} (more|fewer) {span:SPAN}", _extra_nights),
    ("{n:COUNT} {span:SPAN} (more|fewer) (?!WHO)", _extra_nights),
    ("(another|further|more) {n:N}? {span:SPAN}", _extra_nights),
    ("(extend|add|cut) (my|the|link|word|code|stay|booking|for|room)* {n:COUNT} {span:SPAN}", _extra_nights),
    ("change (my|the|stay|booking|link)* (link|back) COUNT (day|week)", Unresolved("dates")),
    ("{n:N} {span:SPAN} (?!each)", _length),
    ("(?<!each) (for|stay|only|actually|START) {n:a} {span:SPAN}", _length),
    ("{n:a} {span:week}", _length),
    ("(?<=for) the {span:night|week} (?!of)", _length),
    ("(START|(?<=comma)|(?<=stop)|(?<=of)) {span:night} is? {n:D} (?!UNIT)", _length),
]

_NAMED_DAYS: list[Rule] = [
    ("{days:TODAY}", lambda f: Day(days_ahead=f.number("days"))),
    ("{weeks:WHICH week} (on|comma|link)? {weekday:WEEKDAY}", _weekday),
    ("{weekday:WEEKDAY} (of|comma)? {weeks:WHICH week}", _weekday),
    ("{weeks:WHICH} ({weekday:WEEKDAY}|weekend)", _weekday),
    ("({weekday:WEEKDAY}|weekend) {weeks:this|next|ago} (?!month|year)", _weekday),
    # "Sat" and "sun" are days only beside a word that leads or follows a day.
    (
        "(?<!from) (?<!to) (?<!on) (?<!until) (?<!arrive) (?<!leave) (?<!for) "
        "maybe WEEKDAY (?=word|on|in|at|is)",
        IGNORE,
    ),
    ("{weekday:WEEKDAY} | weekend", _weekday),
    # A month that only takes the place of another.
    (
        "{lead:actually (word? month|comma|stop|link|is)*} {month:MONTH} (?=link|stop|comma|not|END)",
        _other_month,
    ),
    ("(START|(?<=comma)) {month:MONTH} (?=comma? (actually|not MONTH))", _other_month),
    ("(in|of|for|vague|earlier|later|next|this|to|month) {month:MONTH} {year:YEAR}?", _period),
    ("(START|(?<=actually)|(?<=link)) {month:MONTH} (?=link|stop|comma|END)", _period),
    ("maybe MONTH", IGNORE),
    ("{month:MONTH} {year:YEAR}?", _period),
    ("(?<=in) {year:YEAR} | {years:(this|next) year}", _period),
    ("{months:(this|next) month} | {weeks:next next? week}", _period),
    ("(this|vague) (week|month|year)", Unresolved("dates")),
    ("last (week|month|year) | (week|month) ago", Unresolved("dates", "past")),
    ("COUNT month", Unresolved("nights")),
]

_LEFTOVERS: list[Rule] = [
    ("a (?=kind+ room? and COUNT kind)", "1"),
    ("{all:N kind+ room? and} a (?=kind)", lambda f: [*f.symbols("all"), "1"]),
    ("{n:N} (room? kind)* room", lambda f: [Rooms(f.count()), "room"]),
    ("{n:N} kind+ (?!thing)", lambda f: [Rooms(f.count()), "room"]),
    ("(room|booking) is? N | at NUMBER | year YEAR | NUMBER (year|TH)", IGNORE),
]
