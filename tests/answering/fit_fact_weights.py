"""Refits data/words/fact_weights.toml: python -m tests.answering.fit_fact_weights

The questions are those of data/eval/answers.jsonl, without its fresh ones. Each is put to the sample guides
as they are and as a less thorough owner might write them, so the weights do not depend on a wealth of asks.
Each house lacks a part of the glossary, since guests will ask about things that it does not list.
More houses are made of answers in data/topics.toml, and asked its questions, a fold at a time.
"""

import json
import tomllib
from dataclasses import replace
from itertools import compress

import numpy as np

from guesthouse.answering.index import DEPTHS, FactIndex
from guesthouse.answering.subjects import Glossary, TopicClassifier, shipped_glossary, shipped_topics
from guesthouse.answering.suitability import offers, wants
from guesthouse.domain.house import Fact, Guide
from guesthouse.embedding.encoder import WordEncoder, load_encoder
from guesthouse.files.house.folder import load_house
from guesthouse.settings import DATA, SAMPLE_HOUSE, Settings
from guesthouse.text.terms import script

HEADER = """\
# How much each feature counts towards a fact answering a question, and the bar that their sum must pass.
# Fitted by `python -m tests.answering.fit_fact_weights`, for the real encoder and for its stand-in.
"""
# A wrong fact is worse than "I don't know", so the bar turns away this share of unanswerable questions.
ADMITTED = 0.965
CANDIDATES = 10
LISTED = 0.75
SHRINKAGE = 0.15
FOLDS = 4
WRITTEN = 0.7


def cases():
    return [
        json.loads(line) for line in (DATA / "eval/answers.jsonl").read_text(encoding="utf-8").splitlines()
    ]


def rewritten(guides, *, asks, every=1):
    """The guides in English alone, with few asks, and perhaps few facts."""
    return [
        replace(
            g,
            facts=tuple(replace(f, text={"en": f.text["en"]}, asks=f.asks[:asks]) for f in g.facts[::every]),
        )
        for g in guides
    ]


def mixed(guides, plain, start):
    """Every other fact in its plain form, as when staff have taught some."""
    return [
        replace(
            g, facts=tuple(pair[(n + start) % 2] for n, pair in enumerate(zip(g.facts, p.facts, strict=True)))
        )
        for g, p in zip(guides, plain, strict=True)
    ]


class Remembering:
    """An encoder that reads each text once, however many houses it is put to."""

    def __init__(self, encoder):
        self.name, self.semantic = encoder.name, encoder.semantic
        self._encoder, self._rows = encoder, {}

    def encode(self, texts):
        new = [text for text in texts if text not in self._rows]
        self._rows.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self._rows[text] for text in texts])


def index_of(encoder, guides, cache, seed, topics=None):
    subjects = shipped_glossary().subjects
    kept = np.random.default_rng(seed).random(len(subjects)) < LISTED
    return FactIndex(
        encoder,
        guides,
        cache,
        Glossary(list(compress(subjects, kept))),
        topics or shipped_topics(encoder, cache),
    )


def bank_house(encoder, cache, fold):
    """A house that lacks some topics, and questions for it. Its classifier has seen the lines of neither."""
    bank = tomllib.loads((DATA / "topics.toml").read_text(encoding="utf-8"))
    random = np.random.default_rng(fold)
    facts, questions, seen = [], [], {}
    for topic, lines in bank.items():
        asked, answers = lines["questions"].splitlines(), lines["answers"].splitlines()
        english = [answer for answer in answers if script(answer) == "en"]
        held_out = asked[fold::FOLDS] + english[fold % len(english) :: FOLDS]
        seen[topic] = [line for line in asked + answers if line not in held_out]
        written = topic != "other" and random.random() < WRITTEN
        own = [Fact(line, "house", {"en": line}) for line in english if written and line in held_out]
        facts += own
        if topic != "other":
            questions += [{"text": text, "facts": [fact.id for fact in own]} for text in asked[fold::FOLDS]]
    guide = Guide("house", {"en": "The house"}, tuple(facts))
    return index_of(encoder, [guide], cache, fold, TopicClassifier(encoder, seen, cache)), questions


def by_depth(features, depths):
    """The features and a constant, once for all facts and once more for the facts of each depth."""
    shared = np.c_[np.array(list(features.values())).T, np.full(len(depths), 0.5)]
    return np.hstack([shared, *(shared * (depths == n)[:, None] / 2 for n in range(len(DEPTHS)))])


def examples(index, questions):
    """For each question: the features of the likeliest facts, and which of those, or else none, is right."""
    offered = [offers(fact) for fact in index.facts]
    for case in questions:
        text = index.normalised(case["text"])
        if features := index.features(text):
            wanted = wants(text)
            able = np.array([not wanted or bool(wanted & each) for each in offered])
            top = np.argsort(
                -(
                    2 * features["more_central_than_rivals"]
                    + features["same_topic"]
                    + features["words_spelled"]
                )
                + 9 * ~able
            )[:CANDIDATES]
            asks = {ask for fact in index.facts if fact.id in case["facts"] for ask in fact.asks}
            # Facts that share an ask are told apart by the day, which these features do not see.
            right = [index.facts[n].id in case["facts"] or bool(asks & set(index.facts[n].asks)) for n in top]
            unanswerable = not any(fact.id in case["facts"] for fact in index.facts)
            if any(right & able[top]) or unanswerable:
                yield by_depth(features, index.depths(text))[top], able[top], [*right, unanswerable]


def fit(features, able, right, counts):
    """Softmax regression over the candidates and "none", by damped Newton steps."""
    rows = np.pad(features, [(0, 0), (0, 1), (0, 0)])
    flat, weights = rows.reshape(-1, rows.shape[2]), np.zeros(rows.shape[2])
    barred = 30 * np.c_[~able, np.zeros(len(able))]
    for _ in range(14):
        odds = np.exp(rows @ weights - barred)
        probabilities, wanted = (each / each.sum(1, keepdims=True) for each in (odds, odds * right))
        slope = ((wanted - probabilities) * counts[:, None]).ravel() @ flat - SHRINKAGE * weights
        means = np.einsum("nf,nfk->nk", probabilities, rows)
        curve = (flat.T * (probabilities * counts[:, None]).ravel()) @ flat - (means.T * counts) @ means
        weights += 0.7 * np.linalg.solve(curve + SHRINKAGE * np.eye(len(weights)), slope)
    return weights


def main():
    cache = Settings.from_environment().cache
    guides = load_house(SAMPLE_HOUSE).guides
    questions = [case for case in cases() if "after" not in case and case.get("kind") != "fresh"]
    lines = [HEADER]
    for name, encoder in (("meaning", Remembering(load_encoder(cache))), ("words", WordEncoder())):
        index = index_of(encoder, guides, cache, 0)
        sample = [*examples(index, questions), *examples(index_of(encoder, guides, cache, 1), questions)]
        readable = [case for case in questions if encoder.semantic or case["language"] == "en"]
        bare, taught = rewritten(guides, asks=0), rewritten(guides, asks=1)
        houses = (
            bare,
            mixed(guides, taught, 0),
            mixed(guides, bare, 1),
            rewritten(guides, asks=1, every=3),
        )
        plainer = [
            each
            for seed, house in enumerate(houses, 2)
            for each in examples(index_of(encoder, house, cache, seed), readable)
        ]
        plainer += [each for fold in range(FOLDS) for each in examples(*bank_house(encoder, cache, fold))]
        features, able, right = (np.array(column) for column in zip(*sample, *plainer, strict=True))
        weights = fit(features, able, right, np.array([0.5] * len(sample) + [0.4] * len(plainer))).round(1)
        best = (features @ weights - 30 * ~able).max(axis=1)
        unanswerable, in_sample = right[:, -1], np.arange(len(best)) < len(sample)
        shared, *own = weights.reshape(len(DEPTHS) + 1, -1)
        for depth, extra in zip(DEPTHS, own, strict=True):
            *total, constant = shared + extra / 2
            bar = np.quantile(best[unanswerable & (in_sample == (depth == "ample"))], ADMITTED) - constant / 2
            named = (
                f"{feature} = {weight:.1f}"
                for feature, weight in zip(index.features("wifi"), total, strict=True)
            )
            lines += [f"[{name}.{depth}]", *named, f"bar = {bar:.2f}", ""]
    (DATA / "words/fact_weights.toml").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
