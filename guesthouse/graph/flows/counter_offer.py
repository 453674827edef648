"""Staff's counter-offer in the conversation: putting it to the guest, and their answer to it."""

from guesthouse.domain.conversation import Notice
from guesthouse.domain.requests import stay_in
from guesthouse.graph.escalation import hand_over, report_request, withdraw
from guesthouse.graph.flows import stays
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.phrasebook import request_report
from guesthouse.graph.state import Errand
from guesthouse.ledger import counter_offers, holds


def put(out: NodeOutput, notice: Notice) -> None:
    """Makes the offer the open question, in place of the request that it answers."""
    ledger, offer = out.ledger, out.ledger.requests.get(notice["request"])
    if offer.state != "open" and offer.effect is None:  # A fork is running this turn again.
        with ledger.transaction():
            if (asked := ledger.requests.get(notice["replaces"])).state == "open":
                holds.close(ledger, out.house, asked, "declined", offer.terms["offered_by"])
            holds.reopen(ledger, out.house, offer)
    out.update["open_requests"] = {notice["replaces"]: False, offer.id: offer.effect is None}
    out.caused(ledger.entries.about(offer.id)[0].number)
    if offer.effect is not None:
        return
    terms = {**offer.terms, "request": offer.id}
    errand: Errand = {"intent": "new", "replaces": offer.id, "offer": terms}
    if offer.kind == "change":
        errand = {"intent": "change", "booking": offer.bookings[0], "offer": terms}
    stays.keep_details(out, stay_in(terms).details(terms["guests"]))
    question = request_report(out.phrases, ledger, ledger.requests.get(offer.id))
    out.set(errand=errand, asked={"about": "confirm", "text": question}, with_staff=None)
    out.set(booking=offer.bookings[0] if len(offer.bookings) == 1 else None)


def ask_again(out: NodeOutput, offer_id: str) -> None:
    question = request_report(out.phrases, out.ledger, out.ledger.requests.get(offer_id))
    out.note(text=question, asks={"about": "confirm"})


def accept(out: NodeOutput, offer_id: str) -> None:
    """A replayed step finds it decided, and only reports that."""
    ledger = out.ledger
    out.set(errand=None)
    with ledger.transaction():
        offer = ledger.requests.get(offer_id)
        if offer.state == "open" and ledger.requests.decision(offer):
            return out.say("request.decided_meanwhile")
        if offer.state == "open" and offer.effect is None and counter_offers.ends(offer) <= ledger.now():
            withdraw(out, offer.id)
            return hand_over(out, "booking", out.words, "counter.too_late")
        if offer.state == "open":
            offer = counter_offers.accept(ledger, out.house, offer)
    report_request(out, offer)
    return out.caused(ledger.entries.about(offer.id)[-1].number)


def refuse(out: NodeOutput, offer_id: str) -> None:
    out.set(errand=None, asked=None)
    if withdraw(out, offer_id):
        out.done("counter.refused")
    else:
        out.say("request.decided_meanwhile")
