"""Refits data/words/fact_weights.toml: python -m tests.language.fit_fact_weights

The questions are those of data/eval/answers.jsonl, without its fresh ones. Each is put to the sample guides
as they are and as a less thorough owner might write them, so the weights do not depend on a wealth of asks.
"""

import json
from dataclasses import replace

import numpy as np

from guesthouse.files.house import load_house
from guesthouse.language.encoder import WordEncoder, load_encoder
from guesthouse.language.fact_index import DEPTHS, FactIndex
from guesthouse.language.facts import offers, wants
from guesthouse.settings import DATA, SAMPLE_HOUSE, Settings

HEADER = """\
# How much each sign counts towards a fact answering a question, and the bar that their sum must pass.
# Fitted by `python -m tests.language.fit_fact_weights`, for the real encoder and for its stand-in.
"""
# A wrong fact is worse than "I don't know", so the bar turns away this share of unanswerable questions.
ADMITTED = 0.955
CANDIDATES = 12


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


def by_depth(signs, depths):
    """The signs and a constant, once for all facts and once more for the facts of each depth."""
    shared = np.c_[np.array(list(signs.values())).T, np.full(len(depths), 0.5)]
    return np.hstack([shared, *(shared * (depths == n)[:, None] for n in range(len(DEPTHS)))])


def examples(index, questions):
    """For each question: the signs of the likeliest facts, and which of those, or else none, is right."""
    offered = [offers(fact) for fact in index.facts]
    for case in questions:
        if signs := index.signs(case["text"]):
            wanted = wants(case["text"])
            able = np.array([not wanted or bool(wanted & each) for each in offered])
            top = np.argsort(-(signs["close"] + signs["words_covered"]) + 9 * ~able)[:CANDIDATES]
            asks = {ask for fact in index.facts if fact.id in case["facts"] for ask in fact.asks}
            # Facts that share an ask are told apart by the day, which these signs do not see.
            right = [index.facts[n].id in case["facts"] or bool(asks & set(index.facts[n].asks)) for n in top]
            unanswerable = not any(fact.id in case["facts"] for fact in index.facts)
            if any(right & able[top]) or unanswerable:
                yield by_depth(signs, index.depths(case["text"]))[top], able[top], [*right, unanswerable]


def fit(signs, able, right, counts):
    """Softmax regression over the candidates and "none"."""
    rows = np.pad(signs, [(0, 0), (0, 1), (0, 0)])
    barred = 30 * np.c_[~able, np.zeros(len(able))]
    weights = speed = np.zeros(rows.shape[2])
    for _ in range(1200):
        odds = np.exp(rows @ weights - barred)
        error = odds * right / (odds * right).sum(1, keepdims=True) - odds / odds.sum(1, keepdims=True)
        speed = 0.95 * speed + np.einsum("n,nf,nfk->k", counts / counts.sum(), error, rows) - 0.0002 * weights
        weights = weights + speed
    return weights


def main():
    cache = Settings.from_environment().cache
    guides = load_house(SAMPLE_HOUSE).guides
    questions = [case for case in cases() if "after" not in case and case.get("kind") != "fresh"]
    lines = [HEADER]
    for name, encoder in (("meaning", load_encoder(cache)), ("words", WordEncoder())):
        index = FactIndex(encoder, guides, cache)
        sample = list(examples(index, questions))
        readable = [case for case in questions if encoder.semantic or case["language"] == "en"]
        bare, taught = rewritten(guides, asks=0), rewritten(guides, asks=1)
        houses = (
            bare,
            taught,
            mixed(guides, taught, 0),
            mixed(guides, bare, 1),
            rewritten(guides, asks=1, every=6),
        )
        plainer = [each for house in houses for each in examples(FactIndex(encoder, house, cache), readable)]
        signs, able, right = (np.array(column) for column in zip(*sample, *plainer, strict=True))
        weights = fit(signs, able, right, np.array([1.0] * len(sample) + [0.4] * len(plainer))).round(1)
        best = (signs @ weights - 30 * ~able).max(axis=1)
        unanswerable, in_sample = right[:, -1], np.arange(len(best)) < len(sample)
        shared, *own = weights.reshape(len(DEPTHS) + 1, -1)
        for depth, extra in zip(DEPTHS, own, strict=True):
            *total, constant = shared + extra
            bar = np.quantile(best[unanswerable & (in_sample == (depth == "ample"))], ADMITTED) - constant / 2
            named = (
                f"{sign} = {weight:.1f}" for sign, weight in zip(index.signs("wifi"), total, strict=True)
            )
            lines += [f"[{name}.{depth}]", *named, f"bar = {bar:.2f}", ""]
    (DATA / "words/fact_weights.toml").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
