"""How well each fact fits a question, given the remarks around it and the question before it."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from guesthouse.answering.index import PROPER_NAME, VERBATIM, FactIndex, Scores
from guesthouse.answering.subjects import shipped_glossary
from guesthouse.answering.suitability import offers, wants
from guesthouse.domain.house import Fact
from guesthouse.domain.text import in_language
from guesthouse.text.clauses import clauses, is_question
from guesthouse.text.terms import terms
from guesthouse.text.words import fold, table

# In log-odds, like the index's scores.
_CONTEXT = 10.0  # For a follow-up's fact, times its cosine to the question before.
_RIVAL = 3.0  # A fact this far behind the best is about something else.
_PLAIN = 2.2  # A question that is read without the remarks around it must score this much.

COVERED = 0.5


class Scorer:
    def __init__(self, index: FactIndex, facts: Sequence[Fact]) -> None:
        self._index, self._facts = index, facts
        self._offers = [offers(fact) for fact in facts]

    def scores(
        self, question: str, after: str, told: Collection[str], votes: Mapping[str, float]
    ) -> tuple[Scores, NDArray[np.bool_]]:
        """Each fact's log-odds, and whether it is new and holds the kind of answer that is wanted."""
        wanted = wants(question) or (wants(after) if not _points_back(question) else set())
        scores = self._follow_up(question, after, told) if after else self._among_remarks(question)
        scores = scores + [votes.get(fact.id, 0) for fact in self._facts]
        # "How much is it and how long does it take?" is served by either.
        able = np.array([not wanted or bool(wanted & offered) for offered in self._offers])
        if after:
            able &= [fact.id not in told for fact in self._facts]
        # With the best fact unable to answer, a far worse one is about something else.
        return np.where(able & (scores > scores.max() - _RIVAL), scores, -np.inf), able

    def _among_remarks(self, text: str) -> Scores:
        """A remark may say where the guest is going. If it does not, its words may drown the question."""
        question, remark = question_and_remark(text)
        scores = self._alone(text)
        if remark and self._index.closeness(text).max() > VERBATIM:  # The owner's own ask.
            return scores
        if remark and not _points_back(question):
            alone = self._index.scores(question)
            drowned = scores.max() <= 0 or alone[scores.argmax()] <= 0
            borne_out = min(alone.max(), scores[alone.argmax()]) > 0
            scores = alone if drowned and (borne_out or alone.max() > _PLAIN) else scores
        # "There" is the place that the remark names, whatever else the remark speaks of.
        if (places := PROPER_NAME.findall(remark)) and re.search(
            table("terms")["patterns"]["there"], question
        ):
            named = np.array([places[-1] in in_language(fact.text, "en") for fact in self._facts])
            scores = np.where(named, scores, -np.inf) if named.any() else scores
        return self._at_the_place(scores, question or text, remark)

    def _at_the_place(self, scores: Scores, question: str, context: str) -> Scores:
        """A fare depends on where the guest is going, so its fact must name the place, if they have."""
        patterns, (vehicles, others) = table("terms")["patterns"], subjects_in(question)
        bare = wants(question) and not (terms(question) or _points_back(question))
        leans = not others and (vehicles or bare or re.search(patterns["there"], fold(question)))
        # A remark that names the vehicle is about the ride. Any other may be about the place.
        ride = f"{context} {question}" if leans else question
        place = " ".join(re.findall(patterns["destination"], fold(ride))) if subjects_in(ride)[0] else ""
        if leans and not terms(place) and not subjects_in(context)[0]:
            place = context
        place = " ".join(subjects_in(place)[1]) or place
        if not terms(place) or self._index.has_topic(question):
            return scores
        named = np.mean([held == 1 for held in self._index.cover(place).values()], axis=0)
        return np.where(named > COVERED, scores, -np.inf)

    def _alone(self, question: str) -> Scores:
        """Words like "tonight" say when, not what, so a question that finds nothing is tried without them."""
        scores = self._index.scores(question)
        if scores.max() > 0:
            return scores
        undated = re.sub(table("terms")["patterns"]["this_day"], "", question, flags=re.IGNORECASE)
        return self._index.scores(undated) if undated != question and terms(undated) else scores

    def _follow_up(self, question: str, after: str, told: Collection[str]) -> Scores:
        index = self._index
        own, before = list(index.cover(question).values()), self._among_remarks(after)
        # With no subject here, and none in an "is it open?" before, there is nothing to go by.
        fits = np.min(own, axis=0) >= COVERED if own else np.full(len(self._facts), not _points_back(after))
        if _points_back(question):
            # "Is it far?" stays with what the last answer was about, and does not move to another market.
            last = next((self._facts[n] for n in np.argsort(-before) if self._facts[n].id in told), None)
            for name in PROPER_NAME.findall(in_language(last.text, "en"))[:1] if last else ():
                fits &= [name in in_language(fact.text, "en") for fact in self._facts]
        together = index.scores(f"{after} {question}")
        if not own or _points_back(question):
            scores = before if own else np.maximum(before, together)
            return np.where(fits & (before > -np.inf), scores, -np.inf)
        scores = np.where(fits, together, -np.inf)
        if scores.max() <= 0:
            alone, context = index.scores(question), index.closeness(after)
            scores = np.where(alone > 0, alone + _CONTEXT * np.maximum(context, 0), -np.inf)
        return self._at_the_place(scores, question, after if subjects_in(question)[0] else "")


def question_and_remark(text: str) -> tuple[str, str]:
    """The clauses that ask, and the others. Both are empty if none asks."""
    parts = [text[clause.start : clause.end] for clause in clauses(text)]
    question = "".join(filter(is_question, parts)).strip()
    return question, "".join(filterfalse(is_question, parts)) if question else ""


def subjects_in(text: str) -> tuple[list[str], list[str]]:
    """The glossary's names in a text: those of vehicles and the like, and the others."""
    glossary, pattern = shipped_glossary(), table("terms")["patterns"]["needs_a_place"]
    names = glossary.names_in(text)
    vehicles = [name for name, n in names.items() if re.fullmatch(pattern, glossary.subjects[n][0][0])]
    return vehicles, [name for name in names if name not in vehicles]


def _points_back(question: str) -> bool:
    return bool(re.search(table("terms")["patterns"]["pointing"], fold(question)))


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
