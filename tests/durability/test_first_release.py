"""An owner's home from commit 4744832 keeps working. If one of these fails, mend the code, not the fixture.

first_release/make.py shows what each guest had said.
"""

import json
import shutil
from pathlib import Path

import pytest

from guesthouse import Guesthouse

FIXTURE = Path(__file__).with_name("first_release")
PRINTED = {tuple(command): value for command, value in json.loads((FIXTURE / "printed.json").read_bytes())}
GUESTS = [guest["name"] for guest in PRINTED["guests",]]
# The desk words these afresh each time that it shows them.
WORDED_NOW = {"inbox": {"summary"}, "show": {"summary", "rule", "warning"}}


@pytest.fixture
def command(run, shared_readers):
    def printed(*arguments):
        status, out, err = run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return printed


@pytest.fixture
def desk(command, home):
    shutil.unpack_archive(FIXTURE / "home.zip", home)
    with Guesthouse() as opened:
        yield opened


def say(desk, guest, *messages):
    for message in messages:
        turn = desk.say(guest, message)
        assert not turn["notices"]
    return turn


def waiting(desk, guest):
    return [(item["kind"], item["amount"]) for item in desk.inbox() if item["guest"] == guest]


def refunds(desk, booking):
    return [refund["amount"] for refund in desk.ledger()["refunds"] if refund["booking"] == booking]


def stays(desk, guest):
    bookings = [each for each in desk.ledger()["bookings"] if each["guest"] == guest]
    return [(each["status"], each["check_in"], each["check_out"], each["total"]) for each in bookings]


def before(guest, node):
    """The guest's last old checkpoint at which that node was next."""
    return next(step["id"] for step in PRINTED["history", guest] if node in step["next"])


def in_keys_of(old, new, ignored):
    """JSON may gain keys, so this leaves out those that the first release lacked."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: in_keys_of(old[key], new[key], ignored) for key in old if key not in ignored}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [in_keys_of(*pair, ignored) for pair in zip(old, new, strict=True)]
    return new


def assert_prints_as_before(command, asked):
    for arguments in asked:
        old, ignored = PRINTED[arguments], WORDED_NOW.get(arguments[0], ())
        new = command(*arguments)
        if arguments == ("inbox",):  # It is now in order of what is due.
            old, new = (sorted(items, key=lambda item: item["id"]) for items in (old, new))
        assert in_keys_of(old, new, ignored) == in_keys_of(old, old, ignored), arguments


def test_its_home_opens_whole(desk, command):
    # Kit's unfinished turn has now run, which adds to the ledger.
    changed = {"Kit", "ledger", "today", "trail", "guests"}
    assert_prints_as_before(command, [arguments for arguments in PRINTED if not changed & set(arguments)])
    assert refunds(desk, "GH-1041") == [200]


def test_its_backup_restores_whole(run, command, home):
    assert run("restore", FIXTURE / "backup.zip", "--yes")[0] == 0
    assert_prints_as_before(command, PRINTED)
    assert "Fern Spa" in command("say", "Lena", "Is there a sauna?")["reply"]


def test_the_turn_that_it_died_in_is_finished_once(desk):
    asked, answered = desk.transcript("Kit")[len(PRINTED["transcript", "Kit"]) :]
    assert asked["text"] == "Please refund 50 baht" and "฿50" in answered["text"]
    assert refunds(desk, "GH-1044") == [50]


def test_its_parked_requests_can_be_decided(desk):
    approved, declined = desk.approve("R-2"), desk.decline("R-3", note="We are closed for Songkran")
    assert "฿1,000" in approved["reply"] and "closed for Songkran" in declined["reply"]
    assert not any(turn["notices"] or turn["waiting"] for turn in (approved, declined))
    assert refunds(desk, "GH-1041") == [200, 1000]
    assert stays(desk, "Gus") == [("cancelled", "2027-04-01", "2027-04-03", 1800)]


def test_its_ticket_can_be_answered(desk, command):
    command("answer", "T-1", "我们马上来修。")
    assert desk.transcript("Chen")[-1]["text"] == "我们马上来修。" and not waiting(desk, "Chen")


def test_its_taught_answer_is_given(desk):
    assert "Fern Spa" in say(desk, "Lena", "Is there a sauna?")["reply"]


def test_its_open_quote_takes_a_yes(desk):
    (request,) = say(desk, "Ben", "yes")["waiting"]
    desk.approve(request)
    assert stays(desk, "Ben") == [("confirmed", "2027-03-14", "2027-03-16", 1800)]


def test_its_half_collected_booking_goes_on(desk):
    say(desk, "Fay", "3 nights", "2 people", "yes")
    assert stays(desk, "Fay") == [("held", "2027-04-20", "2027-04-23", 2700)]


def test_its_offer_to_cancel_takes_a_yes(desk):
    say(desk, "Hana", "yes")
    assert waiting(desk, "Hana") == [("cancellation", 2700)]


def test_its_refund_goes_on_once_the_booking_is_named(desk):
    say(desk, "Ivo", "GH-1043, Marek")
    assert refunds(desk, "GH-1043") == [100]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_its_question_about_a_topic_can_be_answered(desk, command, answer):
    turn = say(desk, "Eli", answer)
    assert turn["reply"] and "Is this about" not in turn["reply"]
    if answer == "yes":
        cards = [command("show", item["id"]) for item in desk.inbox() if item["guest"] == "Eli"]
        assert "house" in turn["routes"] or any("the deposit" in card["words"] for card in cards)
    assert "07:30" in say(desk, "Eli", "When is breakfast?")["reply"]


def test_its_other_branch_can_be_continued(desk):
    desk.switch("Anna", "other")
    assert not waiting(desk, "Anna")
    assert say(desk, "Anna", "Please refund 50 baht")["branch"] == "other"
    assert refunds(desk, "GH-1041") == [200, 50]
    desk.switch("Anna", "main")
    assert waiting(desk, "Anna") == [("refund", 1000)]


@pytest.mark.parametrize("guest", GUESTS)
def test_every_old_checkpoint_can_be_read_and_forked_and_nothing_is_paid_twice(desk, guest):
    transcript, paid = desk.transcript(guest), desk.ledger()["refunds"]
    for step in PRINTED["history", guest]:
        assert isinstance(desk.state(guest, step["id"]), dict)
        turn = desk.fork(guest, step["id"], effects="keep")
        assert not turn["notices"], step
        assert desk.transcript(guest)[-1]["role"] != "guest", step
    assert desk.transcript(guest, branch="main") == transcript
    assert desk.ledger()["refunds"] == paid


@pytest.mark.parametrize(
    ("guest", "node", "told"),
    [
        ("Anna", "refund", "฿1,000"),
        ("Ben", "classify", "฿1,800"),
        ("Ben", "booking", "฿1,800"),
        ("Fay", "booking", "20 April"),
        ("Gus", "booking", "฿1,800"),
        ("Hana", "booking", "฿2,700"),
        ("Jo", "supervisor", "Doi Suthep"),
        ("Jo", "specialist", "Doi Suthep"),
        ("Kit", "tools", "Sunday Walking Street"),
    ],
)
def test_a_fork_in_the_middle_of_an_old_turn_finishes_that_turn(desk, guest, node, told):
    assert told in desk.fork(guest, before(guest, node), effects="keep")["reply"]


def test_an_old_message_can_be_sent_down_any_route(desk, command):
    for route in ("booking", "refund", "complaint", "staff", "emergency", "other", "house", "food"):
        turn = command("fork", "Ben", before("Ben", "booking"), "--route", route, "--keep")
        assert turn["routes"] == [route] and turn["reply"] and not turn["notices"]
        assert ("฿1,800" in turn["reply"]) == (route == "booking")
    assert waiting(desk, "Ben") and not stays(desk, "Ben")


def test_rerouting_one_old_slice_keeps_the_other(desk, command):
    routed = [step["id"] for step in PRINTED["history", "Jo"] if "supervisor" in step["next"]][-1]
    turn = command("fork", "Jo", routed, "--route", "staff", "--slice", 2)
    assert "07:30" in turn["reply"] and waiting(desk, "Jo") == [("ticket", None)]


def test_an_old_message_can_be_run_again_edited_or_decided_afresh(desk, command):
    parked = before("Anna", "approval")
    assert "฿1,000" in command("fork", "Anna", parked, "--again", "--keep")["reply"]
    assert "07:30" in command("fork", "Anna", parked, "--edit", "When is breakfast?", "--keep")["reply"]
    assert "฿400" in command("fork", "Anna", parked, "--approve", "--amount", 400, "--keep")["reply"]
    assert refunds(desk, "GH-1041") == [200, 400]


def test_a_fork_can_reverse_what_the_first_release_did(desk):
    desk.fork("Gus", before("Gus", "screen"), effects="reverse", message="ไม่เอาแล้วค่ะ")
    assert [status for status, *_ in stays(desk, "Gus")] == ["cancelled"] and not waiting(desk, "Gus")
