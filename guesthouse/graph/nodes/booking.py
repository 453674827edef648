"""Everything about a room: quoting, holding, changing, cancelling, looking up, and the services."""

from guesthouse.domain import acts
from guesthouse.domain.text import one_line
from guesthouse.graph.escalation import (
    add_to_last_item,
    booked_elsewhere,
    drop_errand,
    hand_over,
    withdraw_named,
)
from guesthouse.graph.flows import change, counter_offer, reserve, services
from guesthouse.graph.flows.stays import known_details, look_up
from guesthouse.graph.output import NodeOutput, node
from guesthouse.graph.parts import act_of
from guesthouse.graph.state import Part, counter_offer_id

_ACCEPT = {"new": reserve.accept, "change": change.accept, "cancel": change.accept_cancellation}
_MESSAGES_KEPT, _WORDS_SHOWN = 4, 200


@node
def booking(out: NodeOutput) -> None:
    for part in out.parts("booking"):
        _attend(out, part, act_of(out, part))
    if errand := out.update.get("errand"):
        said = [*errand.get("words", []), one_line(out.words, _WORDS_SHOWN)]
        out.set(errand=errand | {"words": said[-_MESSAGES_KEPT:]})


def _kept_booking(out: NodeOutput, act: acts.Book) -> str | None:
    """After a fork, other dates for a room that was kept are a change to it, and no second booking."""
    stay, errand = act.wanted.details.stay, out.state.get("errand")
    kept = booked_elsewhere(out, stay) if stay and not (errand and "beside" in errand) else None
    if kept is None or kept.effect is None or len(kept.bookings) > 1:
        return None
    return None if out.ledger.bookings.get(kept.bookings[0]).stay == stay else kept.bookings[0]


def _repeats(out: NodeOutput, wanted: acts.StayRequest) -> bool:
    """Whether the guest wants nothing other than the offer in hand."""
    return wanted.details == known_details(out.state) and not (wanted.kinds or wanted.rooms or wanted.problem)


def _attend(out: NodeOutput, part: Part, act: acts.Act) -> None:
    errand = out.state.get("errand")
    if errand and "booking" in errand and errand["booking"] not in {b.reference for b in out.bookings()}:
        out.set(errand=(errand := None))  # Staff have unlinked it since.
    offered = counter_offer_id(errand)
    match act:
        case acts.Yes() if offered:
            counter_offer.accept(out, offered)
        case acts.No(later=False) | acts.Withdraw(None | "booking" | "change") if offered:
            counter_offer.refuse(out, offered)
        case acts.No() if offered:
            out.set(asked=None)
            out.say("counter.later")
        case acts.Book(continues=True) | acts.Change(continues=True) if offered and _repeats(out, act.wanted):
            counter_offer.ask_again(out, offered)
        case acts.Yes() if errand and "offer" in errand:
            _ACCEPT[errand["intent"]](out, errand, "\n".join([*errand.get("words", []), part["text"]]))
        case acts.No(later) if errand and (later or errand["intent"] == "new"):
            out.set(asked=None)
            out.say("booking.later" if later else "booking.not_that")
        case acts.No():
            drop_errand(out)
        case acts.Book(another=False) if kept := _kept_booking(out, act):
            out.set(booking=kept, asked=None)
            change.offer(out, {"intent": "change", "booking": kept}, act.wanted)
        case acts.Book(continues=True) if errand:
            reserve.offer(out, errand, act.wanted, with_rates=act.price)
        case acts.Book():
            reserve.begin(out, act)
        case acts.Change(continues=True) if errand:
            change.offer(out, errand, act.wanted)
        case acts.Change():
            change.begin(out, part, act.wanted)
        case acts.Cancel():
            change.begin_cancellation(out, part)
        case acts.Lookup():
            look_up(out, part)
        case acts.Task(service) if service:
            services.arrange(out, part, service, act)
        case acts.Withdraw(what):
            withdraw_named(out, what)
        case acts.Addition():
            add_to_last_item(out)
        case _:
            hand_over(out, "booking", out.words, "ticket.unclear")
