"""The rules that find people in a message, and how many they add up to."""

from collections.abc import Sequence

from guesthouse.text.grammar.items import (
    IGNORE,
    Captures,
    Item,
    People,
    Rule,
    UnclearError,
    Unresolved,
    Who,
    beside,
)

_ADULT_AGE, _MOST_CHILDREN = 18, 20
_SPEAKER = ("self", "me")
_JOINING = ("and", "with", "comma")
_DETERMINERS = ("my", "a", "the")
_WHO: dict[str, Who] = {
    "of_us": "everyone",
    "people": "people",
    "adult": "adults",
    "couple": "adults",
    "child": "children",
    "children": "children",
    "companion": "companions",
    "companions": "companions",
}


def _people(found: Captures) -> Item:
    if first := found.symbols("first"):
        return People(found.count("m"), _WHO[first[0]])
    who = found.symbols("who")[0]
    if found.number("n") is None and who in ("children", "companions") and not found.has("a"):
        return People(None, _WHO[who])
    return People(found.count() * (2 if who == "couple" else 1), _WHO[who])


def _extra_people(found: Captures) -> Item:
    sign = -1 if found.has("fewer", "cut") else 1
    return People(sign * found.count() * (2 if found.has("couple") else 1), "extra")


def _ages(found: Captures) -> list[Item]:
    ages = (age // 12 if found.has("month") else age for age in found.numbers("ages"))
    minors = tuple(age for age in ages if age < _ADULT_AGE)
    if not minors:
        return list(found.symbols("n") + found.symbols("child"))
    count = found.number("n") or len(minors)
    if found.symbols("child"):
        return [People(count, "children", minors)]
    return [People(count, "ages" if found.has("aged") else "aged", minors)]


def _listed_ages(found: Captures) -> list[Item]:
    """Bare numbers after some children are their ages, if there is one for each."""
    ages = found.numbers("ages")
    if len(ages) != found.count() or max(ages) >= _ADULT_AGE:
        return found.all_symbols()
    return [*found.all_symbols()[:2], "aged", *found.symbols("ages")]


# These run before the rules for dates, so that an age is never a day or a count.
AGE_RULES: list[Rule] = [
    ("limit D (age|year)?", []),
    # In Thai, "with my partner, two people" counts both. With a friend it is two friends.
    ("(?<=with) partner companion {n:`2`} people", lambda f: People(f.count(), "everyone")),
    ("partner", []),
    # To bring a person moves no date.
    ("change (?=my (companion|companions|child|children) (?!is))", "with"),
    ("((?<=and)|(?<=with)) {n:D} {ages:D} month? age link {child:child|children}", _ages),
    ("(?<=children) (aged D (age|year)? | D age) (?=N people)", []),
    (
        "((?<=child)|(?<=children)) word? is AGES (age|year|(?!UNIT|TH|MONTH|word))",
        lambda f: ["aged", *f.symbols("ages")],
    ),
    (
        r"((?<!adult)|(?<=`\d` adult)) {n:D} (child|children) comma? AGES"
        "(?!UNIT|TH|MONTH|TO|of|clock|thing|age|month|word)",
        _listed_ages,
    ),
    ("aged AGES month? (age|year)?", _ages),
    ("((?<=and)|(?<=with)) {n:D} {ages:D} month? age {child:child|children}?", _ages),
    ("(?<!for) AGES month? age (link? {child:child|children})?", _ages),
    ("{ages:D} month? age", _ages),
]

PARTY_RULES: list[Rule] = [
    ("N (to|dash|or) N WHO", Unresolved("guests")),
    ("minus N WHO", Unresolved("guests", "impossible")),
    ("no WHO | each (people|adult|child) | N WHO (each|in each) room?", IGNORE),
    (
        "{n:N} big comma? {m:N} small",
        lambda f: [People(f.count(), "adults"), People(f.count("m"), "children")],
    ),
    ("{n:COUNT} (more|fewer) WHO", _extra_people),
    ("{n:N} WHO (more|fewer)", _extra_people),
    ("{who:companion|children} further {n:N} people", _people),
    ("(another|further|add|cut) (more|my)? {n:COUNT}? (WHO|me)", _extra_people),
    # Whoever says "we are four girls" is one of them, and no child.
    ("we is {n:N} children (?!comma? (and|with)? (my|a)? (N|WHO))", lambda f: People(f.count(), "everyone")),
    ("we is? {n:N} companions (?!(and|with) (my|a|N|WHO))", lambda f: People(f.count(), "everyone")),
    (
        "(START|(?<=for)) {n:N} companions (?!comma? (and|with) (my|me|self))",
        lambda f: People(f.count(), "everyone"),
    ),
    # "Parents" is already two.
    ("`2` `2` companions", People(2, "adults")),
    ("group is? link? {n:N} (people|(?!WHO))", lambda f: People(f.count(), "everyone")),
    ("{who:adult|children|companion} {n:N} people", _people),
    # "2 adults 1 child" and "adults 2 children 1" differ only in what comes first.
    (
        "{n:N} (people (?!WHO N)|of my)? {who:WHO} | {first:adult|children|people} {m:D} (?!room|kind|and D)",
        _people,
    ),
    ("{n:D} word {who:child|children|people|adult}", _people),
    ("a {who:adult|couple}", _people),
    ("(?<=for) a {who:people}", _people),
    ("me and {n:D} (?!word|UNIT|TH|MONTH|WHO)", lambda f: People(1 + f.count(), "everyone")),
    ("a? {who:child|children|companion|companions}", _people),
    (
        "(only (for|is)? | (?<=room) for) me (?!and|with|comma (my|the)) | (?<=for) me only | START me END",
        People(1, "everyone"),
    ),
    ("we (is|link)+ only? {n:D} (?!word|UNIT|TH)", lambda f: People(f.count(), "everyone")),
]


def count_party(items: Sequence[Item], known: int | None) -> int | None:
    """The size of the party, or None if the message does not settle it."""
    for item in items:
        if isinstance(item, Unresolved) and item.field == "guests":
            raise UnclearError(item.problem)
    items = _with_aged_children(items)
    groups = {at: item for at, item in enumerate(items) if isinstance(item, People)}
    size = _stated(items, groups) if groups else None
    extra = [group.count or 0 for group in groups.values() if group.who == "extra"]
    if size is None and items and items[0] == "and":
        extra = [group.count or 0 for group in groups.values()]  # As in "plus our daughter".
    if extra and size is None and known is not None:
        size = known + sum(extra)
    elif extra and size is not None and known is None:
        size += sum(extra)
    if size is not None and size < 1:
        raise UnclearError("impossible")
    return size


def others_named(items: Sequence[Item]) -> int:
    """How many people a message names besides the guest: two in "my sister and her boyfriend"."""
    named = (item for item in _with_aged_children(items) if isinstance(item, People))
    counts = [each.count for each in named if each.who in ("companions", "children")]
    return 0 if None in counts else sum(filter(None, counts))


def children_in(items: Sequence[Item]) -> tuple[int | None, ...]:
    """Each child's age, or None where it is not given. "The kids" count as one."""
    ages = [age for item in items if isinstance(item, People) for age in item.ages]
    named = (i for i in _with_aged_children(items) if isinstance(i, People) and i.who == "children")
    count = min(sum(1 if each.count is None else each.count for each in named), _MOST_CHILDREN)
    return (*ages, *[None] * (count - len(ages)))[:_MOST_CHILDREN]


def bare_ages(items: Sequence[Item]) -> tuple[int, ...]:
    """For an answer to "how old are they?", which holds small numbers and no other figure."""
    ages = tuple(int(item) for item in items if isinstance(item, str) and item.isdecimal())
    others = any(not isinstance(item, str | People) for item in items)
    return () if others or any(age >= _ADULT_AGE for age in ages) else ages[:_MOST_CHILDREN]


def _with_aged_children(items: Sequence[Item]) -> list[Item]:
    """Ages describe the children named before them. Otherwise, or after "and", each is a child."""
    result: list[Item] = []
    named: int | None = None
    describing = False
    for at, item in enumerate(items):
        if not isinstance(item, People) or item.who not in ("aged", "ages"):
            if isinstance(item, People) and item.who == "children":
                named, describing = len(result), False
            result.append(item)
        elif named is not None and (describing or beside(items, at, -1) not in ("and", "with")):
            describing = True
            if result[named] == People(None, "children"):
                ages = [i.count or 0 for i in items[at:] if isinstance(i, People) and i.who == item.who]
                result[named] = People(sum(ages), "children")
        elif item.who == "aged":
            result.append(People(item.count, "children"))
    return result


def _stated(items: Sequence[Item], groups: dict[int, People]) -> int | None:
    def counts(who: Who) -> list[int]:
        return [group.count for group in groups.values() if group.who == who and group.count is not None]

    adults, children, companions = counts("adults"), sum(counts("children")), sum(counts("companions"))
    links = {at: link for at in groups if (link := beside(items, at, -1)) in ("and", "with")}
    joined = [at for at in links if groups[at].who in ("children", "companions")]
    added = {at: groups[at].count or 0 for at in links if _follows_total(items, at)}

    if everyone := counts("everyone"):
        # "Two of us and a baby" is three, but "four of us, with two children" is four.
        return everyone[-1] + sum(added.get(at, 0) for at in joined if links[at] == "and")
    if (people := counts("people")) and adults:
        if counts("children") and people[-1] not in (sum(adults), sum(adults) + children):
            raise UnclearError("contradictory")
        return max(people[-1], sum(adults) + children)
    if people:
        return people[0] + sum(added.values()) if added else people[-1]
    if any(group.count is None and (at in joined or not adults) for at, group in groups.items()):
        return None
    if adults:
        return sum(adults) + children + (1 + companions if _speaker_listed(items, groups, "adults") else 0)
    # "With my wife" counts the guest as one. After "we", nobody knows how many that is.
    brings = any(
        links[at] == "with" and (groups[at].who == "companions" or "self" in items) and "we" not in items[:at]
        for at in links
    )
    return 1 + companions + children if brings or _speaker_listed(items, groups) else None


def _follows_total(items: Sequence[Item], at: int) -> bool:
    """Whether "2 people and" or the like comes just before."""
    before = [item for item in items[max(at - 4, 0) : at] if item not in _JOINING + _DETERMINERS]
    return bool(before) and isinstance(before[-1], People) and before[-1].who in ("people", "everyone")


def _speaker_listed(items: Sequence[Item], groups: dict[int, People], who: Who | None = None) -> bool:
    """Whether the guest lists themselves beside a group: "me and my wife", "my wife and I"."""
    for at, group in groups.items():
        if group.who == "extra" or who not in (None, group.who):
            continue
        before = [item for item in items[max(at - 5, 0) : at] if item not in _DETERMINERS]
        if before[-1:] == ["self"]:  # In Chinese, "I" is also "my".
            before.pop()
        if len(before) > 1 and before[-1] in _JOINING and before[-2] in _SPEAKER:
            return True
        after = list(items[at + 1 : at + 3])
        listed = after[:1] == ["and"] or list(items[at + 1 : at + 4]) == ["comma", "me", "and"]
        if len(after) == 2 and listed and after[1] in _SPEAKER and group.who != "adults":
            return True
    return False
