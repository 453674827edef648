"""Scores each fact for how well it fits a question, from its meaning, its words and the subjects it names.

The nearest fact is not always an answer: "the bus to Mae Sot" lies close to "the bus to Pai". So several
features are weighed together, and a score above zero means that the fact is likelier to answer than not.
"""

import re
import threading
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.answering.subjects import Glossary, OwnNames, TopicClassifier, without_typos
from guesthouse.domain.house import Guide
from guesthouse.domain.text import LANGUAGES
from guesthouse.embedding import kernels
from guesthouse.embedding.arrays import Sparse, Vectors, dots
from guesthouse.embedding.encoder import Encoder, Progress, encode_cached
from guesthouse.text.clauses import clauses, sentences
from guesthouse.text.languages import detect_language
from guesthouse.text.terms import is_han, is_unspaced, script, terms
from guesthouse.text.words import fold, table

Scores = NDArray[np.float64]

# How much a fact says in the question's language: nothing, a line or two, or _AMPLE wordings and asks.
# Shared spelling means most where there is most to share, so each has its own weights. So has a language
# with no word table, in which only meaning can be compared.
DEPTHS = ("foreign", "thin", "ample", "unread")

# Facts are encoded and cached in runs of this many, so teaching one more costs only the last run.
_RUN = 12
# The cosines at which two words are unrelated, and at which they are the same thing.
_UNRELATED, _SYNONYMS = 0.65, 0.95
# A fact should stand out from this many rivals. A small house is padded with unrelated ones.
_RIVALS, _ORDINARY = 8, 0.1
LONGEST, _MOST_TERMS = 600, 16
PROPER_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_AMPLE = 3
_PLAIN_TOPIC = 0.4
_SAME_QUESTION, VERBATIM = 0.85, 0.99
_terms_of = lru_cache(maxsize=16384)(terms)  # Every wording is read again after `teach`.


class FactIndex:
    def __init__(
        self,
        encoder: Encoder,
        guides: Sequence[Guide],
        cache: Path,
        glossary: Glossary,
        topics: TopicClassifier,
        house_name: str = "",
        progress: Progress | None = None,
    ) -> None:
        """There must be at least one fact."""
        self.facts = [fact for guide in guides for fact in guide.facts]
        self._encoder, self._glossary, self._classifier = encoder, glossary, topics
        self._own_names = OwnNames(house_name, [" ".join(f.text.values()) for f in self.facts], glossary)
        plainly = self._own_names.removed_from
        wordings = [[plainly(text) for text in (*fact.text.values(), *fact.asks)] for fact in self.facts]
        self._weights = table("fact_weights")["meaning" if encoder.semantic else "words"]
        self._texts = [fold("\n".join(own)) for own in wordings]
        written = [Counter(map(script, own)) for own in wordings]
        self._depths = {
            language: np.array([min(count[language], 1) + (count[language] >= _AMPLE) for count in written])
            for language in LANGUAGES
        }

        rows = [text for own in wordings for text in own]
        said = {text: _terms_of(text) for text in rows}
        # With no asks to show what a fact is about, each of its sentences may have a topic of its own.
        parts = {
            fact.id: own if fact.asks else [part for text in own for part in {text, *sentences(text)}]
            for fact, own in zip(self.facts, wordings, strict=True)
        }
        self._vectors: dict[str, Vectors] = {}
        for guide in guides:
            for at in range(0, len(guide.facts), _RUN):
                run = {text for fact in guide.facts[at : at + _RUN] for text in parts[fact.id]}
                texts = sorted(run.union(*(said[text].values() for text in run if text in said)))
                self._vectors.update(zip(texts, encode_cached(encoder, texts, cache, progress), strict=True))

        texts = [text for each in parts.values() for text in each]
        firsts = np.cumsum([0, *map(len, parts.values())])[:-1]
        self._topics = np.maximum.reduceat(topics.memberships(texts, self._encode(texts)), firsts)

        # Each fact owns a run of sentence rows, and each distinct word has a column.
        self._sizes = np.array([len(own) for own in wordings])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._sentences = np.array([self._vectors[text] for text in rows])
        self._spelling = kernels.GramKernel.of(rows, cache)
        vocabulary = {term: word for found in said.values() for term, word in found.items()} or {"": rows[0]}
        self._columns = {term: column for column, term in enumerate(vocabulary)}
        self._words = np.array([self._vectors[word] for word in vocabulary.values()])
        uses = np.zeros((len(rows), len(vocabulary)), dtype=np.float32)
        for row, text in zip(uses, rows, strict=True):
            row[[self._columns[term] for term in said[text]]] = 1
        self._holds = np.maximum.reduceat(uses, self._starts)
        self._words_of_facts = Sparse(self._holds)
        shares = uses * _rarity(self._holds.sum(axis=0))
        self._shares = Sparse(shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9))

        english = " , ".join(name for subject in glossary.subjects for name in subject[0])
        self._known = terms(english) | vocabulary
        usual = [names[0] for each in glossary.subjects for names in each]
        self._fit_whitening(encode_cached(encoder, usual, cache, progress))
        self._note_subjects(guides, wordings)
        self._scoring, self._remembered = threading.Lock(), lru_cache(maxsize=16)(self._scores)

    def _fit_whitening(self, names: Vectors) -> None:
        """Plays down what differs between wordings of one thing, such as their language and their tone."""
        examples = np.vstack([self._sentences, names])
        sizes = [*self._sizes, *[len(LANGUAGES)] * len(self._glossary.subjects)]
        self._mean = examples.mean(axis=0)
        things = np.repeat(np.arange(len(sizes)), sizes)
        self._whitening = kernels.whitening(examples, things) if self._encoder.semantic else None
        self._whitened_sentences = self._whitened(self._sentences)
        self._centres = _unit(np.add.reduceat(self._whitened_sentences, self._starts))
        self._names, self._whitened_words = self._whitened(names), self._whitened(self._words)

    def _note_subjects(self, guides: Sequence[Guide], wordings: Sequence[list[str]]) -> None:
        counts = np.zeros((len(self.facts), len(self._glossary.subjects)))
        titles = {guide.name: ", ".join([guide.name, *guide.title.values()]) for guide in guides}
        for row, fact, own in zip(counts, self.facts, wordings, strict=True):
            # "Cover your knees" is about temples, if its guide is.
            for text in own if fact.asks else [*own, titles[fact.guide]]:
                row[self._glossary.named_in(text)] += 1
        self._unwritten: NDArray[np.bool_] = counts.sum(axis=0) == 0
        # How far a fact is about each subject, and how far it is the one fact that is.
        self._about = counts / np.maximum(counts.max(axis=1, keepdims=True), 1)
        self._owns = np.sqrt(self._about * counts / np.maximum(counts.sum(axis=0), 1))
        self._unasked = {g.name: titles[g.name] for g in guides if not any(fact.asks for fact in g.facts)}

    def normalised(self, question: str) -> str:
        """The question less the house's and the town's names, and with typos such as "brekfast" put right."""
        question = self._own_names.removed_from(question[-LONGEST:])
        foreign = detect_language(question) == "other"
        return question if foreign else without_typos(question, self._terms(question), self._known)

    def plain_topics(self) -> list[str | None]:
        """For each fact, the common topic that it is plainly about, if any."""
        return [self._classifier.topics[t.argmax()] if t.max() > _PLAIN_TOPIC else None for t in self._topics]

    def has_topic(self, question: str) -> bool:
        return bool(self._classifier.memberships([question], self._encode([question])).max() > _PLAIN_TOPIC)

    def overview(self, question: str) -> int | None:
        """The first and most general fact of a guide with no asks, if the question names only the guide."""
        asked, named_in = self._terms(question), self._glossary.named_in
        for guide, title in self._unasked.items():
            words, subjects = terms(title), set(named_in(title))
            if asked and all(term in words or subjects & {*named_in(word)} for term, word in asked.items()):
                own = [n for n, fact in enumerate(self.facts) if fact.guide == guide]
                return min(own, key=lambda n: np.count_nonzero(self._about[n]))
        return None

    def scores(self, question: str) -> Scores:
        """For each fact, the log-odds that it answers the question."""
        with self._scoring:  # So that a question which is being read ahead is waited for, not read twice.
            return self._remembered(question).copy()

    def _scores(self, question: str) -> Scores:
        features = self.features(question)
        if not features:  # "Where are you?" has no informative word, so only its like will do.
            return (self.closeness(question) - _SAME_QUESTION) * 20
        by_depth = [
            sum(weights[name] * value for name, value in features.items()) - weights["bar"]
            for weights in (self._weights[depth] for depth in DEPTHS)
        ]
        scores: Scores = np.choose(self.depths(question), by_depth)
        scores = np.where(self._namesakes(question), np.minimum(scores, 0), scores)
        # The owner's own ask, word for word, outranks any weighing.
        return np.where(features["close"] > VERBATIM, max(scores.max(), 0) + 2, scores)

    def _namesakes(self, question: str) -> NDArray[np.bool_]:
        """The facts that hold only the start of a name: Wat Chedi Luang is not Wat Phra Singh."""
        found = np.zeros(len(self.facts), dtype=bool)
        for name in PROPER_NAME.findall(question):
            if len(held := list(self.cover(name).values())) > 1:
                found |= (held[0] == 1) & (held[-1] < 1)
        return found

    def depths(self, question: str) -> NDArray[np.int_]:
        """For each fact, the place in DEPTHS of how much it says in the question's language."""
        if detect_language(question) == "other":
            return np.full(len(self.facts), DEPTHS.index("unread"))
        return self._depths[script(question)]

    def features(self, question: str) -> dict[str, Scores]:
        """Each kind of evidence, with a value for each fact."""
        asked = self._terms(question)
        if not asked:
            return {}
        vectors = self._encode([question, self._plainly(question), *asked.values()])
        whole, words = vectors[0], vectors[2:]
        alike, held, cover = self._compare(question, asked, words)
        rarity = _rarity(held.sum(axis=1))
        # A word matters as far as the sentence is about it, and few facts use it.
        matters = rarity * np.clip(_dot(words, whole), 0.1, 1)
        seeking = " ".join(re.findall(table("terms")["patterns"]["sought"], fold(question)))
        sought = self._terms(seeking)
        missing = matters[:, None] * (1 - cover)
        cosines = _dot(self._sentences, whole)
        whitened = self._whitened(vectors)
        central = _dot(self._centres, whitened[0])
        plain = self._best(_dot(self._whitened_sentences, whitened[1]))
        spelt = self._best(self._spelling.similarities(question))
        echoes = np.maximum(self._by_fact(dots(whitened[2:], self._whitened_words)), held)
        named = self._glossary.named_in(question)
        by_name = _dot(self._names, whitened[0]).reshape(-1, len(LANGUAGES))
        by_subject = (by_name.max(axis=1) + by_name.mean(axis=1)) / 2
        near = (self._about * by_subject).max(axis=1)
        every = np.ones(len(self.facts))
        topic = self._classifier.memberships([question], vectors[:1])[0]
        same_topic = np.minimum(self._topics, topic).max(axis=1)
        return {
            "same_topic": same_topic,
            "topic_product": _dot(self._topics, topic),
            "plainly_same_topic": np.clip(same_topic / _PLAIN_TOPIC, 0, 1) ** 2,
            "other_topic": topic.max() - same_topic,
            "close": self._best(cosines),
            "more_central_than_rivals": central - _rivals(central),
            "plainly_closer_than_rivals": plain - _rivals(plain),
            "spelt_more_alike_than_any": _lead(spelt),
            # A guest who explains uses words that no fact need hold.
            "explains": every * (len(clauses(question)) > 1),
            "wordings": np.log(self._sizes) / 3,
            "words_spelled": rarity @ held / rarity.sum(),
            "words_echoed": np.sqrt(rarity**2 @ echoes**2),
            "sought_missing": (missing * np.array([[term in sought] for term in asked])).max(axis=0),
            "ask_repeated": self._best(self._shares.sums(alike.max(axis=0)) + cosines) / 2,
            "names_its_subject": self._owns[:, named].max(axis=1, initial=0),
            "names_another_subject": (self._about[:, named] == 0).any(axis=1).astype(float),
            "near_its_subject": near,
            "names_unwritten_subject": every * self._unwritten[named].any(),
            "nearer_unwritten_subject": np.maximum(by_subject[self._unwritten].max(initial=0) - near, 0),
            "near_unwritten_subject": every * by_subject[self._unwritten].max(initial=0),
        }

    def closeness(self, question: str) -> Scores:
        """For each fact, the cosine of its nearest wording or ask."""
        return self._best(_dot(self._sentences, self._encode([question])[0]))

    def cover(self, text: str) -> dict[str, Scores]:
        """For each informative word, how far each fact holds it or a word like it, from 0 to 1."""
        asked = self._terms(text)
        if not asked:
            return {}
        words = self._encode(list(asked.values()))
        return dict(zip(asked, self._compare(text, asked, words)[2], strict=True))

    def _plainly(self, question: str) -> str:
        """With "brekkie" or "uber" in words that the encoder knows."""
        plain = fold(question)
        for name, subject in self._glossary.names_in(plain).items():
            if " " not in name:  # A longer name, such as "park my", has grammar of its own.
                usual = self._glossary.subjects[subject][LANGUAGES.index(script(name))][0]
                plain = plain.replace(name, usual)
        return plain

    def _terms(self, text: str) -> dict[str, str]:
        return dict(list(terms(text, self._columns).items())[-_MOST_TERMS:])

    def _compare(self, text: str, asked: dict[str, str], words: Vectors) -> tuple[Scores, Scores, Scores]:
        """For each word: its cosine to each known word, the facts that spell it, and each fact's cover."""
        cosines = dots(words, self._words).astype(np.float64)
        alike = 0.9 * np.clip((cosines - _UNRELATED) / (_SYNONYMS - _UNRELATED), 0, 1)
        held = np.zeros((len(asked), len(self.facts)))
        names = self._glossary.names_in(text)
        for row, (term, word) in enumerate(asked.items()):
            if term in self._columns:
                alike[row, self._columns[term]] = 1
                held[row] = self._holds[:, self._columns[term]]
            # Thai and Chinese are not cut into words the same way in every sentence.
            if is_unspaced(term) and len(term) > (1 if is_han(term) else 3):
                held[row] = [term in written for written in self._texts]
            # Any name of a subject is as good as the one that the fact uses.
            same = [n for name, n in names.items() if word in name or name in word]
            held[row] = np.maximum(held[row], self._about[:, same].any(axis=1))
        return alike, held, np.maximum(self._by_fact(alike), held)

    def _by_fact(self, by_word: Scores | Vectors) -> Scores:
        """For each row, the highest value among each fact's words."""
        return np.array([self._words_of_facts.highest(row) for row in by_word])

    def _whitened(self, vectors: Vectors) -> Vectors:
        return vectors if self._whitening is None else kernels.whitened(vectors, self._mean, self._whitening)

    def _encode(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        fresh = dict(zip(new, self._encoder.encode(new), strict=True))
        return np.array([fresh[text] if text in fresh else self._vectors[text] for text in texts])

    def _best(self, by_sentence: Scores) -> Scores:
        return np.maximum.reduceat(by_sentence, self._starts)


def _unit(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _rarity(facts_using: Scores) -> Scores:
    return np.maximum(facts_using, 1) ** -0.35


def _rivals(cosines: Scores) -> float:
    return float(np.sort(np.append(cosines, [_ORDINARY] * _RIVALS))[-_RIVALS:].mean())


def _lead(values: Scores) -> Scores:
    """How far each value is ahead of the best of the others."""
    second, first = np.sort(np.append(values, 0))[-2:]
    return values - np.where(values == first, second, first)


def _dot(rows: Vectors, vector: Vectors | Scores) -> Scores:
    return np.asarray(dots(vector[None].astype(np.float32), rows)[0], dtype=np.float64)
