"""Finds the facts that answer a guest's question, or finds that none does.

A fact must fit the question, and hold the kind of thing that was asked for, such as a price. The day, the
hour and the guest's diet then choose among those that qualify.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np

from guesthouse.answering.index import LONGEST, FactIndex, Scores
from guesthouse.answering.scoring import COVERED, Scorer, probability, question_and_remark, subjects_in
from guesthouse.answering.subjects import shipped_glossary, shipped_topics
from guesthouse.answering.suitability import Occasion, diets_in, is_day_part, wants, with_inferred_tags
from guesthouse.answering.vote import Complete, votes
from guesthouse.domain.house import Fact, Guide
from guesthouse.domain.text import in_language, one_line
from guesthouse.embedding.encoder import Encoder, Progress
from guesthouse.text.diet import Diet, read_diet, read_retracted
from guesthouse.text.terms import script, stems, terms
from guesthouse.text.words import fold, table

# In log-odds, like the index's scores.
_ROUTED = 0.5  # For being in the guide that the question was routed to.
_READABLE = 1.5  # For being written in the question's language.
_TIMELY = 2.5  # For each step of holding at the time asked about.
_TIE = 0.8  # An alternative starts this far behind the best,
_NEARLY = 1.6  # and a second fact may trail by this much.

_NAME = re.compile(r"[\w,] [A-Z][a-z]")
_NO_DIET = Diet()


@dataclass(frozen=True)
class Match:
    fact: Fact
    score: float
    """How likely it is to answer the question. From 0.5 to 1 for a fact that was found."""


class FactFinder:
    def __init__(
        self,
        encoder: Encoder,
        guides: Iterable[Guide],
        cache: Path,
        progress: Progress | None = None,
        *,
        house_name: str = "",
    ) -> None:
        written = [guide for guide in guides if guide.facts]
        self.facts = [fact for guide in written for fact in guide.facts]
        if not self.facts:
            return
        progress = lru_cache(progress) if progress else None  # Many batches, but the line is said once.
        topics = shipped_topics(encoder, cache)
        self._index = FactIndex(encoder, written, cache, shipped_glossary(), topics, house_name, progress)
        # The house's own breakfast or kitchen is no advice, to be withheld for a diet or an hour.
        self._advice = [topic not in ("breakfast", "kitchen") for topic in self._index.plain_topics()]
        self._tagged = [with_inferred_tags(f) if self._advice[n] else f for n, f in enumerate(self.facts)]
        self._scorer = Scorer(self._index, self.facts)
        eating = table("terms")["eating"]
        self._meals, self._courses = stems(eating["meals"]), stems(eating["courses"])
        self._general = self._meals | self._courses | stems(eating["kinds"])

    def read_ahead(self, question: str) -> None:
        """Does the slow part of `find`, which is then remembered. It is meant for another thread."""
        if self.facts:
            self._index.scores(self._normalised(question))

    def find(
        self,
        question: str,
        *,
        guide: str | None,
        now: datetime,
        diet: Diet = _NO_DIET,
        after: str | None = None,
        told: Collection[str] = (),
        complete: Complete | None = None,
    ) -> list[Match]:
        """The one or two facts that answer the question, best first, or none.

        `guide` is preferred but not required. `after` is the question that this one follows up, and `told`
        the ids of the facts that a follow-up must not repeat. `complete` asks a chat model to vote, and
        may replace the prompt's `system` with the shared prefix, which must hold `instructions(facts)`.
        """
        if not self.facts or not re.search(r"\w", question):
            return []
        said, retracted = read_diet(question), read_retracted(question).diets
        diet = Diet(diet.diets - retracted | said.diets, diet.allergies | said.allergies)
        asked = one_line(f"{after or ''} {question}")[-LONGEST:]
        question, after = self._normalised(question), self._normalised(after or "")
        if not after and not wants(question) and (overview := self._index.overview(question)) is not None:
            return [Match(self.facts[overview], 0.5)]
        scores, able = self._scorer.scores(question, after, told, {})
        if complete and (voted := votes(self.facts, asked, scores, complete)):
            scores, able = self._scorer.scores(question, after, told, voted)
        occasion = Occasion.read(question, now, after)
        allowed = [
            n
            for n, fact in enumerate(self._tagged)
            if not fact.contains & diet.avoided
            and not occasion.rules_out(fact)
            and not (after and fact.id in told)
        ]
        if scores.max() > 0:
            cover = self._index.cover(f"{after} {question}")
            if occasion.days or occasion.hours or self._tagged[scores.argmax()].days:
                scores = np.where(able, self._with_alternatives(scores, cover, occasion), -np.inf)
            chosen = self._best(question, scores, cover, guide, occasion, diet, allowed)
        else:
            # Stating a diet and speaking of food is a plain enough request, however it is worded.
            asking = question_and_remark(question)[0] or question
            general = terms(asking).keys() & self._meals and terms(asking).keys() <= self._general
            plain = (general or (said.diets and terms(question).keys() & self._meals)) and not wants(question)
            chosen = self._suited(diet, allowed) if plain else []
            if (
                plain
                and general
                and not chosen
                and re.search(table("terms")["eating"]["where"], fold(asking))
            ):
                chosen = self._somewhere_to_eat(asking, occasion, allowed)
        return [Match(self.facts[n], probability(max(scores[n], 0))) for n in chosen]

    def _normalised(self, question: str) -> str:
        """Less any diet that it denies: "I'm not vegetarian" asks for no vegetarian food."""
        for name in read_retracted(question).diets & table("diet")["diets"].keys():
            question = re.sub(table("diet")["diets"][name]["said"], "", question, flags=re.IGNORECASE)
        # The glossary knows the door code, and not every way to ask for the code for a door.
        question = re.sub(table("terms")["patterns"]["code_for"], r"\1 code", question, flags=re.IGNORECASE)
        return self._index.normalised(question)

    def _best(
        self,
        question: str,
        scores: Scores,
        cover: dict[str, Scores],
        guide: str | None,
        occasion: Occasion,
        diet: Diet,
        allowed: list[int],
    ) -> list[int]:
        timely = {int(n): occasion.favours(self._tagged[n]) for n in np.flatnonzero(scores > 0)}
        # A market that is shut loses to a rival that is open, but stands if it alone was asked about.
        liked = [_ROUTED * (f.guide == guide) + _READABLE * (script(question) in f.text) for f in self.facts]
        ranked = sorted(timely, key=lambda n: -scores[n] - _TIMELY * timely[n] - liked[n])
        best = ranked[0]
        by_name = any(held[best] == 1 for term, held in cover.items() if term not in self._general)
        a_meal = cover.keys() & self._meals and not cover.keys() & self._courses
        unsuited = best not in allowed and (a_meal or self._tagged[best].contains & diet.avoided)
        if unsuited and a_meal and not subjects_in(question)[1]:
            by_name = False  # "Dinner by the river" names no dish.
        if not by_name and (unsuited or (diet.diets and a_meal and self._advice[best])):
            return self._suited(diet, allowed) or self._other_advice(ranked, diet, allowed)
        if a_meal and not (by_name or diet.diets) and self._advice[best] and self._names_a_diet(best):
            return self._somewhere_to_eat(question, occasion, allowed) or [best]
        return [best] + [
            n
            for n in ranked[1:2]
            if scores[n] > scores[best] - _NEARLY
            and timely[n] >= max(timely[best], 0)
            and n in allowed
            and self._adds(n, best, cover)
        ]

    def _with_alternatives(self, scores: Scores, cover: dict[str, Scores], occasion: Occasion) -> Scores:
        """Facts that share an ask with the best stand beside it, unless the question singles it out."""
        best = int(scores.argmax())
        telling = [held for term, held in cover.items() if held[best] == 1 and not is_day_part(term)]
        # When it is shut at the hour asked about, so does anything else of its kind that keeps hours.
        shut = bool(telling and occasion.hours) and occasion.favours(self._tagged[best]) < -1
        alike = [
            (self._share_an_ask(best, n) or (shut and fact.hours is not None))
            and all(held[n] == 1 for held in telling)
            for n, fact in enumerate(self._tagged)
        ]
        return np.where(alike, np.maximum(scores, max(scores[best] - _TIE, scores[best] / 2)), scores)

    def _names_a_diet(self, fact: int) -> bool:
        return bool(diets_in(fold(in_language(self.facts[fact].text, "en"))))

    def _share_an_ask(self, one: int, other: int) -> bool:
        return not set(self._tagged[one].asks).isdisjoint(self._tagged[other].asks)

    def _adds(self, second: int, first: int, cover: dict[str, Scores]) -> bool:
        """Whether the runner-up answers the same ask, or speaks to a word that the best omits."""
        one, other = self._tagged[first], self._tagged[second]
        if one.guide != other.guide or other.guests_only:
            return False
        particular = [held for term, held in cover.items() if term not in self._general]
        if any(held[second] == 1 and held[first] < COVERED for held in particular):
            return True
        return self._share_an_ask(first, second) and all(held[second] >= held[first] for held in particular)

    def _suited(self, diet: Diet, allowed: list[int]) -> list[int]:
        """The first of the facts that are advice for the most of the guest's diets, if any is."""
        suited = [n for n in allowed if self._tagged[n].suits & diet.diets]
        return sorted(suited, key=lambda n: -len(self._tagged[n].suits & diet.diets))[:1]

    def _somewhere_to_eat(self, question: str, occasion: Occasion, allowed: list[int]) -> list[int]:
        """Any advice that names a place for a meal answers "where can we eat?", though no word is shared."""
        scores = self._index.scores(question)
        # The kosher kitchen is no answer to "where can we get dinner?", though it has the word.
        for_anybody = [n for n in allowed if self._advice[n] and not self._names_a_diet(n)]
        meals = [
            n
            for n in for_anybody
            if _NAME.search(text := in_language(self.facts[n].text, "en"))
            and terms(text).keys() & self._meals
        ]
        meals.sort(key=lambda n: -scores[n] - _TIMELY * occasion.favours(self._tagged[n]))
        return meals[:1] or self._best_of(for_anybody, table("terms")["eating"]["ask"])

    def _other_advice(self, ranked: list[int], diet: Diet, allowed: list[int]) -> list[int]:
        """With no dish to suggest, what the guide says about the allergy, or else where to eat."""
        eating = table("terms")["eating"]
        for food in sorted(diet.allergies & self._tagged[ranked[0]].contains):
            if advice := self._best_of(allowed, eating["allergy_ask"].format(food=food)):
                return advice
        return [n for n in ranked if n in allowed][:1] or self._best_of(allowed, eating["ask"])

    def _best_of(self, allowed: list[int], question: str) -> list[int]:
        scores = self._index.scores(question)
        return sorted((n for n in allowed if scores[n] > 0), key=lambda n: -scores[n])[:1]
