"""Fills in the desk's sentences, in one guest's language. Reports follow the ledger as it is now."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from guesthouse.domain.conversation import Notice
from guesthouse.domain.deposits import deposit_due
from guesthouse.domain.house import House
from guesthouse.domain.ledger import RULE, Booking, Request
from guesthouse.domain.money import ZERO
from guesthouse.domain.requests import repriced, stay_in
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import in_language
from guesthouse.ledger import counter_offers
from guesthouse.ledger.holds import has_lapsed
from guesthouse.store.ledger import Ledger
from guesthouse.text.calendar import spell_date
from guesthouse.text.words import data_file


@dataclass(frozen=True)
class Phrasebook:
    house: House
    language: str
    today: date

    def __call__(self, phrase: str, **values: object) -> str:
        """Amounts, dates and stays are put into words."""
        section, _, key = phrase.partition(".")
        sentence: str = data_file(f"phrases/{self.language}")[section][key]
        return sentence.format_map({name: self._words(v) for name, v in values.items()})

    def count(self, number: int, noun: str, **values: object) -> str:
        return self(f"count.{noun}" if number == 1 else f"count.{noun}s", number=number, **values)

    def listed(self, items: Iterable[object], by: str = "comma") -> str:
        return self(f"join.{by}").join(map(self._words, items))

    def sentences(self, *sentences: str) -> str:
        return self.listed(sentences, by="sentences")

    def rooms(self, kinds: list[str]) -> str:
        names = {room.kind: room.name for room in self.house.rooms}
        dorms = {room.kind for room in self.house.rooms if room.shared}
        each = (
            self.count(number, "bed" if kind in dorms else "room", room=names.get(kind, kind))
            for kind, number in Counter(kinds).items()
        )
        return self.listed(each, by="and")

    def deposit(self, amount: Decimal) -> list[str]:
        """What is due ahead, and where to pay it."""
        if not amount or not (rules := self.house.deposit):
            return []
        where = self._words(rules.pay_to or (rules.promptpay and f"PromptPay {rules.promptpay}")).rstrip(
            ".。"
        )
        return [self("price.deposit", amount=amount), *([self("price.pay_to", where=where)] if where else [])]

    def service(self, terms: Mapping[str, Any]) -> str:
        """What a request is for, with its day and how its price comes about."""
        offered = self.house.services.get(terms["service"])
        name = self._words((offered and offered.name) or terms.get("name") or "")
        name = self("service.own", name=name) if name else self(f"service.{terms['service']}")
        details: list[object] = [date.fromisoformat(terms["day"])] if terms.get("day") else []
        if "count" in terms:
            details.append(self("service.count", count=terms["count"], rate=Decimal(terms["rate"])))
        return self("service.detailed", service=name, details=self.listed(details)) if details else name

    def service_hours(self, key: str) -> list[str]:
        if not (service := self.house.services.get(key)) or not service.hours:
            return []
        return [self("service.hours", opens=f"{service.hours[0]:%H:%M}", closes=f"{service.hours[1]:%H:%M}")]

    def emergency_numbers(self) -> str:
        numbers = (self(f"emergency.{who}", number=number) for who, number in self.house.emergency.items())
        return self.listed(numbers)

    def _words(self, value: object) -> str:
        match value:
            case Decimal():
                return self.house.money(value)
            case datetime():
                return self("join.moment", day=value.date(), time=f"{value:%H:%M}")
            case date():
                return spell_date(value, self.language, self.today)
            case Stay():
                nights = self.count(value.nights, "night")
                return self("join.stay", first=value.check_in, last=value.check_out, nights=nights)
            case Mapping():
                return in_language(value, self.language)
        return str(value)


def request_report(phrases: Phrasebook, ledger: Ledger, request: Request) -> str:
    bookings = [ledger.bookings.get(reference) for reference in request.bookings]
    request = repriced(request, bookings)
    values: dict[str, object] = {
        "reference": phrases.listed(request.bookings),
        "amount": request.amount if request.granted is None else request.granted,
        "until": bookings[0].held_until if bookings else None,
    }
    if "check_in" in request.terms:
        values["stay"] = stay_in(request.terms)
    if "kinds" in request.terms:
        values["rooms"] = phrases.rooms(request.terms["kinds"])
    if "service" in request.terms:
        values["service"] = phrases.service(request.terms)

    if request.offered_by and request.state == "open" and request.effect is None:
        return _counter_report(phrases, request, values)
    if request.effect is not None and request.kind in ("booking", "change"):
        # Staff may have moved or cancelled it since, so the booking speaks for itself.
        report = phrases.listed((booking_report(phrases, booking) for booking in bookings), by="lines")
    else:
        report = phrases(_phrase_for(request, bookings), **values)
    if (hold := ledger.bookings.change_holds.of(request.id)) and hold.held_until > ledger.now():
        report = phrases.sentences(report, phrases("waiting.nights_held", until=hold.held_until))
    if request.kind == "service" and request.state in ("open", "approved"):
        report = phrases.sentences(report, *phrases.service_hours(request.subject))
    if request.kind == "booking":
        due = deposit_due(phrases.house, bookings, phrases.today)
        report = phrases.sentences(report, *phrases.deposit(due))
    note = staff_note(ledger, request) if request.state in ("approved", "declined") else None
    return phrases.sentences(report, phrases("request.note", note=note)) if note else report


def _counter_report(phrases: Phrasebook, offer: Request, values: dict[str, object]) -> str:
    terms, until = offer.terms, counter_offers.ends(offer).astimezone(phrases.house.timezone)
    rooms = phrases("booking.numbered", rooms=values["rooms"], numbers=phrases.listed(terms["numbers"]))
    values |= {"rooms": rooms, "guests": phrases.count(terms["guests"], "guest")}
    note = [phrases("request.note", note=terms["note"])] if terms["note"] else []
    lines = phrases(f"counter.{offer.kind}", **values), *note, phrases("counter.question", until=until)
    return phrases.listed(lines, by="lines")


def staff_note(ledger: Ledger, request: Request) -> str | None:
    decision = ledger.requests.decision(request)
    return decision.note if decision and decision.by != RULE else None


def _phrase_for(request: Request, bookings: list[Booking]) -> str:
    kind = request.kind
    if request.effect is not None:
        nothing_back = kind == "cancellation" and not request.granted
        return "approved.cancellation_only" if nothing_back else f"approved.{kind}"
    if request.offered_by and request.state == "declined":
        return "counter.taken_back"
    if request.state != "open":
        return f"{request.state}.{kind}" if request.state in ("declined", "failed") else "request.dropped"
    if kind == "booking" and any(booking.status != "held" for booking in bookings):
        return "waiting.unheld"
    if kind == "cancellation" and not request.amount:
        return "waiting.cancellation_only"
    return "waiting.pickup" if request.terms.get("service") == "pickup" else f"waiting.{kind}"


def booking_report(phrases: Phrasebook, booking: Booking) -> str:
    room = phrases.house.room(booking.room)
    status = "confirmed_bed" if room and room.shared and booking.status == "confirmed" else booking.status
    return phrases(
        f"status.{'lapsed' if booking.lapsed else status}",
        reference=booking.reference,
        room=room.name if room else "",
        number=booking.room,
        stay=booking.stay,
        total=booking.total,
        paid=booking.paid,
        until=booking.held_until,
    )


def notice_report(phrases: Phrasebook, ledger: Ledger, notice: Notice) -> str:
    """Empty where it is no longer true."""
    bookings = [ledger.bookings.get(reference) for reference in notice["bookings"]]
    amount = Decimal(notice.get("amount", 0))
    values = {"reference": phrases.listed(notice["bookings"]), "amount": amount, "stay": bookings[0].stay}
    match notice["about"]:
        case "paid":
            due = sum((booking.due for booking in bookings), ZERO)
            rest = [phrases("notice.due", amount=due)] if due else []
            return phrases.sentences(phrases("notice.paid", **values), *rest)
        case "offered":
            return request_report(phrases, ledger, ledger.requests.get(notice["request"]))
        case "kept":
            return ""
        case "moved":
            return phrases.sentences(phrases("notice.moved"), booking_report(phrases, bookings[0]))
        case "refund":
            return phrases("refund.owed", **values)
        case "cancelled":
            owed = [phrases("refund.owed", **values)] if amount else []
            return phrases.sentences(phrases("notice.cancelled", **values), *owed)
        case "lapsed":
            request = ledger.requests.get(notice["request"])
            phrase = "notice.change_lapsed" if request.kind == "change" else "notice.lapsed"
            phrase = "counter.lapsed" if request.offered_by else phrase
            values["stay"] = stay_in(request.terms)
            return phrases(phrase, **values) if has_lapsed(ledger, request) else ""


def refunds_report(phrases: Phrasebook, ledger: Ledger, guest: int, reference: str) -> str:
    sentences = [
        phrases(f"refund.{refund.status}", amount=refund.amount, reference=reference)
        for refund in ledger.refunds.of_booking(reference)
        if refund.status != "reversed"
    ]
    sentences += [
        request_report(phrases, ledger, request)
        for request in ledger.requests.open_of(guest)
        if request.kind in ("refund", "cancellation") and reference in request.bookings and not request.effect
    ]
    return phrases.sentences(*sentences) or phrases("refund.none", reference=reference)
