"""Pickups, late check-outs and the owner's own services. Once staff confirm one, it goes on the bill."""

from typing import Any

from guesthouse.domain.acts import Task
from guesthouse.domain.house import SERVICES, Service
from guesthouse.domain.ledger import NewRequest
from guesthouse.domain.text import in_language
from guesthouse.graph.escalation import already_asked, hand_over, report_request, submit, withdraw
from guesthouse.graph.flows.stays import which_booking
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Part


def arrange(out: NodeOutput, part: Part, key: str, task: Task) -> None:
    service = out.house.services.get(key)
    if service is None:  # The owner has dropped it since the message was read.
        hand_over(out, "task", out.words)
    elif task.only_price:
        out.note(text=_price_line(out, key, service))
    elif task.out_of_hours:
        hand_over(out, "task", out.words, "service.out_of_hours", terms=_price_line(out, key, service))
    elif service.unit == "trip" or task.units:
        _request(out, part, key, service, task)
    elif out.state.get("errand"):  # A question now would take the place of the one about their room.
        out.note(text=_price_line(out, key, service))
        hand_over(out, "task", out.words)
    else:
        question = out.phrases.sentences(
            _price_line(out, key, service), out.phrases(f"how_many.{service.unit}")
        )
        out.note(text=question, asks={"about": "units", "part": part})


def _price_line(out: NodeOutput, key: str, service: Service) -> str:
    phrases = out.phrases
    price = phrases(f"per.{service.unit}", price=service.price)
    line = phrases("service.price", service=phrases.service({"service": key}), price=price)
    return phrases.sentences(line, *phrases.service_hours(key))


def _request(out: NodeOutput, part: Part, key: str, service: Service, task: Task) -> None:
    reference = None
    # Only a late check-out needs a room. For the rest, staff see that there is no booking.
    if key == "late_checkout" or out.stays_ahead() or out.state.get("named_bookings") is not None:
        if not (booking := which_booking(out, part)):
            return
        if not out.is_ahead(booking):
            out.say("change.too_late", reference=booking.reference)
            return
        reference = booking.reference
    count, signature = (task.units or 1) * task.times, f"service {key} {reference}"
    terms: dict[str, Any] = {"service": key}
    if service.name:
        terms["name"] = in_language(service.name, "en")
    if service.unit != "trip" or count > 1:
        terms |= {"count": count, "rate": f"{service.price:.2f}"}
    if key not in SERVICES:  # A stay has one pickup, but may have many tours.
        terms["day"] = task.day and task.day.isoformat()
        signature += f" {count} {task.day}"
    arranged = [each for each in out.ledger.requests.like(out.guest, signature) if each.effect]
    if arranged and reference and (key in SERVICES or task.day):
        report_request(out, arranged[-1])
    elif not already_asked(out, signature):
        _withdraw_earlier(out, terms)
        words = "\n".join(
            dict.fromkeys([out.words] if part["text"] in out.words else [part["text"], out.words])
        )
        submit(out, NewRequest("service", signature, terms, service.price * count, words, reference))


def _withdraw_earlier(out: NodeOutput, terms: dict[str, Any]) -> None:
    """Another number for the same service and day is a correction."""
    for request in map(out.ledger.requests.get, out.state.get("open_requests", [])):
        same = "day" in terms and all(request.terms.get(key) == terms[key] for key in ("service", "day"))
        if same and withdraw(out, request.id):
            out.say("service.replaces")
