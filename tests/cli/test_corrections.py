"""The commands that correct a reply."""


def test_a_correction_is_listed_scored_backed_up_and_taken_back(cli, tmp_path):
    assert "No correction" in cli.refusal("eval")
    cli.text("say", "Ben", "Can I fly my drone at 7?")
    assert "--reading" in cli.misuse("correct", "Ben")
    assert "no fact 'house/nothing'" in cli.refusal("correct", "Ben", "--fact", "house/nothing")
    done = cli.json("correct", "Ben", "--answer", "No drones, please.", "--reverse")
    assert (done["turn"]["reply"], done["learnt"]["text"]) == (
        "No drones, please.",
        "Can I fly my drone at #?",
    )
    cli.text("backup", tmp_path / "backup.zip")
    cli.text("unlearn", "L-1")
    assert cli.json("corrections") == []
    cli.text("restore", tmp_path / "backup.zip", "--yes")
    assert cli.json("corrections") == [done["learnt"]]
    cli.text("say", "Cy", "Does the house have a piano?")
    ran = cli.run("correct", "Cy", "--person", "--reverse", "--once")
    assert "Closed: T-2" in ran.err
    assert "A correction to send" not in ran.err
    scores = cli.json("eval")["scores"]
    assert (scores["acts"]["right"], scores["facts"]["right"]) == (1, 1)
