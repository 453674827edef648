"""The one-line bars around the conversation."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from guesthouse.desk.timeline import short_id
from guesthouse.desk.views import InboxItem
from guesthouse.domain.text import one_line
from guesthouse.tui.keys import key_for
from guesthouse.tui.language import tr
from guesthouse.tui.text import ACCENT, BAD, MUTED, WARNING, WORDS, Row, Sheet, aside, shortened, text, worded
from guesthouse.tui.view_model import ViewModel
from guesthouse.tui.widgets.controls import ActionButton, Chip

PANELS = ("chat", "history", "state", "routing")
# A house with more guests or messages than this needs no hints.
_FEW_GUESTS = 5
_FIRST_MESSAGES = 20
_FORK_KEY, _INBOX_KEY = key_for("guest('fork')"), key_for("open('inbox')")
_RELEASE_KEY, _EDIT_KEY, _DROP_KEY = (key_for(f"review('{each}')") for each in ("release", "edit", "drop"))
_NO_MODEL = "Quoting the guides. Ollama adds a model."


class Bar(Horizontal):
    def chip(self, id: str) -> Chip:
        return self.query_one(f"#{id}", Chip)

    def say(self, *pieces: str | tuple[str, str]) -> None:
        self.query_one(".words", Static).update(text(*pieces), layout=False)


class TopBar(Bar):
    def compose(self) -> ComposeResult:
        yield Static(id="house")
        yield Chip("Guests ▾", "open('guests')", id="guests")
        yield Chip("", "guest('branches')", id="branches")
        yield Static(classes="words")
        yield Chip("", "open('guests')", id="unread")
        yield Chip(WORDS["report"]["title"], "open('report')", id="report")
        yield Chip("Inbox", "open('inbox')", id="inbox")

    def show(self, view: ViewModel, *, staff_view: bool) -> None:
        guest, waiting = view.guest, len(view.inbox)
        rooms = dict.fromkeys(each.room for each in view.bookings if each.status == "confirmed")
        if (house := self.query_one("#house", Static)).content != view.house.name:
            house.update(text((view.house.name, ACCENT)))
        self.chip("guests").relabel(f"{shortened(guest.name, 22)} ▾" if guest else tr("No guests yet ▾"))
        self.chip("branches").relabel(tr(f"branch {shortened(guest.branch, 10)} ▾") if guest else "")
        self.chip("branches").display = guest is not None
        self.say((tr(f"room {', '.join(rooms)}") if rooms else "", MUTED))
        self.chip("unread").relabel(tr(f"{len(view.unread)} unread"))
        self.chip("unread").display = bool(view.unread) and not staff_view
        self.chip("inbox").relabel(tr(f"{waiting} waiting" if waiting else "Inbox empty"))
        self.chip("inbox").set_class(bool(waiting), "warn")


class SetupBar(Bar):
    def compose(self) -> ComposeResult:
        yield Static(text(WORDS["setup"]["banner"]), classes="words")
        yield Chip(WORDS["guides"]["learn"], "open('learn')", id="learn")
        yield Chip(WORDS["setup"]["offer"], "open('setup')", id="setup", classes="main")
        yield Chip("×", "hide_setup", classes="quiet")


class ReplayBar(Bar):
    def compose(self) -> ComposeResult:
        yield Static(text(WORDS["replay"]["offer"]), classes="words")
        yield Chip(WORDS["replay"]["button"], "replay", classes="main")
        yield Chip("×", "hide_replay", classes="quiet")


class PanelTabs(Bar):
    """Where there is room for only one panel at a time."""

    def compose(self) -> ComposeResult:
        for panel in PANELS:
            yield ActionButton(panel.title(), f"panel('{panel}')", id=f"tab-{panel}")

    def show(self, current: str) -> None:
        for panel in PANELS:
            self.query_one(f"#tab-{panel}").set_class(panel == current, "main")


class PastBar(Bar):
    def compose(self) -> ComposeResult:
        yield Static(classes="words")
        yield Chip(f"Fork {_FORK_KEY}", "guest('fork')", id="fork-past")
        yield Chip(f"Back to now {key_for('back')}", "present")

    def show(self, view: ViewModel) -> None:
        if view.past and view.snapshot:
            step = view.snapshot.step
            self.say(
                (tr("THE PAST "), "bold"),
                tr(f" {view.past.branch} at {short_id(step.id)} · "),
                tr(step.summary),
            )


class Banner(Bar):
    def compose(self) -> ComposeResult:
        yield Static(classes="words")
        yield Chip(f"Review {_INBOX_KEY}", "open('inbox')", id="review", classes="warn")

    def show(self, item: InboxItem | None, waiting: int, guest: str | None) -> None:
        self.display = item is not None
        if item:
            self.set_class(item.urgent, "urgent")
            count = f" ({waiting})" if waiting > 1 else ""
            whose = "" if item.guest in (guest, "") else f"{shortened(item.guest, 20)}: "
            self.say((tr("NEEDS STAFF") + f"{count} ", "bold"), f" {whose}{tr(item.summary)}")


class ReviewBar(Bar):
    """The next reply that needs staff. Another guest's must be opened before it can be sent."""

    def compose(self) -> ComposeResult:
        words = WORDS["review"]
        yield Static(classes="words")
        yield Chip("", "review('release')", id="release_reply", classes="main")
        yield Chip(f"{words['edit']} {_EDIT_KEY}", "review('edit')", id="edit_reply")
        yield Chip(f"{words['drop']} {_DROP_KEY}", "review('drop')", id="drop_reply")

    def show(self, view: ViewModel) -> None:
        self.display = bool(view.to_review)
        if view.to_review:
            reply, words = view.to_review[0], WORDS["review"]
            here = view.guest is not None and reply.guest == view.guest.id and not view.past
            count = f" ({len(view.to_review)})" if len(view.to_review) > 1 else ""
            self.say((f"{words[reply.state]}{count} ", "bold"), one_line(reply.text) if here else reply.name)
            self.chip("release_reply").relabel(f"{words['send' if here else 'open']} {_RELEASE_KEY}")
            self.chip("edit_reply").display = self.chip("drop_reply").display = here


class HintBar(Bar):
    def compose(self) -> ComposeResult:
        yield Static(classes="words")
        yield Chip("", "guest('fork')", id="hinted")
        yield Chip("×", "hide_hints", classes="quiet")

    def show(self, view: ViewModel, *, wanted: bool) -> None:
        step = _next_step(view) if wanted else None
        self.display = step is not None
        if step:
            hint, button = WORDS["hints"][step], self.chip("hinted")
            self.say((tr("Tip "), ACCENT), hint["words"])
            button.relabel(hint.get("button", "").format(key=_FORK_KEY))
            button.display, button.action = "button" in hint, f"screen.{hint.get('action')}"


def _next_step(view: ViewModel) -> str | None:
    """The hint that a newcomer gets: ask, review, fork. After a fork there is none."""
    guest, snapshot = view.guest, view.snapshot
    if guest is None or snapshot is None or view.past or view.guests > _FEW_GUESTS or view.forked:
        return None
    if len(view.messages) > _FIRST_MESSAGES:
        return None
    if "settle" in snapshot.path:
        return "fork"
    if snapshot.values.get("open_requests"):
        return "inbox"
    if guest.sample and len(view.messages) <= 4 and not snapshot.values.get("asked"):
        return "try_approval"
    return None


class Tools(Bar):
    def compose(self) -> ComposeResult:
        yield Chip("Copy reply", "copy_reply")
        yield Chip(WORDS["correct"]["chip"], "guest('correct')", id="correct")
        yield Chip("Take over", "take_over")
        yield Chip("As staff", "switch_role")
        yield Chip("Memory", "guest('memory')", id="memory")
        yield Chip(WORDS["actions"]["guest('files')"][0], "guest('files')", id="files")
        yield Static(classes="words")
        yield Chip(f"Stop {key_for('back')}", "stop", classes="bad")
        yield Chip("Send", "send", classes="main")

    def show(self, view: ViewModel, *, as_staff: bool, working: bool) -> None:
        taken = bool(view.guest and view.guest.taken_by)
        self.chip("take_over").relabel(tr("Hand back" if taken else "Take over"))
        self.chip("take_over").set_class(taken, "warn")
        self.chip("switch_role").relabel(tr("As guest" if as_staff else "As staff"))
        self.chip("files").display = bool(view.files)
        self.chip("send").set_class(as_staff, "staff")
        self.chip("stop").display = working


class StatusBar(Bar):
    def compose(self) -> ComposeResult:
        yield Chip("Model ▾", "model")
        yield Sheet()
        yield Chip("", "switch_view")
        yield Chip("", "open('staff_name')", id="staff_name", classes="quiet")
        yield Chip("◐", "app.toggle_dark", id="theme", classes="quiet")

    def show(
        self, view: ViewModel, progress: str | None, outage: str | None, staff: str, *, staff_view: bool
    ) -> None:
        other_view = WORDS["staff_view"]["to_graph" if staff_view else "to_staff"]
        self.chip("switch_view").relabel(other_view.format(key=key_for("switch_view").replace("Ctrl+", "^")))
        status = view.status
        model = status.model if status else None
        self.chip("model").relabel(f"{shortened(model or tr('Model' if progress else 'No model'), 24)} ▾")
        self.chip("staff_name").relabel(tr(f"Staff: {shortened(staff, 12)}"))
        rows = [aside(progress)] if progress else []
        if status and status.model_notice:
            rows.append(Row(worded((status.model_notice, WARNING if model else MUTED))))
        elif not progress:
            rows.append(aside("Drafts are checked before sending." if model else _NO_MODEL))
        if status and status.word_matching:
            rows.append(Row(text((tr("Word matching only. "), WARNING), tr(status.encoder_notice or ""))))
        rows += [Row(worded((notice, WARNING))) for notice in view.notices]
        self.query_one(Sheet).show([Row(text((tr(outage), BAD)))] if outage else rows)
