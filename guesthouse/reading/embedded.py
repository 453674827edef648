"""The embedded reader: cuts a message into its requests and labels each, with no chat model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from guesthouse.embedding.arrays import Vectors
from guesthouse.reading.classifier import Classifier
from guesthouse.reading.priors import priors
from guesthouse.reading.rooms import speaks_of_rooms, with_plain_room_words
from guesthouse.reading.situation import Reading, Situation, family
from guesthouse.text.clauses import Break, Clause, clauses, is_question, is_tag_question, size, without_joiner
from guesthouse.text.grammar.tokens import tokenize
from guesthouse.text.languages import detect_language, is_only_grammar
from guesthouse.text.words import any_of

PLAIN = 0.7
_PLAIN_REFUND = 0.9
_AGAINST_A_REFUND, _REFUSES = 0.35, 0.85

# How sure the classifier must be that a clause is a request of its own, by how plainly it is set off.
_STANDS_ALONE = {Break.SENTENCE: 0.55, Break.PAUSE: 0.65, Break.GUESSED: 0.8}
_SURE, _TRACE, _SPELT_LIKE_IT = 0.9, 0.03, 0.4
_ANSWERS = ("yes", "no", "withdraw")
# These ask for nothing, and go with the request beside them.
_SUPPORTING = ("context", "chat", "diet", "ok")
# Beside one of these requests, each only fills it in: "Can you fetch us? We land at six. How much?"
_FILLS_IN = {
    "details": ("book",),
    "arrival": ("service.pickup",),
    "ask.follow_up": ("ask", "task", "service", "paid"),
}
_MOST_CLAUSES, _MOST_PARTS = 30, 6
_A_TIME = 4.5  # Words.

# Danger is the mean of two log-odds: the whole message's, and that of its worst clause or clause's end.
# Both bars were set on labelled messages. Short of an alarm, a worry is put before staff.
_ALARM, _ALARM_IN_DOUBT, _WORRY = -2.0, -0.3, -3.8
_AROUND = 60  # Characters on each side of the worst clause, which stand for the whole of a long message.
_TERSE, _TAILS = 2, (5, 7)
_CHANGES_OF_PLAN = ("cancel", "change", "refund")
_EXPLAINS = 0.45
_ASKS = re.compile("[?？]$")
_WORD_START = re.compile(r"(?<=\s)\w|[\u0e01-\u0e2e\u3400-\u9fff]")
_SIGNS = re.compile("[🆘🚑🚒]")


@dataclass(frozen=True)
class _Request:
    """A run of clauses, from `first` to `last`, that asks for one thing."""

    first: int
    last: int
    label: str
    probabilities: Vectors


class EmbeddedReader:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._labels = classifier.labels
        # A nod and a yes both agree, so a doubt between them is no doubt either.
        families = np.array(["yes" if label == "ok" else family(label) for label in self._labels])
        self._same_family = (families[:, None] == families).astype(np.float32)
        # The graph reads each message twice: for an emergency, then for its requests.
        self._danger = lru_cache(maxsize=8)(self._find_danger)

    def read(self, text: str, situation: Situation) -> list[Reading]:
        """One reading or more, in the order written. Between them they hold the whole text."""
        found = clauses(text)
        words = _words_of(text, found)
        chosen = self._worth_reading(words) if len(found) > 1 else []
        whole, *rest = self._in_context([text, *(words[at] for at in chosen)], situation)
        requests = self._requests(found, words, dict(zip(chosen, rest, strict=True)), whole, situation)
        against = max(map(self._against_a_refund, (whole, *rest)))
        if len(requests) < 2:
            # A message's one request says more than the message does with all its pleasantries.
            both = np.mean([whole, *(request.probabilities for request in requests)], axis=0)
            if requests and self._share(whole, *_SUPPORTING) - self._share(whole, "chat.offtopic") > 0.5:
                both = requests[0].probabilities
            elif requests and requests[0].label == "details" and family(self._best(whole)[0]) == "book":
                both = whole
            return [self._reading(text, both, against, alone=True)]
        # What supports a request goes with the one in its sentence, or else with the next.
        cuts = [
            found[max(range(before.last + 1, after.first + 1), key=lambda at: found[at].opens)].start
            for before, after in pairwise(requests)
        ]
        return [
            self._reading(without_joiner(text[start:end]), request.probabilities, against)
            for request, (start, end) in zip(requests, pairwise([0, *cuts, len(text)]), strict=True)
        ]

    def alarming_words(self, text: str) -> str | None:
        """The words that tell of an emergency, if any do."""
        return self._danger(text)[0]

    def worrying_words(self, text: str) -> str | None:
        """Words that may tell of one, whether or not the rest of the message bears them out."""
        return self._danger(text)[1]

    def _find_danger(self, text: str) -> tuple[str | None, str | None]:
        if sign := _SIGNS.search(text):
            return sign[0], sign[0]
        found = clauses(text)
        words = _words_of(text, found)
        chosen = list(range(len(found)))
        if len(found) > _MOST_CLAUSES:
            rough = [self._share(row, "emergency") for row in self._classifier.by_spelling(words)]
            chosen = sorted({*np.argsort(rough)[-_MOST_CLAUSES // 2 :], *chosen[-2:]})
        places = {piece: at for at in chosen for piece in (words[at], *_tails(words[at]))}
        pieces = [text, *places]
        # Illness is no emergency beside a change of plan that it explains.
        plans = (self._share(row, *_CHANGES_OF_PLAN) for row in self._classifier.probabilities(pieces))
        alarming = ("emergency",) if max(plans) >= _EXPLAINS else ("emergency", "emergency.illness")
        whole, *rest = self._classifier.log_odds(pieces, alarming)
        worst, piece = max(zip(rest, places, strict=True))
        clause = found[places[piece]]
        around = text[max(clause.start - _AROUND, 0) : clause.end + _AROUND]
        if around != text and worst > 0:
            whole = max(whole, self._classifier.log_odds([around], alarming)[0])
        danger = (whole + worst) / 2
        telling = words[places[piece]] if worst > 0 else text
        # A word or two is most often a name, and the examples cover other languages thinly.
        least = _ALARM_IN_DOUBT if size(text) <= _TERSE or detect_language(text) == "other" else _ALARM
        return telling if danger >= least else None, telling if danger >= _WORRY else None

    def _in_context(self, texts: Sequence[str], situation: Situation) -> list[Vectors]:
        """Each text's probabilities, given the conversation, the date grammar and the guides."""
        rows, alarming = [], [family(label) == "emergency" for label in self._labels]
        plain = [with_plain_room_words(text, situation.house.rooms) for text in texts]
        for text, row in zip(texts, self._classifier.probabilities(plain), strict=True):
            if not situation.emergency:  # That has been settled already, with more care.
                row[self._labels.index("context")] += row[alarming].sum() / 3
                row[alarming] = 0
            asks = self._share(row, "ask")
            in_doubt = (
                is_question(text) and asks < _SURE and asks + self._share(row, "book.price") > _TRACE / 10
            )
            odds = priors(self._labels, text, situation, in_doubt=in_doubt)
            weighted = row * np.exp(odds, dtype=np.float32)
            rows.append(weighted / weighted.sum())
        return rows

    def _worth_reading(self, words: Sequence[str]) -> list[int]:
        """Every clause, or of a very long message the two ends and whatever looks most like a request."""
        if len(words) <= _MOST_CLAUSES:
            return list(range(len(words)))
        third = _MOST_CLAUSES // 3
        idle = [self._share(row, *_SUPPORTING) for row in self._classifier.by_spelling(words)]
        return sorted({*range(third), *range(len(words) - third, len(words)), *np.argsort(idle)[:third]})

    def _requests(
        self,
        found: Sequence[Clause],
        words: Sequence[str],
        rows: dict[int, Vectors],
        whole: Vectors,
        situation: Situation,
    ) -> list[_Request]:
        expected, rooms = situation.has_stay or situation.errand is not None, situation.house.rooms
        requests: list[_Request] = []
        for at, row in rows.items():
            closes = found[at + 1].opens if at + 1 < len(found) else Break.SENTENCE
            last = requests[-1] if requests else None
            # In "a room for two, but we have a dog, is that ok?", the question is about the dog.
            of_a_remark = last and last.last < at - 1 and is_tag_question(words[at])
            if not (of_a_remark or self._stands_alone(words[at], row, min(found[at].opens, closes), whole)):
                continue
            label, confidence = self._best(row)
            # From a stranger, "we land on Friday" only sets the scene.
            if label == "arrival" and not expected:
                continue
            if last and last.last == at - 1 and _only_rounds_off(last.label, label, words[at]):
                requests[-1] = replace(last, last=at)
                continue
            # "Can I rent a scooter? How much a day?" asks no room's price.
            if (
                last
                and label == "book.price"
                and family(last.label) in ("ask", "task")
                and not speaks_of_rooms(words[at], rooms)
            ):
                label = "ask.follow_up"
            if last and _one_request(last.label, label, words[last.last], words[at], found[at].opens):
                surer = self._best(last.probabilities)[1] > confidence and not _fills_in(last.label, label)
                if surer or _fills_in(label, last.label):
                    label, row = last.label, last.probabilities
                requests[-1] = _Request(last.first, at, label, row)
            else:
                requests.append(_Request(at, at, label, row))
        return requests[:_MOST_PARTS]

    def _stands_alone(self, text: str, row: Vectors, set_off: Break, whole: Vectors) -> bool:
        label, confidence = self._best(row)
        kind, bare = family(label), is_only_grammar(text)
        follows = label == "ask.follow_up" or (bare and self._share(row, "ask.follow_up") >= _TRACE)
        if kind in ("ask", "task", "diet") and not follows and _ASKS.search(text) and size(text) > 3:
            return True
        if kind in _SUPPORTING or (bare and kind not in _ANSWERS):
            return False
        # "The pool is lovely" has a guide's subject, but seldom wants its answer.
        remark = kind == "ask" and not is_question(text)
        least = _SURE if remark else max(_STANDS_ALONE[set_off], PLAIN if kind == "withdraw" else 0)
        if set_off is Break.SENTENCE:
            # A question in a sentence of its own is owed an answer, however it is read.
            return (is_question(text) and size(text) > _TERSE) or confidence >= least
        if follows or confidence < least:
            return False
        # The encoder finds a meaning in any scrap of a sentence, so something else must bear it out.
        # A sure complaint needs no more, as a spare ticket costs less than a lost one.
        spelt = 1 if kind == "complaint" else self._share(self._classifier.by_spelling([text])[0], kind)
        return self._share(whole, kind) >= _TRACE or (confidence >= _SURE and spelt >= _SPELT_LIKE_IT)

    def _against_a_refund(self, row: Vectors) -> float:
        """A scrap such as "never started" sounds a little like a no, so only a sure one counts."""
        refusal = self._share(row, "withdraw", "no")
        return max(
            self._share(row, "withdraw.refund", "refund.mention"), refusal if refusal >= _REFUSES else 0
        )

    def _reading(self, text: str, row: Vectors, against_a_refund: float, *, alone: bool = False) -> Reading:
        label, confidence = self._best(row)
        plain = confidence >= PLAIN
        if family(label) == "service" and not alone:
            # It puts a charge before staff, and beside a question "we'll come by pickup" only sets the scene.
            plain = plain and is_question(text)
        if label == "refund.ask":
            plain = self._share(row, label) >= _PLAIN_REFUND and against_a_refund < _AGAINST_A_REFUND
        return Reading(text, label, round(confidence, 2), plain)

    def _best(self, row: Vectors) -> tuple[str, float]:
        """The likeliest label of the likeliest family, with that family's probability."""
        shares = self._same_family @ row
        best = int(np.argmax(row * self._same_family[shares.argmax()]))
        return self._labels[best], min(float(shares[best]), 1.0)

    def _share(self, row: Vectors, *names: str) -> float:
        """The probability of these labels or families."""
        return float(row[[label in names or family(label) in names for label in self._labels]].sum())


def _words_of(text: str, found: Sequence[Clause]) -> list[str]:
    return [without_joiner(text[clause.start : clause.end]) for clause in found]


def _only_rounds_off(request: str, label: str, text: str) -> bool:
    """As "is that possible?" does, "how much?" after a room, and "around two" after a late check-out."""
    if label == "arrival" and family(request) in ("service", "task"):
        return size(text) <= _A_TIME and "arrive" not in tokenize(text)
    asks_the_price = label == "ask.follow_up" and any_of("services", "price").search(text)
    return is_tag_question(text) or bool(asks_the_price and family(request) in ("book", "change"))


def _fills_in(label: str, request: str) -> bool:
    return not {request, family(request)}.isdisjoint(_FILLS_IN.get(label, ()))


def _one_request(before: str, label: str, said: str, text: str, opens: Break) -> bool:
    if _fills_in(label, before) or (before == "arrival" and _fills_in(before, label)):
        return True
    # "Call a taxi to fetch us" is one errand.
    if {before, label} == {"task.transport", "service.pickup"}:
        return opens is not Break.SENTENCE
    if family(before) != family(label):
        return False
    # "Drop the pickup, keep the room" names two things.
    if "withdraw.cancel" in (before, label) and before != label and "withdraw" not in (before, label):
        return False
    if family(label) == "ask":
        return not (is_question(said) and is_question(text))
    # The end of "can I cancel and get a refund?" is part of the question, and no demand.
    return before == label or family(label) in ("book", "yes", "lookup") or opens is not Break.SENTENCE


def _tails(text: str) -> list[str]:
    """The last few words, where a run-on sentence comes to its point."""
    tails = [text[found.start() :] for found in _WORD_START.finditer(text, max(len(text) - 120, 0))]
    lengths = [length for length in _TAILS if size(text) > length + 1]
    return [next((tail for tail in tails if size(tail) <= length), text) for length in lengths]
