"""Dialogs for guests who write through a channel: editing a reply, opening a file, renaming and merging."""

from collections.abc import Sequence

import click
from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.domain.channels import Attachment, Reply
from guesthouse.tui.language import tr
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.screens.forms import Form, FormScreen
from guesthouse.tui.text import WORDS, Sheet, aside
from guesthouse.tui.widgets.controls import ActionButton, TextBox, foot


class EditReplyScreen(Dialog[None]):
    AUTO_FOCUS = "TextBox"

    def __init__(self, session: Session, reply: Reply) -> None:
        super().__init__(session)
        self._reply = reply

    def compose(self) -> ComposeResult:
        words = WORDS["review"]
        with self.frame(words["edit_title"].format(guest=self._reply.name), "wide"):
            with VerticalScroll(classes="body", can_focus=False):
                yield Sheet([aside(words["edit_about"])], classes="about")
                yield TextBox(self._reply.text, id="reply", compact=True)
            yield from foot(ActionButton(words["send"], "save", classes="main"))

    def action_save(self) -> None:
        words, outbox = self.query_one(TextBox).text, self.desk.outbox

        def release() -> Reply:
            if words != self._reply.text:
                self.mind_language(self._reply.name, words)
            return outbox.release(self._reply.id, by=self.session.staff, text=words)

        self.submit(release, self._done)

    def _done(self, _: Reply) -> None:
        self.finish(None)


def open_file(session: Session, guest: str, files: Sequence[Attachment]) -> FormScreen:
    def launch(file: str) -> str:
        click.launch(path := str(session.desk.attachments.copy_to_view(file)))
        return str(WORDS["review"]["saved"]).format(path=path)

    choices = [
        (f"{each.id} · {tr(each.kind.title())} · {each.at:%Y-%m-%d %H:%M}", each.id)
        for each in reversed(files)
    ]
    return FormScreen(session, Form("open_file", launch, {"guest": guest}, choices))


def rename_guest(session: Session, guest: str) -> FormScreen:
    def rename(name: str) -> str:
        return session.desk.contacts.rename(guest, name, by=session.staff).name

    return FormScreen(session, Form("rename_guest", rename, {"name": guest}))


def merge_guest(session: Session, guest: str) -> FormScreen:
    def merge(into: str) -> str:
        return session.desk.contacts.merge(guest, into, by=session.staff).name

    return FormScreen(session, Form("merge_guest", merge, {"guest": guest}))
