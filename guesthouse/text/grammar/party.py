"""How many people a message adds up to."""

from collections.abc import Sequence

from guesthouse.text.grammar.items import Item, People, UnclearError, Unresolved, beside

_SPEAKER = ("self", "me")
_JOINING = ("and", "with", "comma")


def count_party(items: Sequence[Item], known: int | None) -> int | None:
    """The size of the party, or None if the message does not settle it."""
    for item in items:
        if isinstance(item, Unresolved) and item.field == "guests":
            raise UnclearError(item.problem)
    groups = [(at, item) for at, item in enumerate(items) if isinstance(item, People)]
    size = _stated(items, groups) if groups else None
    extra = [group.count or 0 for _, group in groups if group.who == "extra"]
    if extra and size is None and known is not None:
        size = known + sum(extra)
    elif extra and size is not None and known is None:
        size += sum(extra)
    if size is not None and size < 1:
        raise UnclearError("impossible")
    return size


def _stated(items: Sequence[Item], groups: list[tuple[int, People]]) -> int | None:
    def counts(who: str) -> list[int]:
        return [group.count for _, group in groups if group.who == who and group.count is not None]

    adults, children, companions = counts("adults"), counts("children"), counts("companions")
    others = [at for at, group in groups if group.who in ("children", "companions")]
    joined = [at for at in others if beside(items, at, -1) in ("and", "with")]
    with_speaker = _with_speaker(items, groups)

    if everyone := counts("everyone"):
        # "Two of us and a baby" is three, but "four of us, with two children" is four.
        added = [at for at in joined if beside(items, at, -1) == "and" and _follows_total(items, at)]
        return everyone[-1] + sum(group.count or 0 for at, group in groups if at in added)
    if people := counts("people"):
        if adults:
            if people[-1] not in (sum(adults), sum(adults) + sum(children)) and children:
                raise UnclearError("contradictory")
            return max(people[-1], sum(adults) + sum(children))
        added = [
            at for at, _ in groups if beside(items, at, -1) in ("and", "with") and _follows_total(items, at)
        ]
        if added:
            return people[0] + sum(group.count or 0 for at, group in groups if at in added)
        return people[-1]
    if any(group.count is None and (at in joined or not adults) for at, group in groups):
        return None
    if adults:
        beside_adults = (
            sum(companions) + 1 if with_speaker and _speaker_listed(items, groups, "adults") else 0
        )
        return sum(adults) + sum(children) + beside_adults
    return 1 + sum(companions) + sum(children) if with_speaker else None


def _follows_total(items: Sequence[Item], at: int) -> bool:
    """Whether "2 people and" or the like comes just before."""
    before = [item for item in items[max(at - 4, 0) : at] if item not in ("and", "with", "my", "a", "comma")]
    return bool(before) and isinstance(before[-1], People) and before[-1].who in ("people", "everyone")


def _speaker_listed(items: Sequence[Item], groups: list[tuple[int, People]], who: str | None = None) -> bool:
    """Whether the guest lists themselves beside a group: "me and my wife", "my wife and I"."""
    for at, group in groups:
        if group.who == "extra" or who not in (None, group.who):
            continue
        before = [item for item in items[max(at - 5, 0) : at] if item not in ("my", "a")]
        if before[-1:] == ["self"]:  # In Chinese, "I" is also "my".
            before.pop()
        if len(before) > 1 and before[-1] in _JOINING and before[-2] in _SPEAKER:
            return True
        after = items[at + 1 : at + 3]
        if len(after) == 2 and after[0] == "and" and after[1] in _SPEAKER and group.who != "adults":
            return True
    return False


def _with_speaker(items: Sequence[Item], groups: list[tuple[int, People]]) -> bool:
    """ "With my wife" counts the guest as one. After "we", nobody knows how many that is."""
    brings = any(beside(items, at, -1) == "with" and group.who == "companions" for at, group in groups)
    brings_child = any(beside(items, at, -1) == "with" for at, _ in groups) and "self" in items
    return _speaker_listed(items, groups) or ((brings or brings_child) and "we" not in items)
