"""Cuts a message into the requests that it holds, and names the route of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from guesthouse.domain.guides import Guide
from guesthouse.language.arrays import Vectors
from guesthouse.language.classifier import Classifier
from guesthouse.language.clauses import Break, Clause, clauses, is_question, size, without_joiner
from guesthouse.language.detect import is_only_grammar
from guesthouse.language.encoder import Encoder
from guesthouse.language.grams import grams
from guesthouse.language.lessons import CONTEXT, SHIPPED_GUIDES, lessons
from guesthouse.language.phrases import phrases

# How sure the classifier must be that a clause is a request of its own, by how plainly it is set off.
_STANDS_ALONE = {Break.SENTENCE: 0.55, Break.PAUSE: 0.65, Break.GUESSED: 0.8}
# "The pool is lovely" has a guide's subject, but seldom wants its answer.
_REMARK_STANDS_ALONE = 0.9
# A false alarm costs a guest four phone numbers, so an emergency need not be the likeliest reading.
_ALARM = 0.3
_ALARM_IN_CLAUSE = 0.45
_SURE = 0.4
_ASKS_SOMETHING = 0.1
# These move money or give up a room. In doubt, the route's next likeliest intent is taken.
_WEIGHTY = {"refund.ask": 0.6, "booking.cancel": 0.5}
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
    def __init__(self, encoder: Encoder, guides: Sequence[Guide], cache: Path) -> None:
        self._classifier = Classifier(encoder, lessons(guides), cache)
        self._guides = {guide.name for guide in guides}
        self._taught = {
            frozenset(grams(ask)): guide.name for guide in guides for fact in guide.facts for ask in fact.asks
        }
        self._context = self._classifier.labels.index(CONTEXT)
        self._emergency = self._classifier.labels.index("emergency")

    def is_emergency(self, text: str) -> bool:
        return any(part.route == "emergency" for part in self.read(text))

    def read(self, text: str) -> list[Part]:
        """One part or more, in the order written."""
        text = text.strip()
        if not size(text):
            return [Part(text, "other", "offtopic", 1.0, None, sure=True, about_stay=False)]
        found = clauses(text)
        words = [without_joiner(text[clause.start : clause.end]) for clause in found]
        chosen = self._worth_reading(words) if len(found) > 1 else []
        whole, *rest = self._classifier.chances([text, *(words[at] for at in chosen)])
        requests = self._requests(found, words, dict(zip(chosen, rest, strict=True)))

        alarmed = whole[self._emergency] >= _ALARM
        overall = self._part(text, whole, alarmed)
        if alarmed and not any(request.part.route == "emergency" for request in requests):
            return [overall]
        if len(requests) > 1:
            return [self._dated(part) for part in _sliced(text, found, requests)]
        if requests and _outweighs(requests[0].part, overall):
            overall = replace(requests[0].part, text=text)
        return [self._dated(overall)]

    def _worth_reading(self, words: Sequence[str]) -> list[int]:
        """Every clause, or of a very long message the two ends and whatever looks most like a request."""
        if len(words) <= _MOST_CLAUSES:
            return list(range(len(words)))
        share = _MOST_CLAUSES // 5
        alarming = np.argsort(-self._classifier.hunches(words, "emergency"))[: 2 * share]
        asking = np.argsort(self._classifier.hunches(words, CONTEXT))[:share]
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
        asks = part.confidence >= (_REMARK_STANDS_ALONE if remark else _STANDS_ALONE[set_off])
        return part if asks and part.route != "other" and not is_only_grammar(text) else None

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
            if label != CONTEXT:
                route, _, intent = (label, "", "") if label in self._guides else label.partition(".")
                intents = routes.setdefault(self._served_by(route), {})
                intents[intent] = intents.get(intent, 0) + chance
        total = 1 - float(chances[self._context]) + 1e-6
        shares = {route: sum(intents.values()) / total for route, intents in routes.items()}
        ranked = sorted(shares, key=lambda route: -shares[route])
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
        asks = part.route in self._guides or part.intent in ("offtopic", "lookup")
        cues = (phrases("clauses", key).search(part.text) for key in ("own_stay", "on_some_days"))
        return replace(part, about_stay=asks and all(cues))


def _intent(route: str, intents: dict[str, float], context: float) -> str:
    best, *others = sorted(intents, key=lambda intent: -intents[intent])
    doubtful = intents[best] < _WEIGHTY.get(f"{route}.{best}", 0) * (sum(intents.values()) + context)
    return others[0] if doubtful else best


def _outweighs(clause: Part, whole: Part) -> bool:
    """Whether a message's one request says more than the message does with all its pleasantries."""
    if clause.route == "emergency":
        return True
    return clause.route != whole.route and clause.confidence > whole.confidence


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
