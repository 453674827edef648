"""Staff's review of a reply that waits to go out on a channel: sending, editing or dropping it."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.domain.channels import Reply
from guesthouse.tui.screens.base import DeskScreen, Dialog, Session
from guesthouse.tui.text import WORDS, Sheet, aside
from guesthouse.tui.widgets.controls import ActionButton, TextBox, foot


class ReplyReview:
    """The action `review('release')` calls `release`."""

    def __init__(self, front: DeskScreen[None], reply: Reply) -> None:
        self._front, self._reply, self._outbox = front, reply, front.desk.outbox

    def release(self) -> None:
        self._front.perform(lambda: self._outbox.release(self._reply.id, by=self._front.session.staff))

    def edit(self) -> None:
        self._front.app.push_screen(EditReplyScreen(self._front.session, self._reply))

    def drop(self) -> None:
        self._front.perform(lambda: self._outbox.drop(self._reply.id))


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
