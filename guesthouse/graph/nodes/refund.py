"""Refunds. The house's rules judge the sum, and in any doubt the guest is asked first."""

from dataclasses import replace

from guesthouse.domain import acts
from guesthouse.domain.ledger import RULE, Booking, Decision, NewRequest
from guesthouse.domain.refunds import judge_refund
from guesthouse.graph.escalation import (
    add_to_last_item,
    already_asked,
    hand_over,
    report_request,
    submit,
    withdraw_named,
)
from guesthouse.graph.flows.stays import which_booking
from guesthouse.graph.output import NodeOutput, node
from guesthouse.graph.parts import act_of, stored_act, with_act
from guesthouse.graph.state import Part
from guesthouse.ledger.effects import carry_out


@node
def refund(out: NodeOutput) -> None:
    asked, cancels = out.state.get("asked"), any(each["intent"] == "cancel" for each in out.state["parts"])
    for part in out.parts("refund"):
        match act := act_of(out, part):
            case acts.Refund() | acts.Lookup("refund") if cancels:
                pass  # A cancellation brings its own refund, by the tiers.
            case acts.Refund():
                _consider(out, part, act, confirmed=False)
            case acts.Yes() if asked and isinstance(named := stored_act(asked["part"]), acts.Refund):
                _consider(out, {**asked["part"], "by": part["by"]}, named, confirmed=True)
            case acts.No():
                out.done("booking.dropped")
            case acts.Lookup("policy"):
                _explain_policy(out)
            case acts.Lookup():
                _give_status(out, part)
            case acts.Withdraw():
                withdraw_named(out, "refund")
            case _:
                add_to_last_item(out)


def _consider(out: NodeOutput, part: Part, act: acts.Refund, *, confirmed: bool) -> None:
    booking = which_booking(out, part, paid=True)
    if booking and act.doubt == "amount":
        out.ask({"about": "amount", "part": part}, "refund.how_much", currency=out.house.currency)
    elif booking:
        # One transaction, so that the limit counts every refund made before this one.
        with out.ledger.transaction():
            _judge(out, part, act, out.ledger.bookings.get(booking.reference), confirmed)


def _judge(out: NodeOutput, part: Part, act: acts.Refund, booking: Booking, confirmed: bool) -> None:
    reference, policy = booking.reference, out.house.refunds
    signature = f"refund {reference} " + ("all" if act.amount is None else f"{act.amount:.2f}")
    if already_asked(out, signature):
        return
    amount = booking.refundable if act.amount is None else act.amount
    verdict = judge_refund(booking, amount, policy, out.today)
    granted_before = any(each.effect for each in out.ledger.requests.like(out.guest, signature))
    if verdict == "too_much":
        most = booking.refundable
        out.ask({"about": "amount", "part": part}, "refund.too_much", reference=reference, most=most)
    elif verdict in ("nothing_left", "too_late"):
        out.say(f"refund.{verdict}", reference=reference, days=policy.window_days)
    elif not confirmed and (granted_before or act.doubt or part["by"] == "model"):
        phrase = "refund.another" if granted_before else "refund.confirm"
        named = with_act(part, replace(act, doubt=None))
        out.ask({"about": "confirm", "part": named}, phrase, amount=amount, reference=reference)
    else:
        words = out.words if part["text"] in out.words else f"{part['text']}\n{out.words}"
        # A sum that the guest did not name, or a yes that only a model heard, is never paid unseen.
        automatic = verdict == "automatic" and act.amount is not None and part["by"] != "model"
        if not automatic and _waiting(out, reference) >= out.house.limits.open_refunds:
            hand_over(out, "limit", words, "limit.open_refunds", reference=reference)
            return
        request = submit(out, NewRequest("refund", signature, {}, amount, words, reference))
        if automatic:
            why = f"Within the automatic limit of {out.house.money(policy.automatic_limit)}."
            out.ledger.requests.decide(request, Decision(True, amount, RULE, why, out.ledger.now()))
            report_request(out, carry_out(out.ledger, out.house, request.id))


def _waiting(out: NodeOutput, reference: str) -> int:
    """From every guest who has a part in the booking."""
    return sum(
        each.kind == "refund" and reference in each.bookings for each in out.ledger.requests.undecided()
    )


def _give_status(out: NodeOutput, part: Part) -> None:
    if booking := which_booking(out, part, paid=True):
        out.note(refunds=booking.reference)
        # The guest waits for money that the ledger knows nothing of, or takes for paid out.
        owed = any(each.status == "owed" for each in out.ledger.refunds.of_booking(booking.reference))
        if not owed and not out.state["open_requests"]:
            hand_over(out, "payment", out.words, "ticket.unclear")


def _explain_policy(out: NodeOutput) -> None:
    phrases = out.phrases
    tiers = sorted((tier for tier in out.house.cancellation if tier.percent), key=lambda t: -t.days_before)
    sentences = []
    for tier in tiers:
        phrase = "refund.tier_deposit" if tier.keep_deposit else "refund.tier"
        if tier.keep_deposit and tier.percent == 100:
            phrase = "refund.deposit_kept" if tier.days_before else "refund.deposit_kept_after"
        sentences.append(phrases(phrase, days=phrases.count(tier.days_before, "day"), percent=tier.percent))
    if not tiers or tiers[-1].days_before:
        sentences.append(phrases("refund.last_tier" if tiers else "refund.no_tiers"))
    sentences.append(phrases("refund.window", days=out.house.refunds.window_days))
    out.note(text=phrases.sentences(*sentences))
