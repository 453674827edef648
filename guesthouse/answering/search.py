"""Finds the facts that answer a guest's question, or finds that none does.

A fact must fit the question, and hold the kind of thing that was asked for, such as a price. The day, the
hour and the guest's diet then choose among those that qualify.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from guesthouse.answering.glossary import shipped_glossary
from guesthouse.answering.index import FactIndex, Scores
from guesthouse.answering.occasion import Occasion, is_day_part, read_occasion
from guesthouse.domain.guides import Fact, Guide
from guesthouse.domain.text import in_language
from guesthouse.embedding.encoder import Encoder, Progress
from guesthouse.text.diet import Diet, read_diet
from guesthouse.text.terms import stems, terms
from guesthouse.text.words import fold, table

# In log-odds, like the index's scores.
_ROUTED = 0.5  # For being in the guide that the question was routed to.
_TIMELY = 2.5  # For each step of holding at the time asked about.
_CONTEXT = 10.0  # For a follow-up's fact, times its cosine to the question before.
_TIE = 0.8  # An alternative starts this far behind the best,
_NEARLY = 1.6  # a second fact may trail by this much,
_RIVAL = 3.0  # and anything further behind is about something else.

_COVERED = 0.5
_LONGEST = 600
_NO_DIET = Diet()


@dataclass(frozen=True)
class Match:
    fact: Fact
    score: float
    """From 0.5 to 1: how likely it is to answer the question."""


class FactFinder:
    def __init__(
        self, encoder: Encoder, guides: Iterable[Guide], cache: Path, progress: Progress | None = None
    ) -> None:
        written = [guide for guide in guides if guide.facts]
        self._index = FactIndex(encoder, written, cache, shipped_glossary(), progress) if written else None
        self._search = _Search(self._index) if self._index else None

    def read_ahead(self, question: str) -> None:
        """Does the slow part of `find`, which is then remembered. It is meant for another thread."""
        if self._index:
            self._index.scores(self._index.respelled(question[-_LONGEST:]))

    def find(
        self,
        question: str,
        *,
        guide: str | None,
        now: datetime,
        diet: Diet = _NO_DIET,
        after: str | None = None,
    ) -> list[Match]:
        """The one or two facts that answer the question, best first, or none.

        `guide` is preferred but not required. `after` is the question that this one follows up.
        """
        if not self._search or not re.search(r"\w", question):
            return []
        return self._search.find(question[-_LONGEST:], guide, now, diet, (after or "")[-_LONGEST:])


def wants(question: str) -> set[str]:
    """The kinds of answer that a question asks for: a price, a time, a length."""
    return {
        name for name, want in table("terms")["wants"].items() if re.search(want["asked"], fold(question))
    }


def offers(fact: Fact) -> set[str]:
    """The kinds of answer that a fact holds."""
    words = table("terms")
    if re.search(words["patterns"]["lacking"], fold(in_language(fact.text, "en"))):
        return set(words["wants"])
    text = fold(" ".join(fact.text.values()))
    held = {name for name, want in words["wants"].items() if re.search(want["held"], text)}
    return held.union(*(wants(ask) for ask in fact.asks))


class _Search:
    def __init__(self, index: FactIndex) -> None:
        self._index = index
        self._facts = index.facts
        self._offers = [offers(fact) for fact in index.facts]
        eating = table("terms")["eating"]
        self._meals, self._courses = stems(eating["meals"]), stems(eating["courses"])
        self._general = self._meals | self._courses | stems(eating["kinds"])

    def find(self, question: str, guide: str | None, now: datetime, diet: Diet, after: str) -> list[Match]:
        question, after = self._index.respelled(question), self._index.respelled(after)
        wanted = wants(question) or (wants(after) if not points_back(question) else set())
        if not wanted and not after and (overview := self._index.overview(question)) is not None:
            return [Match(self._facts[overview], 0.5)]
        # "How much is it and how long does it take?" is served by either.
        able = np.array([not wanted or bool(wanted & offered) for offered in self._offers])
        scores = self._follow_up(question, after) if after else self._alone(question)
        # With the best fact unable to answer, a far worse one is about something else.
        scores = np.where(able & (scores > scores.max() - _RIVAL), scores, -np.inf)
        said = read_diet(question)
        diet = Diet(diet.diets | said.diets, diet.allergies | said.allergies)
        if scores.max() <= 0:
            # Stating a diet and speaking of food is a plain enough request, however it is worded.
            suited = (
                self._suited(diet)
                if said.diets and not wanted and terms(question).keys() & self._meals
                else []
            )
            return [Match(self._facts[n], 0.5) for n in suited]
        cover = self._index.cover(f"{after} {question}")
        occasion = read_occasion(question, now, after)
        if occasion.days or occasion.hours or self._facts[scores.argmax()].days:
            scores = np.where(able, self._with_alternatives(scores, cover, occasion), -np.inf)

        def standing(n: int) -> float:
            # A market that is shut loses to a rival that is open, but stands if it alone was asked about.
            fact = self._facts[n]
            return float(scores[n]) + _TIMELY * occasion.favours(fact) + _ROUTED * (fact.guide == guide)

        ranked = sorted(map(int, np.flatnonzero(scores > 0)), key=standing, reverse=True)
        if self._needs_other_advice(ranked[0], cover, diet):
            chosen = self._advice(ranked, diet)
        else:
            chosen = ranked[:1] + [
                n
                for n in ranked[1:2]
                if scores[n] > scores[ranked[0]] - _NEARLY
                and occasion.favours(self._facts[n]) >= max(occasion.favours(self._facts[ranked[0]]), 0)
                and not self._facts[n].contains & diet.avoided
                and self._adds(n, ranked[0], cover)
            ]
        return [Match(self._facts[n], 1 / (1 + math.exp(-max(scores[n], 0)))) for n in chosen]

    def _alone(self, question: str) -> Scores:
        """Words like "tonight" say when, not what, so a question that finds nothing is tried without them."""
        scores = self._index.scores(question)
        if scores.max() > 0:
            return scores
        undated = re.sub(table("drafts")["patterns"]["this_day"], "", question, flags=re.IGNORECASE)
        return self._index.scores(undated) if undated != question and terms(undated) else scores

    def _follow_up(self, question: str, after: str) -> Scores:
        index = self._index
        own = list(index.cover(question).values())
        if not own:
            return np.maximum(index.scores(after), index.scores(f"{after} {question}"))
        holds_news = np.min(own, axis=0) >= _COVERED
        if points_back(question):
            # "Is it free?" stays with what the last question was about.
            return np.where(holds_news, index.scores(after), -np.inf)
        together = np.where(holds_news, index.scores(f"{after} {question}"), -np.inf)
        if together.max() > 0:
            return together
        alone, context = index.scores(question), index.closeness(after)
        return np.where(alone > 0, alone + _CONTEXT * np.maximum(context, 0), -np.inf)

    def _with_alternatives(self, scores: Scores, cover: dict[str, Scores], occasion: Occasion) -> Scores:
        """Facts that share an ask with the best stand beside it, unless the question singles it out."""
        best = int(scores.argmax())
        telling = [held for term, held in cover.items() if held[best] == 1 and not is_day_part(term)]
        # When it is shut at the hour asked about, so does anything else of its kind that keeps hours.
        shut = bool(telling and occasion.hours) and occasion.favours(self._facts[best]) < -1
        alike = [
            (self._share_an_ask(best, n) or (shut and fact.hours is not None))
            and all(held[n] == 1 for held in telling)
            for n, fact in enumerate(self._facts)
        ]
        return np.where(alike, np.maximum(scores, max(scores[best] - _TIE, scores[best] / 2)), scores)

    def _share_an_ask(self, one: int, other: int) -> bool:
        return not set(self._facts[one].asks).isdisjoint(self._facts[other].asks)

    def _adds(self, second: int, first: int, cover: dict[str, Scores]) -> bool:
        """Whether the runner-up answers the same ask, or speaks to a word that the best omits."""
        one, other = self._facts[first], self._facts[second]
        if one.guide != other.guide or other.guests_only:
            return False
        particular = [held for term, held in cover.items() if term not in self._general]
        if any(held[second] == 1 and held[first] < _COVERED for held in particular):
            return True
        return self._share_an_ask(first, second) and all(held[second] >= held[first] for held in particular)

    def _needs_other_advice(self, best: int, cover: dict[str, Scores], diet: Diet) -> bool:
        """Whether the question is a general one about eating, and the guest's diet has a bearing on it."""
        if any(held[best] == 1 for term, held in cover.items() if term not in self._general):
            return False  # It was asked about by name.
        if self._facts[best].contains & diet.avoided:
            return True
        return bool(diet.diets and cover.keys() & self._meals and not cover.keys() & self._courses)

    def _allowed(self, diet: Diet) -> list[int]:
        avoided = diet.avoided
        return [n for n, fact in enumerate(self._facts) if not fact.contains & avoided]

    def _suited(self, diet: Diet) -> list[int]:
        """The first of the facts that are advice for the most of the guest's diets, if any is."""
        suited = [n for n in self._allowed(diet) if self._facts[n].suits & diet.diets]
        return sorted(suited, key=lambda n: -len(self._facts[n].suits & diet.diets))[:1]

    def _advice(self, ranked: list[int], diet: Diet) -> list[int]:
        if suited := self._suited(diet):
            return suited
        allowed = self._allowed(diet)
        # With no dish to suggest, say what the guide says about the allergy, or else where to eat.
        eating = table("terms")["eating"]
        clashing = sorted(diet.allergies & self._facts[ranked[0]].contains)
        for food in clashing:
            if advice := self._best_of(allowed, eating["allergy_ask"].format(food=food)):
                return advice
        return [n for n in ranked if n in allowed][:1] or self._best_of(allowed, eating["ask"])

    def _best_of(self, allowed: list[int], question: str) -> list[int]:
        scores = self._index.scores(question)
        return sorted((n for n in allowed if scores[n] > 0), key=lambda n: -scores[n])[:1]


def points_back(question: str) -> bool:
    return bool(re.search(table("terms")["patterns"]["pointing"], fold(question)))
