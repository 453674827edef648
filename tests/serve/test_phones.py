"""The cards on staff's phones."""

from itertools import count

import pytest

from guesthouse.domain.channels import InboundMessage
from guesthouse.domain.errors import DeskError
from guesthouse.serve.services import staff
from tests.conftest import ANNA
from tests.front_desk import approve, chat, decline, march, refunds
from tests.serve.conftest import LEK, NOI
from tests.serve.services import PHOTO, Sent
from tests.serve.test_server import FIRE, WIFI, until
from tests.serve.test_services import served

REFUND = "Can I have ฿2,000 back?"


class Phone:
    """One chat, with no Telegram in between."""

    def __init__(self, desk):
        self._phones, self._ids, self.cards = desk.phones, count(1), {}

    def look(self, rung=("T-1",)):
        """Returns the newest card."""
        while changes := self._phones.changes("1", rung, 1):
            (change,), rung = changes, [*rung, changes[0].item]
            message = change.message or str(next(self._ids))
            self.cards[message] = Sent(
                message, f"{change.text}\n{change.status}", buttons=dict(change.buttons)
            )
            self._phones.shown("1", change, message)
        return list(self.cards.values())[-1]

    def press(self, card, button):
        return self._phones.press(card.buttons[button], "Noi")

    def reply(self, card, text):
        return self._phones.reply("1", card.id, text, "Noi")


async def test_only_staff_decide_the_first_wins_and_every_card_shows_it(telegram, open_desk, monkeypatch):
    monkeypatch.setattr(staff, "_STEP_SECONDS", 0.02)
    desk = open_desk(replies="auto")
    chat(desk, ANNA, REFUND)
    async with served(desk):
        await until(lambda: telegram.card(NOI, "Refund ฿2,000") and telegram.card(LEK, "Refund ฿2,000"))
        nois, leks = telegram.phones[str(NOI)][0], telegram.phones[str(LEK)][0]
        assert list(nois.buttons) == ["Approve", "Decline"]
        declining, stranger = leks.buttons["Decline"], telegram.press(666, nois, "Approve")
        await until(lambda: stranger in telegram.toasts)
        assert (telegram.toasts[stranger], len(desk.inbox.items())) == ("", 1)
        telegram.press(NOI, nois, "Approve")
        late = telegram.press(LEK, leks, "", "Lek", data=declining)
        await until(
            lambda: late in telegram.toasts and not nois.buttons and not leks.buttons and refunds(desk)
        )
        assert all(
            "Approved by Noi (Telegram)" in text for text in (nois.text, leks.text, telegram.toasts[late])
        )
        assert refunds(desk) == [(2000, "owed")]

        telegram.write(7, photo=[{"file_id": "slip"}])
        await until(lambda: telegram.card(NOI, "Photo M-1") and not desk.attachments.unfetched())
        telegram.press(NOI, ticket := telegram.card(NOI, "Photo M-1"), "Open M-1")
        telegram.write(NOI, "Not a reply to any card")
        telegram.redeliver(telegram.reply(NOI, ticket, "Thank you, we have it."))
        await until(lambda: telegram.card(7, "From our staff: Thank you, we have it.") and not ticket.buttons)
        await until(lambda: telegram.documents and telegram.card(NOI, "Your words were not sent"))
    assert PHOTO in telegram.documents[0]
    assert len(telegram.texts(7)) == 2
    assert [contact.address for _, contact in desk.contacts.all()] == ["7"]


async def test_an_emergency_rings_again_until_somebody_is_on_it(telegram, desk, monkeypatch):
    monkeypatch.setattr(staff, "_STEP_SECONDS", 0.02)
    monkeypatch.setattr(staff, "REPEAT_SECONDS", 0.05)
    chat(desk, ANNA, FIRE)
    async with served(desk):
        await until(lambda: telegram.texts(NOI))
        data = next(each for each in telegram.phones[str(NOI)] if each.buttons).buttons["I'm on it"]
        await until(lambda: len(telegram.texts(LEK)) >= 3)
        telegram.press(NOI, telegram.phones[str(NOI)][0], "", data=data)
        await until(lambda: "Noi (Telegram) is on it" in telegram.texts(LEK)[-1])
        await until(lambda: desk.phones.changes(str(LEK), (), 1) == [])
    assert [list(each.buttons) for each in telegram.phones[str(LEK)] if each.buttons] == [["Close ticket"]]


def test_new_words_about_an_acknowledged_emergency_ring_again(desk):
    phone = Phone(desk)
    chat(desk, ANNA, FIRE)
    phone.press(phone.look(), "I'm on it")
    assert list(phone.look(rung=()).buttons) == ["Close ticket"]
    assert len(phone.cards) == 1
    chat(desk, ANNA, "Help, the fire is spreading and my friend is not breathing!")
    assert list(phone.look().buttons) == ["I'm on it"]


def test_a_card_shows_the_terminals_decision_and_a_stale_one_decides_nothing(desk):
    phone, turn = Phone(desk), chat(desk, ANNA, REFUND)
    first = phone.look()
    with pytest.raises(DeskError, match="only its buttons"):
        phone.reply(first, "Yes")
    decline(desk, "R-1")
    assert "Declined by Staff" in phone.look().text
    desk.forks.fork(ANNA, turn.checkpoint, by="Staff")
    for data in (first.buttons["Approve"], "approve:R-1", "approve:R-9:0", "", "close:R-1"):
        with pytest.raises(DeskError):
            desk.phones.press(data, "Noi")
    assert list(phone.look().buttons) == ["Approve", "Decline"]
    approve(desk, "R-1", 1500)
    assert "Refund ฿1,500" in phone.look().text.splitlines()[-1]


def test_a_reply_under_review_is_sent_rewritten_or_dropped(desk):
    phone, cards = Phone(desk), []
    for address in "123":
        desk.inbound.answer(desk.inbound.receive(InboundMessage("line", address, "1", WIFI)).guest)
        cards.append(phone.look())
    assert WIFI in cards[0].text
    phone.press(cards[0], "Send")
    phone.reply(cards[1], "Ask at the desk.")
    phone.press(cards[2], "Drop")
    with pytest.raises(DeskError, match="Dropped"):
        phone.press(cards[2], "Send")
    assert [(each.address, each.by) for each in desk.outbox.due()] == [("1", None), ("2", "Noi")]
    assert desk.outbox.due()[1].text == "Ask at the desk."


def test_staff_are_told_whether_their_answer_to_a_ticket_can_reach_the_guest(desk):
    phone, words = Phone(desk), "I want to talk to a person"
    chat(desk, ANNA, words)
    assert "Pass them on yourself" in phone.reply(phone.look(), "Here I am.").words
    desk.inbound.answer(desk.inbound.receive(InboundMessage("line", "U1", "1", words)).guest)
    assert "on their way" in phone.reply(phone.look(), "Here I am.").words


def test_a_reported_payment_is_recorded_from_its_card_once(desk):
    booking = desk.books.add_booking("Ben Ode", "1", march(20, 22), by="Staff", guests=2)
    desk.conversations.start("Ben Ode")
    desk.books.link(booking.reference, "Ben Ode", by="Staff")
    chat(desk, "Ben Ode", "I have just transferred ฿900 for the deposit")
    phone = Phone(desk)
    phone.press(card := phone.look(), "Record ฿900")
    with pytest.raises(DeskError, match="Closed by Noi"):
        phone.press(card, "Record ฿900")
    assert desk.books.booking(booking.reference).paid == 900


def test_erasing_a_guest_takes_their_cards_out_of_the_home(desk, settings):
    chat(desk, "Zebulon Quill", "I want to talk to a person")
    card = Phone(desk).look()
    assert "Zebulon Quill" in card.text
    desk.upkeep.erase("Zebulon Quill", by="Staff")
    assert not any(b"Zebulon" in path.read_bytes() for path in settings.home.glob("*.sqlite3*"))
