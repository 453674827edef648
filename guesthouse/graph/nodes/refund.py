"""Refunds. Code reads the sum, the house's rules judge it, and no wording changes either."""

from decimal import Decimal

from langgraph.runtime import Runtime

from guesthouse.domain.ledger import RULE, Ask, Booking, Decision
from guesthouse.domain.refunds import judge_refund
from guesthouse.graph import afterthoughts
from guesthouse.graph.claims import which_booking
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import Part, State, Update
from guesthouse.ledger.effects import carry_out
from guesthouse.text.grammar.amounts import read_refund_amount


def refund(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    parts = list(clerk.parts("refund"))
    if parts[0]["intent"] in ("withdraw", "add"):
        afterthoughts.attend(clerk, parts[0])
        return clerk.update
    asks = [part for part in parts if part["intent"] not in ("policy", "status")]
    # A cancellation brings its own refund, by the tiers.
    cancelling = any(part["intent"] == "cancel" for part in state["parts"])
    if any(part["intent"] == "policy" for part in parts):
        _explain_policy(clerk)
    if asks and not cancelling:
        _consider(clerk, asks[0] | {"text": " ".join(part["text"] for part in asks)})
    elif statuses := [part for part in parts if part["intent"] == "status"]:
        booking = which_booking(clerk, statuses[0], lambda booking: booking.paid > 0)
        if booking:
            clerk.note(refunds=booking.reference)
    return clerk.update


def _consider(clerk: Clerk, part: Part) -> None:
    booking = which_booking(clerk, part, lambda booking: booking.paid > 0)
    if booking is None:
        return
    asked = read_refund_amount(part["text"])
    if asked == "unclear" or (asked and asked.currency not in (None, clerk.house.currency)):
        clerk.ask({"about": "amount", "part": part}, "refund.how_much", currency=clerk.house.currency)
        return
    # One transaction, so that the limit counts every refund made before this one.
    with clerk.ledger.transaction():
        _judge(clerk, part, clerk.ledger.bookings.get(booking.reference), asked.value if asked else None)


def _judge(clerk: Clerk, part: Part, booking: Booking, asked: Decimal | None) -> None:
    signature = f"refund {booking.reference} " + ("all" if asked is None else f"{asked:.2f}")
    if clerk.already_asked(signature):
        return
    amount = booking.refundable if asked is None else asked
    policy = clerk.house.refunds
    verdict = judge_refund(booking, amount, policy, clerk.today)
    if verdict == "too_much":
        clerk.ask(
            {"about": "amount", "part": part},
            "refund.too_much",
            reference=booking.reference,
            most=booking.refundable,
        )
    elif verdict in ("nothing_left", "too_late"):
        clerk.say(f"refund.{verdict}", reference=booking.reference, days=policy.window_days)
    else:
        words = clerk.state["incoming"]["text"]
        words = words if part["text"] in words else f"{part['text']}\n{words}"
        request = clerk.file(Ask("refund", signature, {}, amount, words, booking.reference))
        # A sum that the guest did not name, or a route that a model guessed, is never paid unseen.
        if verdict == "automatic" and asked is not None and part["by"] != "model":
            why = f"Within the automatic limit of {clerk.house.money(policy.automatic_limit)}."
            clerk.ledger.requests.decide(request, Decision(True, amount, RULE, why, clerk.ledger.now()))
            request = carry_out(clerk.ledger, clerk.house, request.id)
        clerk.report(request)


def _explain_policy(clerk: Clerk) -> None:
    voice = clerk.voice
    tiers = sorted((tier for tier in clerk.house.cancellation if tier.percent), key=lambda t: -t.days_before)
    sentences = [
        voice("refund.tier", days=voice.count(t.days_before, "day"), percent=t.percent) for t in tiers
    ]
    if not tiers or tiers[-1].days_before:
        sentences.append(voice("refund.last_tier" if tiers else "refund.no_tiers"))
    sentences.append(voice("refund.window", days=clerk.house.refunds.window_days))
    clerk.note(text=voice.listed(sentences, by="sentences"))
