"""Finds the facts that answer a guest's question, or finds that none does.

A fact must fit the question, and hold the kind of thing that was asked for, such as a price. The day, the
hour and the guest's diet then choose among those that qualify.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.answering.index import LONGEST, PROPER_NAME, VERBATIM, FactIndex, Scores
from guesthouse.answering.subjects import shipped_glossary, shipped_topics
from guesthouse.answering.suitability import Occasion, is_day_part, offers, wants, with_inferred_tags
from guesthouse.domain.house import Fact, Guide
from guesthouse.domain.text import in_language, one_line
from guesthouse.embedding.encoder import Encoder, Progress
from guesthouse.llm.model import Completion, Prompt
from guesthouse.text.clauses import clauses, is_question
from guesthouse.text.diet import Diet, read_diet, read_retracted
from guesthouse.text.terms import script, stems, terms
from guesthouse.text.words import fold, table

Complete = Callable[[Prompt], Completion | None]  # None if the call fails.

# In log-odds, like the index's scores.
_ROUTED = 0.5  # For being in the guide that the question was routed to.
_READABLE = 1.5  # For being written in the question's language.
_TIMELY = 2.5  # For each step of holding at the time asked about.
_CONTEXT = 10.0  # For a follow-up's fact, times its cosine to the question before.
_TIE = 0.8  # An alternative starts this far behind the best,
_NEARLY = 1.6  # a second fact may trail by this much,
_RIVAL = 3.0  # and anything further behind is about something else.
_PLAIN = 2.2  # A question that is read without the remarks around it must score this much.

_COVERED = 0.5
_NAME = re.compile(r"[\w,] [A-Z][a-z]")
_NO_DIET = Diet()

# For the chat model's vote, which is asked for when the encoder is unsure.
_PREFIX_BYTES = 4500  # About 1,200 tokens.
_SHORTLIST = 3
_UNRELATED, _SURE = 0.02, 0.8
# A small model's choice is seldom wrong, but it often says "none" of a fact that fits.
_VOTE_FOR, _VOTE_AGAINST = 4.0, -0.4
_SECONDS, _TOKENS = 30, 36
# Naming the topic first makes the number far more often right.
_TASK = "Give its topic in English, and the number of the fact on that topic, or 0 if there is none."
_SCHEMA = {
    "type": "object",
    "properties": {"topic": {"type": "string", "maxLength": 24}, "fact": {"type": "integer"}},
    "required": ["topic", "fact"],
}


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
        self._offers = [offers(fact) for fact in self.facts]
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
        scores, able = self._scores(question, after, told, {})
        if complete and (votes := self._votes(asked, scores, complete)):
            scores, able = self._scores(question, after, told, votes)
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
            asking = _question_and_remark(question)[0] or question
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
        return [Match(self.facts[n], _probability(max(scores[n], 0))) for n in chosen]

    def _votes(self, asked: str, scores: Scores, complete: Complete) -> dict[str, float]:
        """Log-odds to add, by id. A vote cannot bring in a fact that is unrelated, or that is ruled out."""
        nearest = [self.facts[n] for n in np.argsort(-scores)[:_SHORTLIST] if scores[n] > -np.inf]
        if not _UNRELATED < _probability(scores.max()) < _SURE or not _shown(nearest[:1]):
            return {}
        prefix = instructions(self.facts)
        offered = _shown(self.facts if prefix else nearest)
        shortlist = "" if prefix else f"{_numbered(offered)}\n"
        task = f"{shortlist}A guest asks: {asked}\n{_TASK}"
        answer = complete(Prompt(prefix, task, _TOKENS, _SECONDS, _SCHEMA))
        number = re.search(r'"fact": *(\d{1,3})\s*}', answer.text) if answer else None
        if not number or int(number[1]) > len(offered):
            return {}
        return {f.id: _VOTE_FOR if n == int(number[1]) else _VOTE_AGAINST for n, f in enumerate(offered, 1)}

    def _normalised(self, question: str) -> str:
        """Less any diet that it denies: "I'm not vegetarian" asks for no vegetarian food."""
        for name in read_retracted(question).diets & table("diet")["diets"].keys():
            question = re.sub(table("diet")["diets"][name]["said"], "", question, flags=re.IGNORECASE)
        # The glossary knows the door code, and not every way to ask for the code for a door.
        question = re.sub(table("terms")["patterns"]["code_for"], r"\1 code", question, flags=re.IGNORECASE)
        return self._index.normalised(question)

    def _scores(
        self, question: str, after: str, told: Collection[str], votes: Mapping[str, float]
    ) -> tuple[Scores, NDArray[np.bool_]]:
        """Each fact's log-odds, and whether it is new and holds the kind of answer that is wanted."""
        wanted = wants(question) or (wants(after) if not points_back(question) else set())
        scores = self._follow_up(question, after, told) if after else self._among_remarks(question)
        scores = scores + [votes.get(fact.id, 0) for fact in self.facts]
        # "How much is it and how long does it take?" is served by either.
        able = np.array([not wanted or bool(wanted & offered) for offered in self._offers])
        if after:
            able &= [fact.id not in told for fact in self.facts]
        # With the best fact unable to answer, a far worse one is about something else.
        return np.where(able & (scores > scores.max() - _RIVAL), scores, -np.inf), able

    def _among_remarks(self, text: str) -> Scores:
        """A remark may say where the guest is going. If it does not, its words may drown the question."""
        question, remark = _question_and_remark(text)
        scores = self._alone(text)
        if remark and self._index.closeness(text).max() > VERBATIM:  # The owner's own ask.
            return scores
        if remark and not points_back(question):
            alone = self._index.scores(question)
            drowned = scores.max() <= 0 or alone[scores.argmax()] <= 0
            borne_out = min(alone.max(), scores[alone.argmax()]) > 0
            scores = alone if drowned and (borne_out or alone.max() > _PLAIN) else scores
        # "There" is the place that the remark names, whatever else the remark speaks of.
        if (places := PROPER_NAME.findall(remark)) and re.search(
            table("terms")["patterns"]["there"], question
        ):
            named = np.array([places[-1] in in_language(fact.text, "en") for fact in self.facts])
            scores = np.where(named, scores, -np.inf) if named.any() else scores
        return self._at_the_place(scores, question or text, remark)

    def _at_the_place(self, scores: Scores, question: str, context: str) -> Scores:
        """A fare depends on where the guest is going, so its fact must name the place, if they have."""
        patterns, (vehicles, others) = table("terms")["patterns"], _subjects(question)
        bare = wants(question) and not (terms(question) or points_back(question))
        leans = not others and (vehicles or bare or re.search(patterns["there"], fold(question)))
        # A remark that names the vehicle is about the ride. Any other may be about the place.
        ride = f"{context} {question}" if leans else question
        place = " ".join(re.findall(patterns["destination"], fold(ride))) if _subjects(ride)[0] else ""
        if leans and not terms(place) and not _subjects(context)[0]:
            place = context
        place = " ".join(_subjects(place)[1]) or place
        if not terms(place) or self._index.has_topic(question):
            return scores
        named = np.mean([held == 1 for held in self._index.cover(place).values()], axis=0)
        return np.where(named > _COVERED, scores, -np.inf)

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
        fits = np.min(own, axis=0) >= _COVERED if own else np.full(len(self.facts), not points_back(after))
        if points_back(question):
            # "Is it far?" stays with what the last answer was about, and does not move to another market.
            last = next((self.facts[n] for n in np.argsort(-before) if self.facts[n].id in told), None)
            for name in PROPER_NAME.findall(in_language(last.text, "en"))[:1] if last else ():
                fits &= [name in in_language(fact.text, "en") for fact in self.facts]
        together = index.scores(f"{after} {question}")
        if not own or points_back(question):
            scores = before if own else np.maximum(before, together)
            return np.where(fits & (before > -np.inf), scores, -np.inf)
        scores = np.where(fits, together, -np.inf)
        if scores.max() <= 0:
            alone, context = index.scores(question), index.closeness(after)
            scores = np.where(alone > 0, alone + _CONTEXT * np.maximum(context, 0), -np.inf)
        return self._at_the_place(scores, question, after if _subjects(question)[0] else "")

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
        if unsuited and a_meal and not _subjects(question)[1]:
            by_name = False  # "Dinner by the river" names no dish.
        if not by_name and (unsuited or (diet.diets and a_meal and self._advice[best])):
            return self._suited(diet, allowed) or self._other_advice(ranked, diet, allowed)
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

    def _share_an_ask(self, one: int, other: int) -> bool:
        return not set(self._tagged[one].asks).isdisjoint(self._tagged[other].asks)

    def _adds(self, second: int, first: int, cover: dict[str, Scores]) -> bool:
        """Whether the runner-up answers the same ask, or speaks to a word that the best omits."""
        one, other = self._tagged[first], self._tagged[second]
        if one.guide != other.guide or other.guests_only:
            return False
        particular = [held for term, held in cover.items() if term not in self._general]
        if any(held[second] == 1 and held[first] < _COVERED for held in particular):
            return True
        return self._share_an_ask(first, second) and all(held[second] >= held[first] for held in particular)

    def _suited(self, diet: Diet, allowed: list[int]) -> list[int]:
        """The first of the facts that are advice for the most of the guest's diets, if any is."""
        suited = [n for n in allowed if self._tagged[n].suits & diet.diets]
        return sorted(suited, key=lambda n: -len(self._tagged[n].suits & diet.diets))[:1]

    def _somewhere_to_eat(self, question: str, occasion: Occasion, allowed: list[int]) -> list[int]:
        """Any advice that names a place for a meal answers "where can we eat?", though no word is shared."""
        scores = self._index.scores(question)
        meals = [
            n
            for n in allowed
            if self._advice[n]
            and _NAME.search(text := in_language(self.facts[n].text, "en"))
            and terms(text).keys() & self._meals
        ]
        return sorted(meals, key=lambda n: -scores[n] - _TIMELY * occasion.favours(self._tagged[n]))[:1]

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


def instructions(facts: Sequence[Fact]) -> str:
    """For the shared prompt prefix: every fact, numbered, or nothing if they are too many."""
    listed = _numbered(_shown(facts))
    return f"Facts about the guesthouse:\n{listed}" if 0 < len(listed.encode()) <= _PREFIX_BYTES else ""


def _shown(facts: Sequence[Fact]) -> list[Fact]:
    """A fact for guests only is shown by its asks, if it has any, so that no draft can give it away."""
    return [fact for fact in facts if fact.asks or not fact.guests_only]


def _numbered(facts: Sequence[Fact]) -> str:
    texts = (f"(Answers: {f.asks[0]})" if f.guests_only else in_language(f.text, "en") for f in facts)
    return "\n".join(f"{n}. {one_line(text)}" for n, text in enumerate(texts, 1))


def _question_and_remark(text: str) -> tuple[str, str]:
    """The clauses that ask, and the others. Both are empty if none asks."""
    parts = [text[clause.start : clause.end] for clause in clauses(text)]
    question = "".join(filter(is_question, parts)).strip()
    return question, "".join(filterfalse(is_question, parts)) if question else ""


def _subjects(text: str) -> tuple[list[str], list[str]]:
    """The glossary's names in a text: those of vehicles and the like, and the others."""
    glossary, pattern = shipped_glossary(), table("terms")["patterns"]["needs_a_place"]
    names = glossary.names_in(text)
    vehicles = [name for name, n in names.items() if re.fullmatch(pattern, glossary.subjects[n][0][0])]
    return vehicles, [name for name in names if name not in vehicles]


def _probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def points_back(question: str) -> bool:
    return bool(re.search(table("terms")["patterns"]["pointing"], fold(question)))
