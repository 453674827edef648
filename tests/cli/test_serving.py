"""What staff do about channels, by command."""

from guesthouse.domain.channels import InboundMessage


def test_staff_review_replies_save_files_and_say_who_is_who(cli, desk, tmp_path):
    desk.inbound.receive(InboundMessage("web", "a", "1", "When is breakfast?", name="Ben"))
    photo = InboundMessage(
        "line", "b", "1", kind="photo", name="Ben", content=b"slip", media_type="image/svg+xml"
    )
    desk.inbound.receive(photo)
    waiting = {each["guest"]: each["id"] for each in cli.json("outbox")}
    assert cli.json("release", waiting["Ben (web)"], "At eight.", "--by", "Noi")["by"] == "Noi"
    assert cli.json("drop", waiting["Ben (LINE)"])["state"] == "dropped"
    assert "dropped" in cli.refusal("drop", waiting["Ben (LINE)"])
    assert "no reply" in cli.refusal("drop", "O-99")

    assert cli.json("attachment", "M-1")["file"].endswith("M-1.bin")
    cli.text("attachment", "M-1", tmp_path / "slip")
    assert (tmp_path / "slip").read_bytes() == b"slip"

    assert "already a guest" in cli.refusal("name", "Ben (web)", "ben (line)")
    cli.text("name", "Ben (web)", "Ben Ito")
    cli.text("merge", "Ben (LINE)", "Ben Ito")
    assert [each["guest"] for each in cli.json("contacts")] == ["Ben Ito", "Ben Ito"]
    assert [each["id"] for each in cli.json("attachments", "Ben Ito")] == ["M-1"]
