"""Cuts a message into the requests that it holds, and names the route of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from guesthouse.domain.guides import Guide
from guesthouse.embedding.arrays import Vectors
from guesthouse.embedding.encoder import Encoder, Progress
from guesthouse.embedding.grams import grams
from guesthouse.reading.classifier import Classifier
from guesthouse.reading.lessons import CONTEXT, ILLNESS, SHIPPED_GUIDES, lessons
from guesthouse.reading.seams import asks, seams
from guesthouse.text.clauses import Break, Clause, clauses, is_question, size, without_joiner
from guesthouse.text.languages import is_only_grammar
from guesthouse.text.words import any_of

# How sure the classifier must be that a clause is a request of its own, by how plainly it is set off.
_STANDS_ALONE = {Break.SENTENCE: 0.55, Break.PAUSE: 0.65, Break.GUESSED: 0.8}
# "The pool is lovely" has a guide's subject, but seldom wants its answer.
_REMARK_STANDS_ALONE = 0.9
# A false alarm costs a guest four phone numbers, so an emergency need not be the likeliest reading.
_ALARM = 0.22
_ALARM_IN_CLAUSE = 0.4
# A word or two says as little as a clause does, and is most often a name.
_TERSE = 2
# A brief message cannot drown an emergency. If it reads as calm, only a plain alarm in a clause counts.
_BRIEF, _CALM, _PLAIN_ALARM = 14, 0.03, 0.75
_SURE = 0.4
_ASKS_SOMETHING = 0.1
# These move money or give up a room. In doubt, the route's next likeliest intent is taken.
_WEIGHTY = {"refund.ask": 0.6, "booking.cancel": 0.5}
_CHANGES_OF_PLAN = ("booking.cancel", "booking.change", "refund.ask", "refund.policy", "refund.status")
_EXPLAINS = 0.45
_MOST_CLAUSES = 30
_MOST_PARTS = 6


@dataclass(frozen=True)
class Part:
    text: str
    route: str
    intent: str
    confidence: float
    runner_up: str | None
    sure: bool
    about_stay: bool
    """Whether the answer depends on the guest's own dates."""


@dataclass(frozen=True)
class _Request:
    """A run of clauses, from `first` to `last`, that asks for one thing."""

    first: int
    last: int
    part: Part


class Router:
    def __init__(
        self, encoder: Encoder, guides: Sequence[Guide], cache: Path, progress: Progress | None = None
    ) -> None:
        self._classifier = Classifier(encoder, lessons(guides), cache, progress)
        self._guides = {guide.name for guide in guides}
        self._taught = {
            frozenset(grams(ask)): guide.name for guide in guides for fact in guide.facts for ask in fact.asks
        }
        self._context = self._classifier.labels.index(CONTEXT)
        self._emergency = self._classifier.labels.index("emergency")
        self._illness = self._classifier.labels.index(ILLNESS)
        self._routes = [label.partition(".")[0] for label in self._classifier.labels]
        # The graph reads each message twice: for an emergency, then for its parts.
        self._remembered = lru_cache(maxsize=8)(self._read)

    def is_emergency(self, text: str) -> bool:
        return any(part.route == "emergency" for part in self.read(text))

    def read(self, text: str) -> list[Part]:
        """One part or more, in the order written."""
        return list(self._remembered(text.strip()))

    def _read(self, text: str) -> list[Part]:
        if not size(text):
            return [Part(text, "other", "offtopic", 1.0, None, sure=True, about_stay=False)]
        found = clauses(text)
        if len(found) <= _MOST_PARTS:
            found = [piece for clause in found for piece in self._unpicked(text, clause)]
        words = [without_joiner(text[clause.start : clause.end]) for clause in found]
        chosen = self._worth_reading(words) if len(found) > 1 else []
        readings = self._classifier.chances([text, *(words[at] for at in chosen)])
        whole, *rest = self._with_illness_weighed(readings)
        if size(text) <= _BRIEF and whole[self._emergency] < _CALM:
            rest = [self._calmed(row) for row in rest]
        requests = self._requests(found, words, dict(zip(chosen, rest, strict=True)))

        alarmed = whole[self._emergency] >= (_ALARM if size(text) > _TERSE else _ALARM_IN_CLAUSE)
        overall = self._part(text, whole, alarmed)
        if alarmed and not any(request.part.route == "emergency" for request in requests):
            return [overall]
        if len(requests) > 1:
            return [self._dated(part) for part in _sliced(text, found, requests)]
        if requests and _outweighs(requests[0].part, overall):
            overall = replace(requests[0].part, text=text)
        return [self._dated(overall)]

    def _unpicked(self, text: str, clause: Clause) -> list[Clause]:
        """The clause, or its two halves if each is plainly a request and their routes differ."""
        words = text[clause.start : clause.end]
        for at in seams(words, self._classifier, self._routes):
            halves = [without_joiner(words[:at]), without_joiner(words[at:])]
            first, second = parts = [
                self._part(half, row, alarmed=False)
                for half, row in zip(halves, self._classifier.chances(halves), strict=True)
            ]
            if first.route != second.route and all(map(self._is_plain_request, parts)):
                cut = clause.start + at
                return [replace(clause, end=cut), Clause(cut, clause.end, Break.PAUSE)]
        return [clause]

    def _is_plain_request(self, part: Part) -> bool:
        worded = part.route not in self._guides or asks(part.text)
        return worded and part.route != "other" and part.confidence >= _STANDS_ALONE[Break.GUESSED]

    def _with_illness_weighed(self, readings: Vectors) -> Vectors:
        """Illness is context beside a change of plan that it explains, and otherwise an emergency."""
        rows = readings.copy()
        unwell = readings[:, self._illness]
        plans = readings[:, [label in _CHANGES_OF_PLAN for label in self._classifier.labels]].sum(axis=1)
        explained = (plans >= _EXPLAINS * np.maximum(1 - unwell, 0.5)).any()
        rows[:, self._context if explained else self._emergency] += unwell
        rows[:, self._illness] = 0
        return rows

    def _calmed(self, chances: Vectors) -> Vectors:
        """A clause whose doubtful alarm the rest of a brief message has explained away."""
        calmed = chances.copy()
        if chances[self._emergency] < _PLAIN_ALARM:
            calmed[self._context] += chances[self._emergency]
            calmed[self._emergency] = 0
        return calmed

    def _worth_reading(self, words: Sequence[str]) -> list[int]:
        """Every clause, or of a very long message the two ends and whatever looks most like a request."""
        if len(words) <= _MOST_CLAUSES:
            return list(range(len(words)))
        share = _MOST_CLAUSES // 5
        hunches = self._classifier.hunches(words)
        alarming = np.argsort(-hunches[:, [self._emergency, self._illness]].max(axis=1))[: 2 * share]
        asking = np.argsort(hunches[:, self._context])[:share]
        return sorted({*range(share), *range(len(words) - share, len(words)), *alarming, *asking})

    def _requests(
        self, found: Sequence[Clause], words: Sequence[str], chances: dict[int, Vectors]
    ) -> list[_Request]:
        requests: list[_Request] = []
        for at, row in chances.items():
            closes = found[at + 1].opens if at + 1 < len(found) else Break.SENTENCE
            part = self._standing(words[at], row, min(found[at].opens, closes))
            if part and requests and self._continues(requests[-1].part, part, found[at].opens):
                best = max(requests[-1].part, part, key=lambda each: each.confidence)
                requests[-1] = _Request(requests[-1].first, at, best)
            elif part:
                requests.append(_Request(at, at, part))
        # A flood of requests is cut short, but never of its emergency.
        kept = sorted(requests, key=lambda request: request.part.route != "emergency")[:_MOST_PARTS]
        return sorted(kept, key=lambda request: request.first)

    def _standing(self, text: str, chances: Vectors, set_off: Break) -> Part | None:
        """The clause as a request of its own, or None if it only supports its neighbours."""
        if chances[self._emergency] >= _ALARM_IN_CLAUSE:
            return self._part(text, chances, alarmed=True)
        part = self._part(text, chances, alarmed=False)
        remark = part.route in self._guides and not is_question(text)
        stands = part.confidence >= (_REMARK_STANDS_ALONE if remark else _STANDS_ALONE[set_off])
        return part if stands and part.route != "other" and not is_only_grammar(text) else None

    def _continues(self, last: Part, part: Part, opens: Break) -> bool:
        # The end of "can I cancel and get a refund?" is part of the question, and no demand.
        if last.route == part.route == "refund" and opens is not Break.SENTENCE:
            return True
        if (last.route, last.intent) != (part.route, part.intent):
            return False
        return not (part.route in self._guides and is_question(last.text) and is_question(part.text))

    def _part(self, text: str, chances: Vectors, alarmed: bool) -> Part:
        """The likeliest route, given that the text is more than context."""
        routes: dict[str, dict[str, float]] = {}
        for label, chance in zip(self._classifier.labels, chances.tolist(), strict=True):
            if label not in (CONTEXT, ILLNESS):
                route, _, intent = (label, "", "") if label in self._guides else label.partition(".")
                intents = routes.setdefault(self._served_by(route), {})
                intents[intent] = intents.get(intent, 0) + chance
        total = 1 - float(chances[self._context]) + 1e-6
        shares = {route: sum(intents.values()) / total for route, intents in routes.items()}
        # Being the likeliest reading of "me and my wife", which asks nothing, is no cause for alarm.
        ranked = sorted(shares, key=lambda route: (route == "emergency", -shares[route]))
        taught = self._taught.get(frozenset(grams(text)))
        route = "emergency" if alarmed else ranked[0]
        # An owner's very words go to the owner's answer, unless the desk can act on them.
        if taught and route not in ("emergency", "booking", "refund"):
            route, shares[taught], total = taught, 1.0, 1.0
        runner_up = next(each for each in ranked if each != route)
        sure = alarmed or (shares[route] >= _SURE and total >= _ASKS_SOMETHING)
        confidence = round(min(shares[route] * total, 1.0), 3)
        intent = _intent(route, routes[route], context=1 - total)
        return Part(text, route, intent, confidence, runner_up, bool(sure), False)

    def _served_by(self, route: str) -> str:
        if route in SHIPPED_GUIDES and route not in self._guides:
            return "house" if "house" in self._guides else "staff"
        return route

    def _dated(self, part: Part) -> Part:
        vague = part.route != "emergency" and part.confidence < _SURE
        open_question = vague or part.route in self._guides or part.intent in ("offtopic", "lookup")
        cues = (any_of("clauses", key).search(part.text) for key in ("own_stay", "on_some_days"))
        return replace(part, about_stay=open_question and all(cues))


def _intent(route: str, intents: dict[str, float], context: float) -> str:
    best, *others = sorted(intents, key=lambda intent: -intents[intent])
    doubtful = intents[best] < _WEIGHTY.get(f"{route}.{best}", 0) * (sum(intents.values()) + context)
    return others[0] if doubtful else best


def _outweighs(clause: Part, whole: Part) -> bool:
    """Whether a message's one request says more than the message does with all its pleasantries."""
    if clause.route == "emergency":
        return True
    return (clause.route != whole.route or whole.confidence < _SURE) and clause.confidence > whole.confidence


def _sliced(text: str, found: Sequence[Clause], requests: Sequence[_Request]) -> list[Part]:
    """Shares out the whole text. Context goes with the request in its sentence, or else with the next."""
    cuts = [
        found[max(range(before.last + 1, after.first + 1), key=lambda at: found[at].opens)].start
        for before, after in pairwise(requests)
    ]
    return [
        replace(request.part, text=without_joiner(text[start:end]))
        for request, (start, end) in zip(requests, pairwise([0, *cuts, len(text)]), strict=True)
    ]
