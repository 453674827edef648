"""What a text is about: the subjects that it names, and its topic, once own names and typos are put right.

The glossary lets "โยคะ" find an English fact about yoga, and tells an air purifier from air conditioning.
"""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from guesthouse.embedding.arrays import Vectors, dots
from guesthouse.embedding.encoder import Encoder, encode_cached
from guesthouse.embedding.kernels import GaussianKernel
from guesthouse.settings import DATA
from guesthouse.text.terms import terms
from guesthouse.text.words import fold

# Where a name may begin: at a Latin word, or at any Thai or Chinese letter.
_START = re.compile("(?<![a-z])[a-z0-9]|[\u0e01-\u0e44\u3400-\u9fff]")
_LATIN_END = re.compile("(?:e?s)?(?![a-z])")
# A Thai name this short turns up inside other words, as วัด does in จังหวัด, so it must be a word itself.
_SHORT_THAI = re.compile("[\u0e01-\u0e4c]{1,4}")
_KIND = r"(?i:guest ?house|house|hotel|hostel|inn|lodge|resort|homestay|b&b|bed (?:and|&) breakfast)"
_FEWEST_MENTIONS = 3
# A shorter word, or one less like a known word, is more often a word of its own than a typo.
_SHORTEST_TYPO, _ALIKE_STEMS = 5, 0.86
# Stems alone would take "north" for "nothing".
_ALIKE_WORDS = 0.82
_KEYWORD_WEIGHT = _RIDGE = 0.3
_trained: dict[str, "TopicClassifier"] = {}  # By encoder, so that `teach` does not train it again.


class Glossary:
    def __init__(self, subjects: Sequence[list[list[str]]]) -> None:
        """A subject has a list of names for each language, the usual one first."""
        self.subjects = subjects
        listed = [(fold(name), n) for n, each in enumerate(subjects) for names in each for name in names]
        self.named_in = lru_cache(maxsize=16384)(self._named_in)  # Every text is read again after `teach`.
        self._by_initial = defaultdict(list)
        for name, subject in sorted(listed, key=lambda pair: -len(pair[0])):
            self._by_initial[name[0]].append((name, subject))

    def _named_in(self, text: str) -> list[int]:
        """The places of the subjects that a text names."""
        return sorted(set(self.names_in(text).values()))

    def names_in(self, text: str) -> dict[str, int]:
        """Each name in a text, and its subject's place. The longest wins: a pool table is not a pool."""
        text, found, end = fold(text), {}, 0
        for at in (start.start() for start in _START.finditer(text)):
            if at < end:
                continue
            for name, subject in self._by_initial.get(text[at], ()):
                if text.startswith(name, at) and _stands_alone(name, text, at):
                    found[name] = subject
                    end = at + len(name)
                    break
        return found


@cache
def shipped_glossary() -> Glossary:
    lines = (DATA / "words" / "subjects.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("|") for line in lines if line and not line.startswith("#")]
    return Glossary([[[name.strip() for name in names.split(",")] for names in row] for row in rows])


def _stands_alone(name: str, text: str, at: int) -> bool:
    if _SHORT_THAI.fullmatch(name):
        from icu4py.breakers import WordBreaker

        cuts = {0, *accumulate(map(len, WordBreaker(text.encode(errors="replace").decode(), "en")))}
        return {at, at + len(name)} <= cuts
    return not name[-1].isascii() or bool(_LATIN_END.match(text, at + len(name)))


class TopicClassifier:
    """Tells a text's common topic: "Can I bring my terrier?" and "No animals" are both about pets.

    It is kernel ridge regression, each topic against the rest, over a text's meaning and its keywords.
    """

    def __init__(self, encoder: Encoder, examples: Mapping[str, Sequence[str]], cache: Path) -> None:
        self.topics = [topic for topic in examples if topic != "other"]
        texts = [text for each in examples.values() for text in each]
        labels = np.repeat(list(examples), [len(each) for each in examples.values()])
        vectors = encode_cached(encoder, texts, cache)
        targets = np.unique(labels, return_inverse=True)[1]
        self._meaning = GaussianKernel(vectors, targets) if encoder.semantic else None
        self._columns = {word: n for n, word in enumerate(sorted(set().union(*map(_keywords, texts))))}
        self._idf = np.log(len(texts) / self._counts(texts).sum(axis=0))
        self._examples = self._tf_idf(texts)
        kernel = self._kernel(texts, vectors) + _RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(kernel, labels[:, None] == self.topics).T.astype(np.float32)

    def memberships(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """For each text, how far it is about each of `topics`, from 0 to 1."""
        return dots(self._kernel(texts, vectors), self._weights).clip(0, 1)

    def _kernel(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        shared = dots(self._tf_idf(texts), self._examples)
        return self._meaning.similarities(vectors) + _KEYWORD_WEIGHT * shared if self._meaning else shared

    def _counts(self, texts: Sequence[str]) -> Vectors:
        counts = np.zeros((len(texts), len(self._columns)), dtype=np.float32)
        for row, text in zip(counts, texts, strict=True):
            row[[self._columns[word] for word in _keywords(text) if word in self._columns]] = 1
        return counts

    def _tf_idf(self, texts: Sequence[str]) -> Vectors:
        rows = self._counts(texts) * self._idf
        return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def shipped_topics(encoder: Encoder, cache: Path) -> TopicClassifier:
    if encoder.name not in _trained:
        bank = tomllib.loads((DATA / "topics.toml").read_text(encoding="utf-8"))
        examples = {topic: (each["questions"] + each["answers"]).splitlines() for topic, each in bank.items()}
        _trained[encoder.name] = TopicClassifier(encoder, examples, cache)
    return _trained[encoder.name]


@lru_cache(maxsize=16384)
def _keywords(text: str) -> frozenset[str]:
    return frozenset([*terms(text), *map(str, shipped_glossary().named_in(text))])


class OwnNames:
    """The names of the house and its town. They name no subject, but the encoder makes much of them."""

    def __init__(self, house_name: str, facts: Sequence[str], glossary: Glossary) -> None:
        core = re.sub(rf"\(.*\)|^(?i:the )|\b{_KIND}\b", "", house_name).strip()
        # The Garden Inn is "the Garden" or "the garden inn", but never "the garden".
        name = rf"(?:(?i:{re.escape(core)})(?: {_KIND})+|{re.escape(core)})"
        self._house = re.compile(rf"\b(?i:the )?{name}\b") if core else None
        # The town is the glossary's place that most facts name, if several do.
        named = Counter(n for text in facts for n in glossary.named_in(text))
        places = [n for n, count in named.most_common() if count >= _FEWEST_MENTIONS]
        towns = [glossary.subjects[n] for n in places if glossary.subjects[n][0][0].istitle()]
        town = "|".join(re.escape(name) for names in towns[0] for name in names) if towns else "(?!)"
        self._town = re.compile(rf"(?ai)(?:\b(?:in|around|of) |ที่|ใน|在)?(?<![a-z])(?:{town})(?![a-z])")

    def removed_from(self, text: str) -> str:
        text = self._house.sub("the hotel", text) if self._house else text
        return " ".join(self._town.sub("", text).split()) or text


def without_typos(text: str, words: Mapping[str, str], known: Mapping[str, str]) -> str:
    """Puts right such as "brekfast". `words` are the text's that matter; they and `known` go by stem."""
    for term, word in words.items():
        doubtful = term.isascii() and len(term) >= _SHORTEST_TYPO and term not in known
        if doubtful and (meant := _meant(term, word, known)):
            text = re.sub(rf"(?ai)\b{re.escape(word)}\b", meant, text)
    return text


def _meant(term: str, word: str, known: Mapping[str, str]) -> str | None:
    alike = [each for each in known if each[:1] == term[0] and each.isascii()]
    for each in get_close_matches(term, alike, 1, _ALIKE_STEMS):
        if SequenceMatcher(None, word, known[each]).ratio() >= _ALIKE_WORDS:
            return known[each]
    # Two letters that have changed places, as in "bycicle".
    swaps = (each for each in alike if len(each) > _SHORTEST_TYPO and sorted(each) == sorted(term))
    return next((known[each] for each in swaps if sum(map(str.__ne__, each, term)) == 2), None)
