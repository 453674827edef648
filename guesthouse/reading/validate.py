"""Settles a whole message's acts against each other. This is code, so no reader can get round it.

A yes needs an open question, and nothing beside it that alters the offer. What is taken back is never asked.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from guesthouse.domain import acts
from guesthouse.domain.acts import Act
from guesthouse.reading.interpret import LEANING, act_for, alters_offer, gives_details, refund_act
from guesthouse.reading.rooms import FIELDS, read_request
from guesthouse.reading.services import own_service_act, read_units, with_their_details
from guesthouse.reading.situation import Reading, Situation
from guesthouse.text.clauses import is_question, size
from guesthouse.text.grammar.amounts import read_amounts, read_refund_amount
from guesthouse.text.words import any_of

Read = tuple[Reading, Act]

_BESIDE_AN_EMERGENCY = ("ask", "task", "book", "change", "cancel", "refund")
_WITH_A_TICKET = (acts.Emergency, acts.Person, acts.Task, acts.Complain)
_ONLY_A_DAY = 3
_ENDS_IN_A_FIGURE = re.compile(r"^\w+,? (\d+)\W*$")
_CALLS_OFF = {acts.Refund: "refund", acts.Cancel: "cancellation", acts.Change: "change", acts.Task: "task"}


def validate(readings: Sequence[Reading], situation: Situation) -> list[Read]:
    """One act or more for a whole message."""
    whole = replace(readings[0], text=" ".join(reading.text for reading in readings))
    if situation.emergency:
        # Its ticket shows staff the whole message, so only what is plainly something else is seen to.
        others = [each for each in readings if each.plain and each.family in _BESIDE_AN_EMERGENCY]
        others = [each for each in others if each.label not in ("task.lockout", "refund.mention")]
        alarm = next(
            (each for each in readings if each.family == "emergency"), replace(whole, confidence=1.0)
        )
        return [(alarm, acts.Emergency()), *_each(others, situation)]
    if situation.asked == "staff" and any(map(_answers_staff, readings)):
        others = [
            each for each in readings if each.family in ("ask", "task", "paid") and not _answers_staff(each)
        ]
        return [(whole, acts.Person("answer")), *_each(others, situation)]
    if resumed := _resumed(whole, readings, situation):
        return [resumed]
    read = _with_refund_settled(
        _each(_joined(with_their_details(readings, situation), situation), situation), situation
    )
    read = _with_yes_settled(_with_one_errand(_without_taken_back(read, situation)), whole, situation)
    return [each for each in read if not _is_aside(each[1], situation)] or read[-1:]


def with_worry(read: list[Read], words: str | None) -> list[Read]:
    """Words that may tell of an emergency are read by staff, and the message's requests are still served."""
    seen = any(isinstance(act, _WITH_A_TICKET) and not getattr(act, "service", None) for _, act in read)
    if not words or seen:
        return read
    worry = (Reading(words, "context", 1.0, by="rule"), acts.Person("unread"))
    return [*(each for each in read if not isinstance(each[1], acts.Chat | acts.Unclear)), worry]


def _is_aside(act: Act, situation: Situation) -> bool:
    """Beside a request, small talk needs no reply, nor does "anyone there?" while nothing waits."""
    idle_call = act == acts.Person("waiting") and not (situation.with_staff or situation.waiting)
    return idle_call or isinstance(act, acts.Chat | acts.Unclear)


def _each(readings: Sequence[Reading], situation: Situation) -> list[Read]:
    return [(reading, act_for(reading, situation)) for reading in readings]


def _answers_staff(reading: Reading) -> bool:
    return reading.label in (*LEANING, "change", "chat.offtopic") or not reading.plain


def _resumed(whole: Reading, readings: Sequence[Reading], situation: Situation) -> Read | None:
    """The request that waited for this message, unless the guest has plainly turned to something else."""
    pending = situation.pending
    if pending is None:
        return None
    if situation.asked == "confirm":
        # "No, 200" names another sum, which is asked back in its turn.
        named = refund_act(replace(whole, plain=False), situation)
        other_sum = read_amounts(whole.text) and named.amount != refund_act(pending, situation).amount
        return (whole, named) if other_sum and whole.family != "withdraw" else None
    if situation.asked == "route":
        return (pending, act_for(pending, situation)) if whole.family in ("yes", "ok") else None
    if situation.asked == "units":
        return _with_units(whole, readings, pending, situation)
    answers = ("lookup", "context", "book", "haggle", "paid", "yes", pending.family)
    if (
        situation.asked == "amount"
        and whole.family == "yes"
        and (figure := _ENDS_IN_A_FIGURE.search(whole.text))
    ):
        whole = whole if read_amounts(whole.text) else replace(whole, text=figure[1])
    if situation.asked == "amount" and read_refund_amount(whole.text):
        if all(each.family in answers or not each.plain for each in readings):
            return whole, refund_act(replace(whole, plain=True), situation)
    elif situation.asked == "reference":
        others = [each for each in readings if each.plain and each.family not in answers[:2]]
        if not others or (
            situation.names_booking and all(each.family in (*answers, "chat") for each in others)
        ):
            return pending, act_for(pending, situation)
    return None


def _with_units(
    whole: Reading, readings: Sequence[Reading], pending: Reading, situation: Situation
) -> Read | None:
    """The answer to "for how many days?". One that gives no number goes to staff."""
    task = act_for(pending, situation)
    if any(each.family in ("no", "withdraw", "cancel") and each.plain for each in readings):
        return whole, acts.Chat("fine")
    turned_away = any(each.plain and each.label not in (*LEANING, "book", "change") for each in readings)
    if isinstance(task, acts.Task) and task.service and not (turned_away and size(whole.text) > _ONLY_A_DAY):
        units = read_units(whole.text, situation.house.services[task.service], asked=True)
        if units:
            return pending, replace(task, units=units)
    return None if turned_away else (whole, acts.Person("unread"))


def _joined(readings: Sequence[Reading], situation: Situation) -> list[Reading]:
    """The dates may be in one sentence and the party in another, but a message asks for one stay."""
    stay = [each for each in readings if each.family in ("book", "change") or gives_details(each, situation)]
    stay = [each for each in stay if not own_service_act(each, situation)]
    # One end of the stay may be in a clause that, by itself, reads as news of an arrival.
    wider = [each for each in readings if each in stay or each.label == "arrival"]
    if stay and not _has_both_ends(stay, situation) and _has_both_ends(wider, situation):
        stay = wider
    if len(stay) < 2:
        return list(readings)
    order = ("book.another", "change", "book", "book.price")
    lead = next((each for label in order for each in stay if each.label == label), None)
    lead = lead or next(each for each in stay if each.label != "arrival")
    joined = replace(lead, text=" ".join(each.text for each in stay))
    news = [each for each in stay if each.label == "arrival" and size(each.text) > _ONLY_A_DAY]
    return [joined if each is stay[0] else each for each in readings if each not in stay[1:]] + news


def _has_both_ends(readings: Sequence[Reading], situation: Situation) -> bool:
    return read_request(" ".join(each.text for each in readings), situation).details.stay is not None


def _with_refund_settled(read: list[Read], situation: Situation) -> list[Read]:
    """A message asks for one refund, and whatever follows the asking may bear on its sum."""
    asking = [at for at, (_, act) in enumerate(read) if isinstance(act, acts.Refund)]
    if not asking:
        return read
    first, later = read[asking[0]][0], read[asking[0] :]
    sums = [
        at
        for at, (reading, _) in enumerate(later)
        if any(map(str.isdigit, reading.text))
        and not isinstance(later[at][1], acts.Ask | acts.Book | acts.Change | acts.Arrival)
    ]
    bearing = later[: max([*sums, asking[-1] - asking[0]]) + 1]
    plain = all(reading.plain and isinstance(act, acts.Refund) for reading, act in bearing)
    joined = replace(first, text=" ".join(reading.text for reading, _ in bearing), plain=plain)
    # A "no, wait" before another sum corrects it, and takes nothing back.
    others = [
        each
        for each in bearing
        if not isinstance(each[1], acts.Refund | acts.Haggle) and each[0].label not in LEANING
    ]
    return [*read[: asking[0]], (joined, refund_act(joined, situation)), *others, *later[len(bearing) :]]


def _without_taken_back(read: list[Read], situation: Situation) -> list[Read]:
    """A request that the same message goes on to take back is never made."""
    kept: list[Read] = []
    for reading, act in read:
        named = act.what if isinstance(act, acts.Withdraw) else None
        if isinstance(act, acts.Withdraw) or (reading.label == "no" and reading is read[-1][0]):
            for earlier in reversed(kept):
                what = getattr(earlier[1], "service", None) or _CALLS_OFF.get(type(earlier[1]))
                if what and named in (None, what):
                    kept.remove(earlier)
                    reading, act = (
                        replace(reading, text=f"{earlier[0].text} {reading.text}"),
                        acts.Withdraw(what),
                    )
                    break
                if what in ("refund", "cancellation") and named not in situation.waiting:
                    # "Keep it" may take back either. What it was read as calling off was never asked for.
                    kept.remove(earlier)
                    reading, act = earlier[0], acts.Person("unread")
                    break
        if not isinstance(act, acts.Withdraw) or act not in [each for _, each in kept]:
            kept.append((reading, act))
    return kept


def _with_one_errand(read: list[Read]) -> list[Read]:
    """A cancellation asks for a yes, so no other stay may open a question beside it."""
    if not any(isinstance(act, acts.Cancel) for _, act in read):
        return read
    # "The wedding was moved" is only the reason. With dates or a party it may be a wish, which staff read.
    return [
        (reading, acts.Person("unread") if isinstance(act, acts.Book | acts.Change) else act)
        for reading, act in read
        if not isinstance(act, acts.Change) or act.wanted.mentioned or is_question(reading.text)
    ]


def _departs_from_counter(text: str, situation: Situation) -> bool:
    """No one checks a yes to staff's offer afterwards, so it may name no other sum, room, day or party."""
    if not (offer := situation.offer) or not offer.numbers:
        return False
    room = read_request(text, situation, offer.details).room
    other_sum = {amount.value for amount in read_amounts(text)} - offer.sums
    return bool(other_sum) or room not in (None, *offer.numbers) or alters_offer(text, situation)


def _with_yes_settled(read: list[Read], whole: Reading, situation: Situation) -> list[Read]:
    """A yes counts only if nothing else in the message alters the offer, or hangs it on a condition."""
    if gave := any(isinstance(act, acts.Book | acts.Change) and act.wanted.mentioned for _, act in read):
        read = [each for each in read if not isinstance(each[1], acts.No)]
    said_yes = [each for each in read if isinstance(each[1], acts.Yes)]
    if not said_yes:
        # A yes to "which day?" shows that the guest takes something for settled that is not.
        unused = situation.asked in FIELDS and any(reading.family == "yes" for reading, _ in read)
        return [*read, (whole, acts.Person("unread"))] if unused and not gave else read
    stay = [each for each in read if isinstance(each[1], acts.Book | acts.Change)]
    against = any(isinstance(act, acts.No | acts.Haggle) or act == acts.Withdraw(None) for _, act in read)
    hedged = (
        against or any_of("clauses", "reservations").search(whole.text) or is_question(said_yes[0][0].text)
    )
    if _departs_from_counter(whole.text, situation):
        return [(whole, acts.Person("unread"))]
    if hedged or any(alters_offer(each.text, situation) or each.label == "book.price" for each, _ in stay):
        rest = [each for each in read if each not in said_yes and not isinstance(each[1], acts.No)]
        return rest or [(whole, acts.Person("unread"))]
    return [each for each in read if each not in stay and each not in said_yes[1:]]
