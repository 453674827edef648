"""The act that one reading stands for, with its dates and sums taken from the guest's own words."""

import re
from dataclasses import replace

from guesthouse.domain import acts
from guesthouse.domain.acts import Act
from guesthouse.reading.rooms import FIELDS, read_request
from guesthouse.reading.services import own_service_act, service_for, service_task, starts_elsewhere
from guesthouse.reading.situation import Reading, Situation
from guesthouse.text.clauses import clauses, is_about_own_stay, is_question, size, without_joiner
from guesthouse.text.diet import speaks_of_own_diet
from guesthouse.text.figures import TIME, figures
from guesthouse.text.grammar.amounts import names_only, read_amounts, read_refund_amount
from guesthouse.text.grammar.party import others_named
from guesthouse.text.grammar.rules import parse
from guesthouse.text.languages import detect_language, language_asked_for
from guesthouse.text.words import any_of

_UNDERSTOOD = 0.4
# A pleasantry in reply to a request tells nobody, and a yes holds a room, so those must be surer.
_SMALL_TALK, _OFF_TOPIC = 0.6, 0.9
_ENOUGH_SAID = 5
_SIMPLE: dict[str, Act] = {
    "cancel": acts.Cancel(),
    "lookup": acts.Lookup("booking"),
    "lookup.claim": acts.Lookup("claim"),
    "refund.status": acts.Lookup("refund"),
    "refund.policy": acts.Lookup("policy"),
    "refund.mention": acts.Chat("fine"),
    "emergency": acts.Emergency(),
    "emergency.illness": acts.Emergency(),
    "paid": acts.Paid(),
    "arrival": acts.Arrival(),
    "haggle": acts.Haggle(),
    "complaint": acts.Complain(),
    "person": acts.Person(),
    "task.lockout": acts.Task(urgent=True),
    "chat.greeting": acts.Chat("greeting"),
    "chat.thanks": acts.Chat("thanks"),
    "chat.bye": acts.Chat("bye"),
    "chat.offtopic": acts.Chat("offtopic"),
}
# These mean nothing without what was said before.
LEANING = ("yes", "yes.book", "ok", "no", "later", "details", "context", "ask.follow_up", "withdraw", "nudge")


def act_for(reading: Reading, situation: Situation) -> Act:
    """What one reading means, taken by itself."""
    label, text = reading.label, reading.text
    if reading.fact:
        return acts.Ask()
    if own := own_service_act(reading, situation):
        return own
    small_talk = reading.family in ("chat", "ok", "yes") or label == "refund.mention"
    least = _OFF_TOPIC if label == "chat.offtopic" else _SMALL_TALK if small_talk else _UNDERSTOOD
    if reading.confidence < least:
        return _unplaced(reading, situation)
    if gives_details(reading, situation):
        return _stay_act(reading, situation)
    if _adds_to_request(reading, situation):
        return acts.Addition()
    match label.split("."):
        case ["yes", *_] | ["ok"] | ["no"] | ["later"]:
            return _short_answer(reading, situation)
        case ["cancel"] if situation.errand == "cancel" and situation.asked == "confirm":
            return acts.Yes()
        case ["cancel"] if situation.errand == "new" and not situation.names_booking:
            return acts.Cancel() if situation.has_stay and not situation.asked else acts.Withdraw(None)
        case ["chat", "greeting"] if (
            situation.desk_said and re.search("[?？]", text) and (size(text) <= 2 or situation.with_staff)
        ):
            return acts.Person("waiting")
        case ["refund", "mention"] if situation.last_route != "refund" and size(text) > _ENOUGH_SAID + 3:
            return acts.Person("unread")  # Much is said of a refund that this conversation knows nothing of.
        case ["diet"] if is_question(text):
            return acts.Ask()
        case _ if label in _SIMPLE:
            return _SIMPLE[label]
        case ["book"] if (
            situation.offer and situation.asked == "confirm" and _only_says_book(reading, situation)
        ):
            return acts.Yes()
        case ["book", *_] | ["change"]:
            return _stay_act(reading, situation)
        case ["refund", "ask"] if any_of("clauses", "conditions").match(text):
            return acts.Complain()  # "If it happens again, I want 200 back" asks for nothing yet.
        case ["refund", "ask"]:
            return refund_act(reading, situation)
        case ["service", service]:
            # In doubt it is a task, which staff can read and which charges nothing.
            key = service_for(service, situation.house) if reading.plain else None
            if key is None or starts_elsewhere(key, text, situation.house):
                return acts.Task()
            return service_task(key, text, situation)
        case ["task", *_]:
            return acts.Task()
        case ["withdraw", *_] if not situation.waiting and read_request(text, situation).details.check_in:
            return acts.Person("unread")  # A new date is news, even where there is nothing to call off.
        case ["withdraw", "pickup"]:
            return acts.Withdraw(service_for("pickup", situation.house) or "pickup")
        case ["withdraw", *what]:
            return acts.Withdraw(what[0].replace("cancel", "cancellation") if what else None)
        case ["ask", "follow_up"] if not situation.last_question and situation.with_staff:
            return acts.Addition()
        case ["ask", *_] if situation.with_staff and not (_asks(text) or situation.answering_guide(text)):
            return acts.Addition()
        case ["ask", *_]:
            return acts.Ask(read_request(text, situation).details if is_about_own_stay(text) else None)
        case ["language"] if code := language_asked_for(text):
            return acts.Language(code)
        case ["language"]:
            return acts.Person()
        case ["nudge"]:
            waits = situation.with_staff or situation.waiting
            return acts.Person("waiting") if waits or situation.desk_said else acts.Chat("greeting")
    return _unplaced(reading, situation)


def gives_details(reading: Reading, situation: Situation) -> bool:
    """Whether words that ask for nothing new fill in a stay: the one in hand, or else a fresh one."""
    if reading.fact:
        return False
    wishes = reading.family == "task" or (
        reading.family in ("ask", "withdraw") and not is_question(reading.text)
    )
    if situation.offer and wishes:
        # Another kind of room, named while a quote is open, must never leave that quote to be taken.
        kinds = read_request(reading.text, situation).kinds
        if kinds and situation.offer.kinds and not set(kinds) & set(situation.offer.kinds):
            return True
    if reading.label not in (*LEANING, "chat.offtopic") or reading.family == "yes":
        return False
    wanted = read_request(reading.text, situation)
    if reading.label == "later" and not (wanted.details.check_in or wanted.details.nights or wanted.kinds):
        return False  # "I'll check with my wife" gives no party.
    if situation.errand in ("new", "change"):
        about_the_quote = reading.label == "ask.follow_up" and situation.last_route == "booking"
        return wanted.mentioned or about_the_quote or reading.label == "details"
    if reading.label != "details" or situation.with_staff not in (None, "booking", "change"):
        return False
    return wanted.mentioned and not (situation.last_question and is_question(reading.text))


def _adds_to_request(reading: Reading, situation: Situation) -> bool:
    """When to be fetched, or a corrected sum, for the request that staff have yet to decide."""
    if situation.with_staff == "refund":
        return bool(
            any_of("clauses", "corrections").search(reading.text) and read_amounts(reading.text)
        ) and not (reading.family == "withdraw" and _is_denied(reading.text))
    pickup = service_for("pickup", situation.house) or "pickup"
    return situation.with_staff == pickup and reading.label == "arrival"


def _stay_act(reading: Reading, situation: Situation) -> Act:
    text, label, errand = reading.text, reading.label, situation.errand
    if detect_language(text) == "other" and not read_request(text, situation).details.check_in:
        return acts.Person("unread")  # The date grammar lacks this language, so asking again would not help.
    if label == "book.another" and situation.has_stay and errand != "new":
        return acts.Book(_beside_the_booking(text, situation), another=True)
    # With a booking of their own and no question open, a wish to change something means the booking.
    about_booking = label == "change" and (
        situation.names_booking or (situation.has_stay and not situation.asked)
    )
    if errand == "new" and not about_booking:
        wanted = read_request(text, situation, situation.draft)
        if label == "book.another" and situation.offer and (wanted.rooms or 1) == 1:
            wanted = replace(wanted, rooms=len(situation.offer.kinds) + 1, mentioned=True)
        price = label in ("book.price", "ask.follow_up") or bool(wanted.kinds and not wanted.details.check_in)
        return acts.Book(wanted, continues=True, price=price)
    if errand == "change" and label != "book":
        return acts.Change(read_request(text, situation, situation.draft), continues=True)
    fresh = read_request(text, situation)
    # As "make it three nights" is, just after a hold or a change: details with no arrival day of their own.
    just_asked = situation.with_staff in ("booking", "change") and label == "details"
    afterthought = situation.holding and fresh.mentioned and not (fresh.details.check_in or fresh.problem)
    if label == "change" or just_asked or (afterthought and label != "book.price"):
        return acts.Change(read_request(text, situation, situation.booked))
    # Somebody who has a room seldom wants another, and would give its dates or its kind.
    if situation.has_stay and not (fresh.details.stay or fresh.kinds):
        if any(figure.unit == TIME for figure in figures(text)):
            return acts.Arrival()
        if not reading.plain:
            return acts.Person("unread")
    return acts.Book(fresh, price=label == "book.price")


def _beside_the_booking(text: str, situation: Situation) -> acts.StayRequest:
    """Another room is for the same nights, and for those who are joining."""
    booked = situation.booked
    wanted = read_request(text, situation, booked and replace(booked, guests=None))
    if not booked or wanted.details.guests:
        return wanted
    joining = (read_request(text, situation, booked).details.guests or 0) - (booked.guests or 0)
    guests = max(joining, 0) or others_named(parse(text)) or None
    return replace(wanted, details=replace(wanted.details, guests=guests))


def _short_answer(reading: Reading, situation: Situation) -> Act:
    agrees = reading.family in ("yes", "ok")
    if not agrees and (situation.errand or situation.asked == "confirm"):
        return acts.No(later=reading.label == "later")
    # A quote that the guest went away to think over can still be taken, but only in so many words.
    set_aside = situation.errand == "new" and situation.offer and situation.last_route == "booking"
    takes_it_up = set_aside and reading.label == "yes.book" and not (situation.asked or situation.with_staff)
    if takes_it_up or (agrees and situation.asked == "confirm"):
        if alters_offer(reading.text, situation):
            return _stay_act(replace(reading, label="details"), situation)
        if situation.offer and {each.value for each in read_amounts(reading.text)} - situation.offer.sums:
            return acts.Haggle()  # A yes at another price is no yes.
        if situation.pending and reading.family == "ok":
            return acts.Person("unread")  # A nod is not enough to move money.
        # "Book it" is no answer to "shall I cancel?".
        return acts.Unclear() if reading.label == "yes.book" and not situation.offer else acts.Yes()
    if reading.family == "yes" and situation.errand in ("new", "change"):
        return _stay_act(replace(reading, label="details"), situation)
    if reading.label == "yes.book" and not situation.with_staff:
        return _stay_act(replace(reading, label="book"), situation)
    if reading.family == "yes" and situation.with_staff in ("unclear", "person", "price"):
        return acts.Addition()
    if agrees and situation.asked == "amount":
        return acts.Person("unread")
    if size(reading.text) > _ENOUGH_SAID and reading.label != "later":
        return _unplaced(reading, situation)
    return acts.Chat("fine")


def _only_says_book(reading: Reading, situation: Situation) -> bool:
    return (
        reading.plain
        and not is_question(reading.text)
        and not read_request(reading.text, situation).mentioned
    )


def _asks(text: str) -> bool:
    """Whether any clause is a question, as one with no question mark may be after a few other words."""
    return any(is_question(without_joiner(text[each.start : each.end])) for each in clauses(text))


def alters_offer(text: str, situation: Situation) -> bool:
    if situation.offer is None:
        return False
    offer, wanted = situation.offer, read_request(text, situation, situation.offer.details)
    other_kind = bool(wanted.kinds) and not set(wanted.kinds) & set(offer.kinds)
    if any(age is not None and age not in situation.children for age in wanted.children):
        return True
    return wanted.details != offer.details or other_kind or wanted.rooms not in (None, len(offer.kinds))


def _unplaced(reading: Reading, situation: Situation) -> Act:
    """Words that no reader could name still reach someone."""
    text = reading.text
    wanted = read_request(text, situation)
    dates = wanted.details if is_about_own_stay(text) else None
    if speaks_of_own_diet(text) and not is_question(text):
        return acts.Diet()
    if situation.names_booking:
        return acts.Lookup("booking")
    if situation.errand in ("new", "change") and (wanted.mentioned or situation.asked in FIELDS):
        return _stay_act(replace(reading, label="details"), situation)
    if situation.offer and not situation.asked and size(text) <= _ENOUGH_SAID and not is_question(text):
        return _stay_act(replace(reading, label="details"), situation)  # The quote is given again.
    if wanted.details.check_out and not situation.has_stay and reading.label != "chat.offtopic":
        return acts.Book(wanted)
    if situation.answering_guide(text) and (_asks(text) or size(text) <= _ENOUGH_SAID / 2):
        return acts.Ask(dates)
    if situation.with_staff:
        return acts.Addition()
    if is_question(text) and size(text) > _ENOUGH_SAID / 2:
        return acts.Person("unknown") if reading.label == "chat.offtopic" else acts.Ask(dates)
    if situation.answering_guide(text):
        return acts.Task()  # "My mother can't manage stairs" gets the fact, and staff hear of it too.
    # A guest who has written a whole sentence gains nothing by writing it again.
    again = situation.asked in ("route", "confirm")
    return acts.Person("unread") if again or size(text) > _ENOUGH_SAID else acts.Unclear()


def refund_act(reading: Reading, situation: Situation) -> acts.Refund:
    text = reading.text
    # In "180, sorry, I mean 90", the last figure is a sum only because of what it corrects.
    rests = [
        f"refund {text[mark.end() :].lstrip(', ')}"
        for mark in any_of("clauses", "corrections").finditer(text)
    ]
    correction = next((rest for rest in reversed(rests) if read_amounts(rest)), "")
    sums = {each.value for each in (*read_amounts(text), *read_amounts(correction))}
    in_doubt = bool(correction) and (len(sums) > 1 or situation.last_route == "refund")
    asked = read_refund_amount(correction if in_doubt else text)
    unread = asked is None and not reading.plain and any(map(str.isdigit, text))
    own = situation.house.currency
    if (
        unread
        or asked == "unclear"
        or (asked and asked.currency not in (None, own) and not names_only(own, text))
    ):
        return acts.Refund(None, "amount")
    # The examples are too few in other languages for a "not" to be sure of being noticed.
    hedged = any(any_of("clauses", key).search(text) for key in ("conditions", "hearsay"))
    plain = reading.plain and not (in_doubt or hedged or _is_denied(text) or detect_language(text) == "other")
    return acts.Refund(asked.value if asked else None, None if plain else "wording")


def _is_denied(text: str) -> bool:
    """Whether a sum comes after a negation in its own clause."""
    said = (text[clause.start : clause.end] for clause in clauses(text))
    return any(
        read_amounts(each[no.end() :]) for each in said if (no := any_of("clauses", "negations").search(each))
    )
