"""Contacts, what a channel delivers, and the outbox."""

from uuid import uuid4

import pytest

from guesthouse.desk.forks import Decide, Rerun
from guesthouse.domain.channels import InboundMessage
from guesthouse.domain.errors import DeskError
from tests.front_desk import FAMILY_ROOM, approve, said

ANNA, WIFI = "Anna (LINE)", "What is the wifi password?"


def arrives(desk, text="", address="U1", key=None, **more):
    return desk.inbound.receive(
        InboundMessage("line", address, key or str(uuid4()), text, name="Anna", **more)
    )


def writes(desk, text="", **more):
    desk.inbound.answer(arrives(desk, text, **more).guest)


def states(desk, guest=ANNA):
    return [reply.state for reply in desk.outbox.of_guest(guest)]


def deliver(desk):
    sent = []
    while due := desk.outbox.due():
        sent.append(desk.outbox.wording(due[0]))
        desk.outbox.sent(due[0], sent[-1], f"id-{len(sent)}")
    return sent


def topics(desk):
    return [item.topic for item in desk.inbox.items()]


@pytest.fixture
def auto(open_desk):
    return open_desk(replies="auto")


def test_two_annas_are_two_guests_and_a_redelivery_is_nothing(desk):
    assert arrives(desk, "Hello", key="1").guest != arrives(desk, "Hello", "U2", key="1").guest
    assert arrives(desk, "Hello", key="1") is None
    assert [name for name, _ in desk.contacts.all()] == [ANNA, "Anna (LINE 2)"]
    assert len(desk.conversations.with_queue(ANNA)[1]) == 1


def test_two_phone_numbers_that_look_like_cards_are_two_guests(desk):
    numbers = [f"86138{n:04}0000" for n in range(40)]
    assert [desk.conversations.start(number).name for number in numbers] == numbers
    assert "3782" not in desk.conversations.start("378282246310005").name


def test_a_burst_is_read_together_and_answered_once(auto):
    for piece in ("Hello", "I'd like the family room", "from 14 to 16 March"):
        arrives(auto, piece)
    writes(auto, "for 4 people")
    (reply,) = deliver(auto)
    assert "฿3,200" in reply


def test_only_the_first_reply_to_arrive_introduces_the_assistant_and_staffs_words_are_marked(desk):
    writes(desk, WIFI)
    writes(desk, "When is breakfast?")
    assert deliver(desk) == []
    first, second = desk.outbox.unsent()
    desk.outbox.drop(first.id)
    desk.outbox.release(second.id, by="Noi", text="From 07:30.")
    desk.conversations.say_as_staff(ANNA, "Welcome!", by="Noi")
    edited, own = deliver(desk)
    assert "automated assistant" in edited and edited.endswith("From our staff: From 07:30.")
    assert own == "From our staff: Welcome!"
    with pytest.raises(DeskError, match="already been sent"):
        desk.outbox.release(second.id, by="Noi")


@pytest.mark.parametrize("words", ["talk to a person", "ขอคุยกับพนักงาน", "转人工"])
def test_the_words_that_the_first_reply_gives_reach_a_person(auto, real_encoder, words):
    writes(auto, words)
    assert topics(auto) == ["person"]
    assert words in deliver(auto)[0]


@pytest.mark.parametrize("kind", ["text", "edit", "photo"])
def test_emergency_numbers_never_wait_for_review(desk, kind):
    writes(desk, WIFI)
    writes(desk, "Help, there is a fire in my room!", kind=kind)
    assert "1669" in deliver(desk)[0].split("\n\n")[0]
    assert states(desk) == ["review", "sent"]


def test_a_photo_is_kept_acknowledged_and_put_before_staff(auto):
    writes(auto, kind="photo", content=b"slip", media_type="image/png", language="th")
    assert "ได้รับแล้ว" in deliver(auto)[0]
    assert auto.inbox.items()[0].summary.endswith("[Photo M-1]")
    assert auto.attachments.content("M-1")[1] == b"slip"


def test_an_edit_is_never_a_new_request(auto):
    writes(auto, FAMILY_ROOM)
    assert arrives(auto, FAMILY_ROOM, kind="edit") is None
    writes(auto, "yes", kind="edit")
    assert topics(auto) == ["attachment"]
    assert auto.books.of_guest(ANNA) == []


def test_a_yes_to_an_offer_that_staff_reworded_takes_up_nothing(desk):
    writes(desk, FAMILY_ROOM)
    desk.outbox.release(desk.outbox.unsent()[0].id, by="Noi", text="Would ฿2,000 in all suit you?")
    deliver(desk)
    writes(desk, "yes")
    assert (desk.books.of_guest(ANNA), topics(desk)) == ([], ["person"])


def test_a_reply_under_review_is_marked_once_a_later_one_has_gone(desk):
    writes(desk, WIFI)
    writes(desk, WIFI, address="U2")
    writes(desk, "When is breakfast?")
    writes(desk, "When is check-out?")
    desk.outbox.release("O-3", by="Noi")
    deliver(desk)
    earlier, anothers, later = desk.outbox.unsent()
    assert earlier.state == "review" and "out of date" in earlier.problem
    assert (anothers.problem, later.problem) == (None, None)


def test_a_slip_sent_with_word_of_a_payment_is_one_ticket(auto):
    writes(auto, "I have paid by transfer, here is the slip", kind="photo", content=b"slip")
    assert topics(auto) == ["payment"]


def test_a_yes_takes_up_no_offer_that_the_guest_has_not_been_sent(desk):
    writes(desk, FAMILY_ROOM)
    writes(desk, "ok")
    assert (desk.books.of_guest(ANNA), topics(desk)) == ([], ["person"])
    for reply in desk.outbox.unsent():
        desk.outbox.release(reply.id, by="Noi")
    assert "Shall I" in deliver(desk)[-1]
    writes(desk, "yes")
    assert [booking.status for booking in desk.books.of_guest(ANNA)] == ["held"]


def test_a_reply_keeps_its_place_until_it_is_sent_or_fails_and_staff_hear_of_a_failure(auto):
    writes(auto, WIFI)
    writes(auto, "When is breakfast?")
    (first,) = auto.outbox.due()
    auto.outbox.not_sent(first, "Busy.", retry=True)
    assert [reply.key for reply in auto.outbox.due()] == [first.key]
    auto.outbox.not_sent(first, "The quota is spent.", retry=False)
    assert len(deliver(auto)) == 1
    auto.outbox.bounced("line", "id-1", "Undeliverable.")
    assert (states(auto), topics(auto)) == (["failed", "failed"], ["delivery"])


def test_a_forks_replies_wait_for_staff_and_what_was_sent_is_listed(auto):
    writes(auto, FAMILY_ROOM)
    writes(auto, "yes")
    parked = auto.timeline.branches(ANNA)[0].tip
    approve(auto, "R-1")
    deliver(auto)
    assert ["confirmed" in reply.text for reply in auto.outbox.sent_since(ANNA, parked)] == [True]
    auto.forks.fork(ANNA, parked, Decide(False), by="Noi", effects="reverse")
    assert states(auto) == ["sent", "sent", "sent", "review"]
    auto.forks.fork(ANNA, parked, Rerun(), by="Noi", effects="keep")
    assert states(auto)[3:] == ["shelved", "review"]
    auto.forks.switch(ANNA, "fork-1")
    assert states(auto)[3:] == ["review", "shelved"]


def test_a_terminal_follows_the_servers_choice_of_review(auto, desk):
    with auto.outbox.sending(), pytest.raises(DeskError, match="already running"), desk.outbox.sending():
        pass
    writes(desk, WIFI)
    desk.conversations.say(ANNA, "When is breakfast?")  # Typed in her name.
    assert states(desk) == ["waiting", "review"]


def test_a_merged_guest_has_both_contacts_and_erasing_them_leaves_nothing_of_either(auto, settings):
    writes(auto, FAMILY_ROOM, address="Uzebra")
    writes(auto, "yes", address="Uzebra")
    writes(auto, "quokka", address="Uyak", kind="photo", content=b"narwhal")
    with pytest.raises(DeskError, match="R-1"):
        auto.contacts.merge(ANNA, "Anna (LINE 2)", by="Noi")
    approve(auto, "R-1")
    auto.contacts.merge(ANNA, "Anna (LINE 2)", by="Noi")
    auto.contacts.rename("Anna (LINE 2)", "Anna Okapi", by="Noi")
    assert [name for name, _ in auto.contacts.all()] == ["Anna Okapi"] * 2
    assert [booking.name for booking in auto.books.of_guest("Anna Okapi")] == ["Anna Okapi"]
    assert said(auto, "Anna (LINE 2) (earlier)")[0] == ("guest", FAMILY_ROOM)
    with pytest.raises(DeskError, match="erases both"):
        auto.upkeep.erase("Anna (LINE 2) (earlier)", by="Noi")
    viewed = auto.attachments.copy_to_view("M-1")
    auto.upkeep.erase("Anna Okapi", by="Noi")
    assert not viewed.exists()
    auto.close()
    stored = b"".join(path.read_bytes() for path in settings.home.glob("*.sqlite3*"))
    traces = (b"Uzebra", b"Uyak", b"quokka", b"narwhal", b"Okapi", b"(LINE", FAMILY_ROOM.encode())
    assert [each for each in traces if each in stored] == []
