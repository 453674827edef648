"""How far corrections carry, on another house and with no chat model. `-s` prints the figures."""

import json
from collections import Counter

import pytest

from guesthouse.desk.corrections import Fix
from guesthouse.desk.evaluation.cases import Case, read_cases
from guesthouse.desk.evaluation.trial import USUAL_TIME, check_labels, play, trial_desk
from guesthouse.settings import DATA

pytestmark = pytest.mark.slow

EVAL = DATA / "eval"


def test_corrections_carry_to_paraphrases_and_spoil_no_conversation(real_encoder, shared_readers, settings):
    rows = [json.loads(line) for line in (EVAL / "corrections.jsonl").read_text("utf-8").splitlines()]
    talks = [case for case in read_cases(EVAL / "conversations.jsonl") if case.house.name == "langkawi"]
    with trial_desk(settings, lambda _: None, talks[0].house) as desk:
        before = Counter(play(desk, case).outcome for case in talks)
        desk.set_clock(USUAL_TIME)
        learnt = []
        for number, row in enumerate(rows):
            desk.conversations.say(f"Guest {number}", row["text"])
            fix = Fix(row.get("reading"), row.get("fact"), row.get("answer"))
            done = desk.corrections.correct(f"Guest {number}", None, fix, by="Staff", effects="reverse")
            learnt.append(done.learnt)
        for item in desk.inbox.items():
            desk.inbox.close(item.id, by="Staff")
        after = Counter(play(desk, case).outcome for case in talks)
        sent = [
            (kind, Case(line=0, **(correction.case | {"text": text})))
            for row, correction in zip(rows, learnt, strict=True)
            for kind, texts in (
                ("kept", [correction.message]),
                ("tuning", row["tuning"]),
                ("fresh", row["fresh"]),
            )
            for text in texts
        ]
        right = Counter(
            kind
            for line, (kind, case) in enumerate(sent)
            if all(each.right for each in check_labels(desk, case.model_copy(update={"line": line})))
        )
    print(f"Right: {right} of {Counter(kind for kind, _ in sent)}. Conversations: {before}, then {after}.")
    assert right["kept"] == len(rows)
    assert right["fresh"] >= 0.8 * sum(len(row["fresh"]) for row in rows)
    assert after["right"] >= before["right"]
    assert (after["harm"], after["lost"]) == (0, 0)
