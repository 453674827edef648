import pytest

from tests.conftest import ANNA

UNKNOWN = "Is there a sauna?"


def test_the_inbox_and_the_card_show_what_waits(cli, asked):
    (item,) = cli.json("inbox")
    assert (item["id"], item["guest"], item["kind"], item["amount"]) == ("R-1", ANNA, "refund", 2000)
    assert item["summary"] in cli.text("inbox")
    card = cli.json("show", "R-1")
    assert (card["most"], card["bookings"][0]["reference"]) == (2700, "GH-1041")
    assert card["words"][0] in cli.text("show", "R-1")


def test_an_approval_records_the_amount_who_and_why(cli, asked):
    turn = cli.json("approve", "R-1", "--amount", "1,500.10", "--by", "Noi", "--note", "Noisy night")
    assert turn["waiting"] == [] and "฿1,500.10" in turn["reply"]
    assert '"amount": 1500.1, "status": "owed"' in cli.text("ledger", "--json")
    assert ("Noi", "Noisy night") in [(entry["by"], entry["note"]) for entry in cli.json("trail")]
    assert "already approved by Noi" in cli.refusal("decline", "R-1")


def test_a_decision_is_in_the_login_name_unless_given(cli, asked, monkeypatch):
    monkeypatch.setenv("LOGNAME", "noi")
    cli.text("decline", "R-1")
    assert "already declined by noi" in cli.refusal("approve", "R-1")
    assert "Declined: Refund ฿2,000" in cli.text("trail")
    assert cli.json("ledger")["refunds"] == []


@pytest.mark.parametrize("amount", ["2701", "0", "-5", "NaN", "1e3", "1.005", ""])
def test_a_forbidden_amount_leaves_the_request_open(cli, asked, amount):
    cli.refusal("approve", "R-1", "--amount", amount)
    assert len(cli.json("inbox")) == 1


@pytest.mark.parametrize("command", ["approve", "decline", "show", "close"])
def test_an_unknown_id_is_refused(cli, command):
    assert "guesthouse inbox" in cli.refusal(command, "R-9")


def test_an_answer_that_is_taught_reaches_the_next_guest(cli):
    cli.text("say", "Bo", UNKNOWN)
    (ticket,) = cli.json("inbox")
    assert (ticket["kind"], ticket["amount"]) == ("ticket", None)
    assert "needs an answer" in cli.refusal("approve", ticket["id"])
    cli.text("answer", ticket["id"], "The spa on the corner has a sauna.", "--teach", "house")
    assert cli.json("transcript", "Bo")[-1]["role"] == "staff" and cli.json("inbox") == []
    assert "spa on the corner" in cli.text("say", "Cy", UNKNOWN)


def test_closing_a_ticket_tells_the_guest_nothing(cli):
    cli.text("say", "Bo", UNKNOWN)
    ticket = cli.json("inbox")[0]["id"]
    cli.text("close", ticket, "--by", "Noi")
    assert len(cli.json("transcript", "Bo")) == 2
    assert "closed by Noi" in cli.refusal("answer", ticket, "No.")


def test_teaching_needs_no_ticket(cli):
    assert cli.json("teach", "house", UNKNOWN, "The spa on the corner has one.")["fact"].startswith("house/")
    assert "spa on the corner" in cli.text("say", "Bo", UNKNOWN)
    assert "empty" in cli.refusal("teach", "house", UNKNOWN, "")


def test_a_ticket_has_a_topic_and_its_kind_is_still_ticket(cli, asked):
    cli.json("say", "Bo", "I have paid by bank transfer")
    assert [(each["kind"], each["topic"]) for each in cli.json("inbox")] == [
        ("refund", None),
        ("ticket", "payment"),
    ]


def test_a_ticket_is_found_by_topic_answered_ready_made_and_counted_in_the_report(cli, asked):
    cli.text("say", "Noi", "ขอคุยกับพนักงานหน่อยค่ะ")
    assert [item["id"] for item in cli.json("inbox", "--topic", "person")] == ["T-1"]
    assert "Noi wrote in Thai" in cli.run("reply", "Noi", "We will be with you soon.").err
    assert "on_our_way" in cli.refusal("answer", "T-1", "--ready", "soon")
    assert cli.json("answer", "T-1", "--ready", "on_our_way")["reply"] == "พนักงานกำลังไปค่ะ"
    report = cli.json("report", "--days", 7)
    assert (report["messages"]["staff"], report["tickets"]["count"], len(report["nights"])) == (1, 1, 7)
    assert "Handed over  1" in cli.text("report")
