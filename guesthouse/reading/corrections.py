"""Reads a message as staff have corrected its like before. It is a nearest neighbour, so nothing is trained.

The surer the desk is of a reading of its own, the closer a correction must be to overrule it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from guesthouse.domain import acts
from guesthouse.domain.corrections import READINGS, Corrected, Correction
from guesthouse.domain.house import Fact
from guesthouse.embedding.arrays import Vectors
from guesthouse.embedding.grams import closed_up, grams
from guesthouse.reading.classifier import Classifier
from guesthouse.reading.embedded import PLAIN
from guesthouse.reading.interpret import LEANING
from guesthouse.reading.situation import Reading, Situation, family
from guesthouse.reading.validate import Read
from guesthouse.text.masking import HIDDEN_NAME, anonymised
from guesthouse.text.terms import terms
from guesthouse.text.words import fold

# Similarity is the cosine in meaning, plus this much of the cosine in how the informative words are spelt.
# The same words score 1.4.
_SPELLING = 0.4
# What a correction needs: for words that the desk cannot place, and that would go to staff anyway; where it
# is in doubt; where it plainly repeats the mistake; and where it plainly reads another thing.
_UNPLACED, _ALIKE, _SAME_MISTAKE, _OVERRULES = 0.36, 0.5, 0.6, 0.75
# A message that was cut into requests is joined again at the first. Above the second, the newest holds.
_JOINS, _SAME_WORDS = 1.0, 1.3
# Far short of an alarm. Such words would reach staff unread, and a correction must not answer them instead.
_HINT_OF_DANGER = 0.1
_NO_REQUEST = ("context", "chat.offtopic")
_REMEMBERED = 4096


class CorrectionReader:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._features = lru_cache(maxsize=_REMEMBERED)(self._find_features)

    def read(
        self,
        text: str,
        readings: Sequence[Reading],
        situation: Situation,
        learnt: Sequence[Correction],
        fact_for: Callable[[str], Fact | None],
    ) -> list[Reading]:
        """The text's readings, with any that is like a correction put right. `learnt` is oldest first."""
        facts = {fact.id for guide in situation.house.guides for fact in guide.facts}
        learnt = [each for each in learnt if each.fact is None or each.fact in facts]
        if not learnt or situation.emergency:
            return list(readings)
        nearest = [self._nearest(reading.text, learnt) for reading in readings]
        if len(readings) > 1 and not any(_is_protected(reading, situation) for reading in readings):
            correction, similarity = self._nearest(text, learnt)
            if similarity >= _JOINS and similarity > max(each for _, each in nearest):
                return [_as_learnt(text, correction, similarity)]
        return [
            _as_learnt(reading.text, *near)
            if self._overrules(reading, *near, situation, fact_for)
            else reading
            for reading, near in zip(readings, nearest, strict=True)
        ]

    def may_bear_on(self, correction: Correction, other: Correction) -> bool:
        """Whether one is close enough to be chosen for the other's message."""
        return (
            max(self._similarity(correction.text, each) for each in (other.text, other.message)) >= _UNPLACED
        )

    def _nearest(self, text: str, learnt: Sequence[Correction]) -> tuple[Correction, float]:
        scored = ((each, min(self._similarity(text, each.text), _SAME_WORDS)) for each in reversed(learnt))
        return max(scored, key=lambda each: each[1])

    def _overrules(
        self,
        reading: Reading,
        correction: Correction,
        similarity: float,
        situation: Situation,
        fact_for: Callable[[str], Fact | None],
    ) -> bool:
        if _is_protected(reading, situation) or similarity < _least(reading, correction):
            return False
        if similarity >= _SAME_WORDS or correction.reading == "emergency":
            return True
        if self._danger(reading.text) >= _HINT_OF_DANGER:
            return False
        if reading.family != "ask" and not correction.fact and similarity >= _ALIKE:
            return True
        # A fact that the guides give stands, unless the correction is closer than the owner's wordings.
        rival = fact_for(reading.text)
        wordings = (*rival.asks, *rival.text.values()) if rival and rival.id != correction.fact else ()
        return all(similarity > self._similarity(reading.text, each) for each in wordings)

    def _danger(self, text: str) -> float:
        alarming = [family(label) == "emergency" for label in self._classifier.labels]
        return float(self._classifier.probabilities([text])[0][alarming].sum())

    def _similarity(self, one: str, other: str) -> float:
        (meaning, spelling), (its_meaning, its_spelling) = self._features(one), self._features(other)
        spelt = len(spelling & its_spelling) / float(max(len(spelling) * len(its_spelling), 1) ** 0.5)
        meant = spelt**2 if meaning is None or its_meaning is None else float(meaning @ its_meaning)
        return meant + _SPELLING * spelt

    def _find_features(self, text: str) -> tuple[Vectors | None, set[str]]:
        plain = fold(closed_up(anonymised(text).replace(HIDDEN_NAME, ""))).strip("?.!, ")
        spelling = {gram for word in terms(plain).values() for gram in grams(word) if " " not in gram}
        return self._classifier.meaning(plain), spelling or grams(plain)


def _least(reading: Reading, correction: Correction) -> float:
    """How alike they must be. It goes by what a mistake would cost."""
    label = READINGS[correction.reading].label
    if correction.reading in ("thanks", "emergency", "lockout"):  # Nobody is told, or everybody is.
        return _OVERRULES
    if reading.label in _NO_REQUEST and not correction.fact:
        return _UNPLACED
    if reading.label in _NO_REQUEST or reading.confidence < PLAIN or reading.family == family(label) == "ask":
        return _ALIKE
    if reading.family == family(label):  # The classifier's own label is the finer one.
        return _SAME_WORDS
    return _SAME_MISTAKE if reading.family in ("ask", correction.mistaken_for) else _OVERRULES


def _is_protected(reading: Reading, situation: Situation) -> bool:
    """Nothing that was learnt makes words less urgent, or takes away the answer to an open question."""
    answers = situation.asked is not None and reading.label in LEANING
    return reading.plain and (answers or reading.label == "task.lockout")


def _as_learnt(text: str, correction: Correction, similarity: float) -> Reading:
    confidence = round(min(max(similarity, _SAME_MISTAKE), 1.0), 2)
    return Reading(
        text, READINGS[correction.reading].label, confidence, by="correction", fact=correction.fact
    )


def as_corrected(text: str, readings: Sequence[Reading], corrected: Corrected) -> list[Reading]:
    """The readings, with staff's own in place of those of the slice that they chose."""
    words = corrected["text"] or text
    own = Reading(words, READINGS[corrected["reading"]].label, 1.0, by="staff", fact=corrected["fact"])
    wrong = [each for each in readings if each.text in words or words in each.text] or readings
    if corrected["text"] is None:
        return [own]
    return [own if each is wrong[0] else each for each in readings if each is wrong[0] or each not in wrong]


def without_new_powers(read: Sequence[Read], uncorrected: Sequence[Read]) -> list[Read]:
    """A yes, a withdrawal or a refund that is not asked back stands only if it needs no correction."""
    own = [act for _, act in uncorrected]

    def allowed(act: acts.Act) -> acts.Act:
        if act in own:
            return act
        if isinstance(act, acts.Refund):
            return replace(act, doubt=act.doubt or "wording")
        if isinstance(act, acts.Task) and act.service:
            return acts.Task()  # It would put a charge before staff.
        return acts.Person("unread") if isinstance(act, acts.Yes | acts.Withdraw) else act

    return [(reading, allowed(act)) for reading, act in read]
