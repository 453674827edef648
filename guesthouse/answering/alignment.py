"""Lines a draft up with its facts, clause by clause. A draft may select, trim and join them, and no more.

Nothing here lists wrong things to say. What the facts lack is refused, unless it is one of the few words in
data/words/drafts.toml that claim nothing.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, groupby, pairwise

from guesthouse.embedding.encoder import Encoder
from guesthouse.text.figures import TIME, Figure, without_figures
from guesthouse.text.terms import is_unspaced, stem
from guesthouse.text.words import table

_SAME_THING = 0.88
_LONGEST_ITEM = 3
_SPANS = (TIME, "minutes", "hours")  # These have no rate: "every 20 minutes a bus leaves".
_FIRST_MARK = 0xE000
_MARK = "[\ue000-\uf8ff]"


@dataclass(frozen=True)
class Word:
    """A word that claims something, or a figure."""

    said: str
    key: str
    phrase: int
    """Shared by neighbours with no grammar between them."""
    bound: str | None
    """Whether it is a start or an end: "from", "to" or "by"."""
    figure: Figure | None = None
    rate: str | None = None
    done: bool = False
    """Said as a thing done: "booked" reports what "book" only advises."""

    @property
    def is_day(self) -> bool:
        return bool(pattern("weekday").match(self.key))

    def repeats(self, other: "Word") -> bool:
        if self.figure and other.figure:
            bounds = {self.bound, other.bound}
            bound = len(bounds) == 1 or bounds == {"to", "by"}
            bound |= other.figure.unit == TIME and bounds in ({None, "from"}, {None, "by"})
            return self.figure.is_among([other.figure]) and self.rate == other.rate and bound
        if self.is_day and (self.bound == "to") != (other.bound == "to"):
            return False
        only_advised = self.done and other.said[-1] not in "ds" and self.key not in listed("light")
        turned = {self.bound, other.bound} == {"from", "to"}
        return self.key == other.key != "" and not turned and not only_advised


@dataclass(eq=False)
class ParsedClause:
    fact: int
    sentence: str
    denies: bool
    words: list[Word]

    def has(self, word: Word) -> bool:
        return any(word.repeats(each) for each in self.words)

    def keeps(self, words: Iterable[Word]) -> bool:
        """Whether it repeats any of these words of a fact."""
        return any(mine.repeats(word) for word in words for mine in self.words)

    def phrases(self, beside: Sequence["ParsedClause"] = ()) -> list[list[Word]]:
        """Those that set it apart from the other clauses. The first is what it is about."""
        shared = {word.key for other in beside if other is not self for word in other.words}
        shared |= listed("qualifiers") | {"we"}
        own = (word for word in self.words if not word.figure and word.key not in shared)
        return [list(words) for _, words in groupby(own, key=lambda word: word.phrase)]


def read_clauses(text: str, fact: int = 0) -> list[ParsedClause]:
    text, figures = without_figures(text, _FIRST_MARK)
    for said, plain in table("drafts")["respelled"].items():
        text = re.sub(said, plain, text)
    clauses: list[ParsedClause] = []
    for sentence in pattern("sentence_end").split(text):
        for run in pattern("clause_end").split(sentence):
            before, fragment, cut = None, False, ["", "", *pattern("list_joint").split(run)]
            for previous, joint, piece in zip(cut[::2], cut[1::2], cut[2::2], strict=False):
                words = list(_words(piece, figures, 100 * text.find(piece)))
                clause = ParsedClause(fact, sentence, bool(pattern("negation").search(piece)), words)
                # An item of a list, a bare figure or a second verb says nothing without the clause beside it.
                item, continues = _is_item(piece), pattern("continues").match(piece)
                before = clauses[-1] if continues and clauses else before
                bare = continues or not clause.phrases() or (joint.isalpha() and _runs_on(previous, piece))
                if before and (item or fragment or (bare and not (before.denies or clause.denies))):
                    before.words += words
                    before.denies |= clause.denies
                    fragment &= item
                elif words or clause.denies:
                    clauses.append(before := clause)
                    fragment = item or not (clause.phrases() or clause.denies)
    return clauses


def _runs_on(left: str, right: str) -> bool:
    """Whether they are one list, as "bread and olives on the table" is. Two claims are built alike."""
    frames = (_tokens(re.sub(rf"{_MARK}|\w+days?\b", " 0 ", piece)) for piece in (left, right))
    shared = set.intersection(*map(set, frames)) - {"a", "an", "the"}
    return not shared and not _is_grammar(_tokens(right)[0])


def misalignments(draft: Sequence[ParsedClause], facts: Sequence[ParsedClause]) -> Iterator[str]:
    """Each way in which the draft's clauses are not the facts' own."""
    used: list[ParsedClause] = []
    for clause in draft:
        if stray := next((word for word in clause.words if not any(f.has(word) for f in facts)), None):
            # Shown a wrong word, a model says it again.
            what = f'"{stray.said}"' if stray.figure else "words"
            yield f"Use {what} only as the facts do."
            return
        sources = _sources(clause, facts, used)
        denied = sources[-1].denies if sources else False
        if denied != clause.denies or any(each.denies and each not in used for each in sources[:-1]):
            yield "The facts do not say no to that." if clause.denies else "The facts say no. Keep that."
        if not sources:
            continue
        *earlier, last = sources
        attached = _joins(clause, sources) if earlier else _follows(clause, last, used, facts)
        if not attached or _reorders(clause, last):
            yield "Keep each name and figure with what the facts say it of."
        used += sources
    if not used:
        yield "Answer with what the facts say."
    for clause in (fact for fact in facts if any(each.sentence == fact.sentence for each in used)):
        if clause.denies and clause not in used:
            yield "The facts say no. Keep that."
        hedges = [word for word in clause.words if word.key in listed("qualifiers")]
        for word in [*hedges, *(_limits(clause, draft) if clause in used else ())]:
            if not _kept(word, draft):
                yield f'Keep "{word.said}" from the facts.'


def _limits(clause: ParsedClause, draft: Sequence[ParsedClause]) -> Iterator[Word]:
    """The words that limit a figure which the draft takes from it: "฿500 deposit", "children under 6"."""
    kept = {word.phrase for word in clause.words if _kept(word, draft)}
    for one, other in (pair for pair in pairwise(clause.words) if pair[0].phrase == pair[1].phrase):
        if one.figure and _is_price(one.figure) and _kept(one, draft):
            yield other
        if other.figure and other.figure.unit != TIME and not one.figure:
            counts = other.figure.unit is None and other.phrase in kept
            yield from (one, other) if counts or _kept(other, draft) else ()


def in_words_of(facts: Sequence[ParsedClause], clauses: Sequence[ParsedClause], encoder: Encoder) -> None:
    """Reads "bike" as "bicycle" where the facts say that, and drops the light words that they lack."""
    held = {word.key: word.said for clause in facts for word in clause.words if not word.figure}

    def respelled(word: Word) -> Word:
        if word.key in held or word.figure or word.is_day or is_unspaced(word.key):
            return word
        alike = encoder.encode(list(held.values())) @ encoder.encode([word.said])[0]
        return replace(word, key=list(held)[alike.argmax()]) if alike.max() >= _SAME_THING else word

    for clause in clauses:
        clause.words = [word for word in clause.words if word.key not in listed("light") - held.keys()]
        if held and encoder.semantic:
            clause.words = list(map(respelled, clause.words))


def _is_price(figure: Figure) -> bool:
    return "before" in table("figures")["units"].get(figure.unit, ())


def _kept(word: Word, draft: Sequence[ParsedClause]) -> bool:
    return any(clause.keeps([word]) for clause in draft)


def _sources(
    clause: ParsedClause, facts: Sequence[ParsedClause], used: Sequence[ParsedClause]
) -> list[ParsedClause]:
    """The fewest of the facts' clauses that hold its words, in their order."""
    left = [word for word in clause.words if word.key not in listed("light")] or clause.words
    sources: list[ParsedClause] = []

    def fit(fact: ParsedClause) -> tuple[int, bool, bool, bool]:
        near = any(each.fact == fact.fact for each in sources or used[-1:])
        return sum(map(fact.has, left)), fact.denies == clause.denies, near, fact not in used

    while left:
        sources.append(max(facts, key=fit))
        left = [word for word in left if not sources[-1].has(word)]
    return sorted(sources, key=facts.index)


def _joins(clause: ParsedClause, sources: Sequence[ParsedClause]) -> bool:
    """One clause may borrow the subject of an earlier one. Otherwise each must be there from end to end."""
    parts = {source: phrases for source in sources if (phrases := source.phrases(sources))}
    implied = sources[0] if pattern("continues").match(clause.sentence) else None  # "It is a soup with ..."
    # The last clause's subject may run into its verb: "the garden café welcomes children".
    names = [own[0][:2] if s is sources[-1] else own[0] for s, own in parts.items() if s is not implied]
    if not all(map(clause.keeps, names)) or len({source.fact for source in sources}) > 1:
        return False
    subjects = {word.key for phrases in parts.values() for word in phrases[0]} | listed("light")
    if all(sources[-1].has(word) or word.key in subjects for word in clause.words):
        return True
    figures = ([word for word in source.words if word.figure] for source in sources)
    return all(map(clause.keeps, [*(phrases[-1] for phrases in parts.values()), *filter(None, figures)]))


def _reorders(clause: ParsedClause, source: ParsedClause) -> bool:
    """Whether two figures of one unit have changed places."""
    places = [
        (word.figure.unit, at)
        for word in clause.words
        if word.figure and (at := [n for n, each in enumerate(source.words) if word.repeats(each)])
    ]
    return any(unit == other and at[0] > later[-1] for (unit, at), (other, later) in combinations(places, 2))


def _follows(
    clause: ParsedClause, source: ParsedClause, used: Sequence[ParsedClause], facts: Sequence[ParsedClause]
) -> bool:
    """A clause that does not name its subject is taken to be about the one before."""
    if not used or (source in used and source.fact == used[-1].fact):
        return True
    if used[-1].fact != source.fact:
        first = next(f for f in facts if f.fact == source.fact and (f is source or f.phrases()))
        return any(map(clause.keeps, first.phrases(used[-1:])[:2]))
    subject, stands_apart = source.phrases(used[-1:]), source.sentence != used[-1].sentence or used[-1].denies
    if stands_apart and not any(word.figure for word in clause.words):
        return True
    return not subject or clause.keeps(subject[0])


def _words(piece: str, figures: Sequence[Sequence[Figure]], phrase: int) -> Iterator[Word]:
    bounds, bound = table("drafts")["bounds"], None
    for previous, token in pairwise(["", *_tokens(piece)]):
        if re.match(_MARK, token):
            ends = figures[ord(token) - _FIRST_MARK]
            rate = pattern("rate").match(piece.partition(token)[2]) if ends[0].unit not in _SPANS else None
            per = stem(rate[1]) if rate and not _is_grammar(rate[1]) else None
            is_range = len(ends) == 2 and ends[0].unit == ends[1].unit
            last = "to" if is_range or ends[-1].unit == TIME else None
            for figure, end in zip(ends, ("from" if is_range else bound, last), strict=False):
                yield Word(figure.said, "", phrase, end, figure, per)
        elif not _is_grammar(token):
            done = token.endswith("ed") and previous not in ("be", "if")
            yield Word(token, stem(token), phrase, bounds.get(token) or bound, done=done)
        else:
            phrase += 1
        bound = bound if pattern("filler").fullmatch(token) else bounds.get(token)


def _is_item(piece: str) -> bool:
    tokens = _tokens(pattern("article").sub("", piece))
    plain = len(tokens) <= _LONGEST_ITEM and not any(map(_is_grammar, tokens))
    return plain and not (pattern("negation").search(piece) or re.search(_MARK, piece))


def _tokens(text: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    spaced = re.sub(f"({_MARK})", r" \1 ", text.encode(errors="replace").decode())
    return [token for token in WordBreaker(spaced, "en") if re.match(rf"[^\W_]|{_MARK}", token)]


def _is_grammar(token: str) -> bool:
    plain = listed("grammar")
    # The breaker keeps some runs of plain words together: 我想, ได้ที่.
    cuts = range(1, len(token)) if is_unspaced(token) else ()
    return stem(token) in plain or any(token[:at] in plain and token[at:] in plain for at in cuts)


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(map(stem, table("drafts")[name].split()))


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(table("drafts")["patterns"][name])
