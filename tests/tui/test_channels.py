"""Guests who write through a channel, as the open desk shows them."""

import pytest

from guesthouse.domain.channels import InboundMessage
from tests.tui.driving import at_desk


@pytest.mark.slow
async def test_staff_review_replies_see_their_fate_and_are_told_what_a_fork_cannot_rewind(desk, monkeypatch):
    opened = []
    monkeypatch.setattr("click.launch", opened.append)
    photo = {"kind": "photo", "content": b"slip", "media_type": "image/png"}
    for key, more in enumerate([{"text": "When is breakfast?"}, {"text": "Thanks"}, photo]):
        desk.inbound.answer(
            desk.inbound.receive(InboundMessage("line", "U1", str(key), name="Ben", **more)).guest
        )
    async with at_desk(desk, (80, 24)) as user:
        await user.sees("REPLY (3) Ben (LINE)", "Open F10")
        await user.press("f10")
        await user.sees("Waiting for review.", "Send F10")
        assert desk.outbox.due() == []
        await user.press("f10")
        await user.sees("REPLY (2)")
        await user.click("#drop_reply")
        await user.sees("REPLY Thank you")
        await user.press("f11")
        await user.is_on("EditReplyScreen")
        await user.paste("Got it. ")
        await user.click("#save")
        await user.sees("Edited by", "Waiting to be sent by LINE.")
        first, edited = desk.outbox.unsent()
        desk.outbox.sent(first, first.text)
        desk.outbox.sent(edited, edited.text, "7")
        await user.sees("Sent by LINE.")

        await user.open_fork("again")
        await user.sees("The guest already has these", "• Got it.")
        await user.close()
        desk.outbox.bounced("line", "7", "The quota is spent.")
        await user.sees("Failed on LINE. The quota is spent.", "NOT SENT")

        await user.click("#files")
        await user.click("#save")
        await user.is_on("FrontScreen")
        assert [path.endswith("M-1.png") for path in opened] == [True]
