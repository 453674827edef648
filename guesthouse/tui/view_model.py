"""What the front screen shows, as plain data, and how it is read from the desk."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from guesthouse.desk import views
from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Event, InboxItem, Queued, Snapshot, Status
from guesthouse.domain.channels import Attachment, Reply
from guesthouse.domain.conversation import FIRST_BRANCH, Branch, Guest, Message, PastTurn, Step
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.text.words import data_file

SUGGESTIONS = data_file("suggestions")["suggestions"]
MESSAGES_A_PAGE = 60
TURNS_A_PAGE = 30


@dataclass(frozen=True)
class HistoryPosition:
    """A checkpoint, as History lists it."""

    branch: str
    checkpoint: str
    whole_turn: bool
    """It stands for its turn, and not only for the step that made it."""


@dataclass(frozen=True)
class Selection:
    """What the operator has asked to see."""

    guest: str | None = None
    place: HistoryPosition | None = None
    """None is the present."""
    pages: int = 1
    turns: Mapping[str, int] = field(default_factory=dict)
    """How many, by branch. The current branch has a page unless this says otherwise."""
    opened: frozenset[str] = frozenset()
    """The turns, by checkpoint, whose steps are listed."""


@dataclass(frozen=True)
class BranchHistory:
    """One branch in History."""

    branch: Branch
    turns: tuple[tuple[PastTurn, tuple[Step, ...] | None], ...]
    """Newest first, each with its steps if it has been opened."""
    more: bool


@dataclass(frozen=True, kw_only=True)
class ViewModel:
    house: House
    is_sample: bool
    now: datetime
    notices: tuple[str, ...]
    status: Status | None
    inbox: tuple[InboxItem, ...]
    guests: int
    unread: tuple[str, ...]
    """The other guests who have words that staff have not seen."""
    arrivals: tuple[Booking, ...]
    forked: bool
    """Whether any guest is on a fork."""
    to_review: tuple[Reply, ...] = ()
    """Replies that wait for staff or have failed: this guest's first, then the oldest."""
    replies: tuple[Reply, ...] = ()
    """How each reply that is shown has fared on its channel."""
    files: tuple[Attachment, ...] = ()
    guest: Guest | None = None
    bookings: tuple[Booking, ...] = ()
    messages: tuple[Message, ...] = ()
    earlier: bool = False
    queued: tuple[Queued, ...] = ()
    histories: tuple[BranchHistory, ...] = ()
    past: HistoryPosition | None = None
    snapshot: Snapshot | None = None
    changed: frozenset[str] = frozenset()
    fork_point: str | None = None
    """Where Fork starts: the checkpoint shown, or the wait that staff have just decided."""

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def guest_name(self) -> str | None:
        return self.guest.name if self.guest else None

    def began_by(self, moment: datetime | None) -> bool:
        """Whether this conversation was under way by then. One with earlier pages is taken to have been."""
        return bool(moment and self.messages and (self.earlier or self.messages[0].at <= moment))

    @property
    def first_in_inbox(self) -> InboxItem | None:
        """An emergency, else this guest's, with a request before a ticket."""
        return min(
            self.inbox,
            key=lambda item: (not item.urgent, item.guest != self.guest_name, item.kind == "ticket"),
            default=None,
        )


@dataclass
class RunningTurn:
    """A turn under way in this process, as its events have told it."""

    node: str | None = None
    snapshot: Snapshot | None = None
    steps: list[Step] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)
    drafts: dict[int, str] = field(default_factory=dict)
    ended: bool = False

    def apply(self, event: Event) -> None:
        match event:
            case views.NodeBegan():
                self.node = event.node
            case views.Checkpointed():
                self.snapshot = event.snapshot
                self.steps.append(event.snapshot.step)
                self.changed.update(event.snapshot.changed)
                for part, each in enumerate(event.snapshot.slices):
                    if each.outcome != "drafted":
                        self.drafts.pop(part, None)
            case views.Drafting():
                self.drafts[event.part] = event.text
            case views.TurnEnded():
                self.node, self.drafts, self.ended = None, {}, True


def read_view(desk: Desk, selection: Selection) -> ViewModel:
    """It blocks, so it runs off the UI loop."""
    guests = desk.conversations.guests()
    guest = next((each for each in guests if each.name == selection.guest), None) or _opening_guest(guests)
    to_review = [reply for reply in desk.outbox.unsent() if reply.state != "waiting"]
    view = ViewModel(
        to_review=tuple(sorted(to_review, key=lambda reply: reply.guest != (guest and guest.id))),
        house=desk.house,
        is_sample=desk.is_sample,
        now=desk.now(),
        notices=tuple(filter(None, (desk.house_notice, desk.settings.tracing_notice))),
        status=desk.status(),
        inbox=tuple(desk.inbox.items()),
        guests=len(guests),
        unread=tuple(each.name for each in guests if each.unread and each is not guest),
        arrivals=desk.books.today().arrivals,
        forked=any(each.branch != FIRST_BRANCH for each in guests),
    )
    if guest is None:
        return view
    selection = selection if guest.name == selection.guest else Selection(guest.name)
    shown = selection.pages * MESSAGES_A_PAGE
    messages, queued = desk.conversations.with_queue(guest.name, shown + 1)
    branches = sorted(desk.timeline.branches(guest.name), key=lambda branch: not branch.current)
    histories = tuple(_branch_history(desk, branch, selection) for branch in branches)
    view = replace(view, guest=guest, fork_point=branches[0].tip, histories=histories)
    # The state needs LangGraph, and the first paint must not wait for that.
    if view.status and (tip := branches[0].tip):
        view = _with_snapshot(desk, view, guest, selection, tip)
    if view.past and view.snapshot:
        messages, queued = desk.conversations.ending_at(view.snapshot.step.message, shown + 1), []
    elif guest.unread:
        # A full disk must not hide the conversation.
        with suppress(StorageError):
            desk.conversations.mark_read(guest.name)
    return replace(
        view,
        bookings=tuple(desk.books.of_guest(guest.name)),
        messages=tuple(messages[-shown:]),
        earlier=len(messages) > shown,
        queued=tuple(queued),
        replies=tuple(desk.outbox.of_guest(guest.name, messages[0].id if messages else 0)),
        files=tuple(desk.attachments.of_guest(guest.name)),
    )


def _opening_guest(guests: list[Guest]) -> Guest | None:
    samples = [guest for guest in guests if guest.sample]
    return min(samples, key=lambda guest: guest.id) if samples else next(iter(guests), None)


def _branch_history(desk: Desk, branch: Branch, selection: Selection) -> BranchHistory:
    wanted = selection.turns.get(branch.name, TURNS_A_PAGE if branch.current else 0)
    turns = desk.timeline.turns(branch.tip, wanted) if wanted and branch.tip else []
    listed = tuple(
        (turn, tuple(desk.timeline.steps_of(turn)) if turn.checkpoint in selection.opened else None)
        for turn in turns
    )
    return BranchHistory(branch, listed, more=len(turns) == wanted > 0 and turns[-1].start is not None)


def _with_snapshot(desk: Desk, view: ViewModel, guest: Guest, selection: Selection, tip: str) -> ViewModel:
    place = selection.place
    snapshot = _stored(desk, guest, place.checkpoint) if place else None
    if snapshot is None:
        place, snapshot = None, _stored(desk, guest, tip)
    if snapshot is None:
        return view
    (turn,) = desk.timeline.turns(snapshot.step.id, 1)
    changed = frozenset(snapshot.changed)
    if place is None or place.whole_turn:
        start = _stored(desk, guest, turn.start)
        before = start.values if start else {}
        changed = frozenset(
            key for key, value in snapshot.values.items() if (value or None) != (before.get(key) or None)
        )
    just_decided = place is None and "settle" in snapshot.path
    fork_point = turn.start if just_decided else snapshot.step.id
    return replace(view, past=place, snapshot=snapshot, changed=changed, fork_point=fork_point)


def _stored(desk: Desk, guest: Guest, checkpoint: str | None) -> Snapshot | None:
    """None where it has been pruned or cannot be read."""
    with suppress(DeskError):
        return desk.timeline.snapshot(guest.name, checkpoint) if checkpoint else None
    return None
