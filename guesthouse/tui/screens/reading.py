"""Reads the front screen's scene from the desk. It blocks, so it runs off the UI loop."""

from contextlib import suppress
from dataclasses import replace

from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Moment
from guesthouse.domain.conversation import FIRST_BRANCH, Branch, Guest
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.tui.scene import TURNS_A_PAGE, Limb, Scene, Wish


def read_scene(desk: Desk, wish: Wish) -> Scene:
    guests = desk.conversations.guests()
    guest = next((each for each in guests if each.name == wish.guest), None) or _opening_guest(guests)
    scene = Scene(
        house=desk.house,
        today=desk.now().date(),
        notices=tuple(filter(None, (desk.house_notice, desk.settings.tracing_notice))),
        status=desk.status(),
        inbox=tuple(desk.inbox.items()),
        guests=len(guests),
        unread=sum(each.unread for each in guests if each is not guest),
        forked=any(each.branch != FIRST_BRANCH for each in guests),
    )
    if guest is None:
        return scene
    wish = wish if guest.name == wish.guest else Wish(guest.name)
    messages, queued = desk.conversations.with_queue(guest.name, wish.messages + 1)
    branches = sorted(desk.timeline.branches(guest.name), key=lambda branch: not branch.current)
    scene = replace(
        scene,
        guest=guest,
        fork_point=branches[0].tip,
        limbs=tuple(_limb(desk, branch, wish) for branch in branches),
    )
    # The state needs LangGraph, and the first paint must not wait for that.
    if scene.status and (tip := branches[0].tip):
        scene = _with_moment(desk, scene, guest, wish, tip)
    if scene.past and scene.moment:
        messages, queued = desk.conversations.ending_at(scene.moment.step.message, wish.messages + 1), []
    elif guest.unread:
        # A full disk must not hide the conversation.
        with suppress(StorageError):
            desk.conversations.mark_read(guest.name)
    return replace(
        scene,
        bookings=tuple(desk.books.of_guest(guest.name)),
        messages=tuple(messages[-wish.messages :]),
        earlier=len(messages) > wish.messages,
        queued=tuple(queued),
    )


def _opening_guest(guests: list[Guest]) -> Guest | None:
    samples = [guest for guest in guests if guest.sample]
    return min(samples, key=lambda guest: guest.id) if samples else next(iter(guests), None)


def _limb(desk: Desk, branch: Branch, wish: Wish) -> Limb:
    wanted = wish.turns.get(branch.name, TURNS_A_PAGE if branch.current else 0)
    turns = desk.timeline.turns(branch.tip, wanted) if wanted and branch.tip else []
    listed = tuple(
        (turn, tuple(desk.timeline.steps_of(turn)) if turn.checkpoint in wish.opened else None)
        for turn in turns
    )
    return Limb(branch, listed, more=len(turns) == wanted > 0 and turns[-1].start is not None)


def _with_moment(desk: Desk, scene: Scene, guest: Guest, wish: Wish, tip: str) -> Scene:
    place = wish.place
    moment = _stored(desk, guest, place.checkpoint) if place else None
    if moment is None:
        place, moment = None, _stored(desk, guest, tip)
    if moment is None:
        return scene
    (turn,) = desk.timeline.turns(moment.step.id, 1)
    changed = frozenset(moment.changed)
    if place is None or place.whole_turn:
        start = _stored(desk, guest, turn.start)
        before = start.values if start else {}
        changed = frozenset(
            key for key, value in moment.values.items() if (value or None) != (before.get(key) or None)
        )
    just_decided = place is None and "settle" in moment.path
    return replace(
        scene,
        past=place,
        moment=moment,
        changed=changed,
        fork_point=turn.start if just_decided else moment.step.id,
    )


def _stored(desk: Desk, guest: Guest, checkpoint: str | None) -> Moment | None:
    """None where it has been pruned or cannot be read."""
    with suppress(DeskError):
        return desk.timeline.moment(guest.name, checkpoint) if checkpoint else None
    return None
