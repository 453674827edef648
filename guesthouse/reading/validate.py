"""Turns readings into acts. This is code, so no reader, however sure, can get round it.

A sum or a date must be in the message. A yes needs an open question. What fails becomes `Unclear`.
"""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Literal

from guesthouse.domain import acts
from guesthouse.domain.acts import Act
from guesthouse.reading.rooms import read_request
from guesthouse.reading.situation import Reading, Situation
from guesthouse.text.clauses import is_about_own_stay, is_question, size
from guesthouse.text.diet import speaks_of_own_diet
from guesthouse.text.grammar.amounts import read_amounts, read_refund_amount
from guesthouse.text.languages import detect_language, language_asked_for
from guesthouse.text.words import any_of

Read = tuple[Reading, Act]

_UNDERSTOOD = 0.4
# A pleasantry in reply to a request tells nobody, so small talk must be surer than the rest.
_SMALL_TALK, _OFF_TOPIC = 0.6, 0.9
_ENOUGH_SAID = 5
_FIELDS = ("check_in", "nights", "guests")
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
_LEANING = (
    "yes",
    "ok",
    "no",
    "later",
    "details",
    "context",
    "ask.follow_up",
    "withdraw",
    "nudge",
    "yes.book",
)
_BESIDE_AN_EMERGENCY = ("ask", "task", "book", "change", "cancel", "refund")
_CALLS_OFF = {acts.Refund: "refund", acts.Cancel: "cancellation", acts.Change: "change", acts.Task: "task"}


def validate(readings: Sequence[Reading], situation: Situation) -> list[Read]:
    """One act or more for a whole message."""
    whole = replace(readings[0], text=" ".join(reading.text for reading in readings))
    if situation.emergency:
        # Its ticket shows staff the whole message, so only what is plainly something else is seen to.
        others = [each for each in readings if each.plain and each.family in _BESIDE_AN_EMERGENCY]
        others = [each for each in others if each.label != "task.lockout"]
        alarm = next(
            (each for each in readings if each.family == "emergency"), replace(whole, confidence=1.0)
        )
        return [(alarm, acts.Emergency()), *_each(others, situation)]
    if situation.asked == "staff" and any(map(_answers_staff, readings)):
        others = [each for each in readings if each.family in ("ask", "task", "paid") and each.plain]
        return [(whole, acts.Person("answer")), *_each(others, situation)]
    if resumed := _resumed(whole, readings, situation):
        return [resumed]
    read = _with_refund_settled(_each(_joined(readings, situation), situation), whole, situation)
    read = _with_yes_settled(_without_taken_back(read), whole, situation)
    # Small talk, or a piece that could not be placed, needs no reply beside a request.
    return [each for each in read if not isinstance(each[1], acts.Chat | acts.Unclear)] or read[-1:]


def act_for(reading: Reading, situation: Situation) -> Act:
    """What one reading means, taken by itself."""
    label, text = reading.label, reading.text
    small_talk = reading.family in ("chat", "ok") or label == "refund.mention"
    least = _OFF_TOPIC if label == "chat.offtopic" else _SMALL_TALK if small_talk else _UNDERSTOOD
    if reading.confidence < least:
        return _unplaced(reading, situation)
    if _gives_details(reading, situation):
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
        case ["chat", "greeting"] if situation.with_staff and is_question(text):
            return acts.Person("waiting")
        case ["diet"] if is_question(text):
            return acts.Ask()
        case _ if label in _SIMPLE:
            return _SIMPLE[label]
        case ["book", *_] | ["change"]:
            return _stay_act(reading, situation)
        case ["refund", "ask"]:
            return _refund(reading, situation)
        case ["service", _] if not reading.plain:
            return (
                acts.Task()
            )  # Staff can tell a wish for it from a question about it, and nothing is charged.
        case ["service", service]:
            return acts.Task(service if service in situation.house.services else None)
        case ["task", *_]:
            return acts.Task()
        case ["withdraw", *what]:
            return acts.Withdraw(what[0].replace("cancel", "cancellation") if what else None)
        case ["ask", "follow_up"] if not situation.last_question and situation.with_staff:
            return acts.Addition()
        case ["ask", *_] if (
            situation.with_staff and not is_question(text) and not situation.answering_guide(text)
        ):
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


def _each(readings: Sequence[Reading], situation: Situation) -> list[Read]:
    return [(reading, act_for(reading, situation)) for reading in readings]


def _answers_staff(reading: Reading) -> bool:
    return reading.label in (*_LEANING, "change", "chat.offtopic") or not reading.plain


def _resumed(whole: Reading, readings: Sequence[Reading], situation: Situation) -> Read | None:
    """The request that waited for this message, unless the guest has plainly turned to something else."""
    pending = situation.pending
    if pending is None or situation.asked == "confirm":
        return None
    if situation.asked == "route":
        return (pending, act_for(pending, situation)) if whole.family in ("yes", "ok") else None
    answers = ("lookup", "context", "book", "haggle", "paid", "yes", pending.family)
    if situation.asked == "amount" and read_refund_amount(whole.text):
        if all(each.family in answers or not each.plain for each in readings):
            return whole, _refund(replace(whole, plain=True), situation)
    elif situation.asked == "reference":
        others = [each for each in readings if each.plain and each.family not in answers[:2]]
        if not others or (
            situation.names_booking and all(each.family in (*answers, "chat") for each in others)
        ):
            return pending, act_for(pending, situation)
    return None


def _joined(readings: Sequence[Reading], situation: Situation) -> list[Reading]:
    """The dates may be in one sentence and the party in another, but a message asks for one stay."""
    stay = [each for each in readings if each.family in ("book", "change") or _gives_details(each, situation)]
    if len(stay) < 2:
        return list(readings)
    order = ("book.another", "change", "book", "book.price")
    lead = next((each for label in order for each in stay if each.label == label), stay[0])
    joined = replace(lead, text=" ".join(each.text for each in stay))
    return [joined if each is stay[0] else each for each in readings if each not in stay[1:]]


def _gives_details(reading: Reading, situation: Situation) -> bool:
    """Whether words that ask for nothing new fill in a stay: the one in hand, or else a fresh one."""
    if reading.label not in (*_LEANING, "chat.offtopic") or reading.family == "yes":
        return False
    wanted = read_request(reading.text, situation)
    if situation.errand in ("new", "change"):
        about_the_quote = reading.label == "ask.follow_up" and situation.last_route == "booking"
        return wanted.mentioned or about_the_quote or reading.label == "details"
    if reading.label != "details" or situation.with_staff not in (None, "booking", "change"):
        return False
    return wanted.mentioned and not (situation.last_question and is_question(reading.text))


def _adds_to_request(reading: Reading, situation: Situation) -> bool:
    """When to be fetched, or a corrected sum, for the request that staff have yet to decide."""
    if situation.with_staff == "refund":
        return (
            bool(any_of("clauses", "corrections").search(reading.text) and read_amounts(reading.text))
            and reading.family != "withdraw"
        )
    return situation.with_staff == "pickup" and reading.label == "arrival"


def _stay_act(reading: Reading, situation: Situation) -> Act:
    text, label, errand = reading.text, reading.label, situation.errand
    if detect_language(text) == "other" and not read_request(text, situation).details.check_in:
        return acts.Person("unread")  # The date grammar lacks this language, so asking again would not help.
    if label == "book.another" and situation.has_stay and errand != "new":
        known = situation.booked and replace(situation.booked, guests=None)
        return acts.Book(read_request(text, situation, known), another=True)
    # With a booking of their own and no question open, a wish to change something means the booking.
    about_booking = label == "change" and (
        situation.names_booking or (situation.has_stay and not situation.asked)
    )
    if errand == "new" and not about_booking:
        wanted = read_request(text, situation, situation.draft)
        if label == "book.another" and situation.offer and (wanted.rooms or 1) == 1:
            wanted = replace(wanted, rooms=len(situation.offer.kinds) + 1, mentioned=True)
        return acts.Book(wanted, continues=True, price=label in ("book.price", "ask.follow_up"))
    if errand == "change" and label != "book":
        return acts.Change(read_request(text, situation, situation.draft), continues=True)
    fresh = read_request(text, situation)
    # As "make it three nights" is, just after a hold or a change: details with no arrival day of their own.
    just_asked = situation.with_staff in ("booking", "change") and label == "details"
    afterthought = situation.holding and fresh.mentioned and not (fresh.details.check_in or fresh.problem)
    if label == "change" or just_asked or (afterthought and label != "book.price"):
        return acts.Change(read_request(text, situation, situation.booked))
    return acts.Book(fresh, price=label == "book.price")


def _short_answer(reading: Reading, situation: Situation) -> Act:
    agrees = reading.family in ("yes", "ok")
    if not agrees and (situation.errand or situation.asked == "confirm"):
        return acts.No(later=reading.label == "later")
    if agrees and situation.asked == "confirm":
        if _alters_offer(reading.text, situation):
            return _stay_act(replace(reading, label="details"), situation)
        # "Book it" is no answer to "shall I cancel?".
        return acts.Unclear() if reading.label == "yes.book" and not situation.offer else acts.Yes()
    if reading.family == "yes" and situation.errand in ("new", "change"):
        return _stay_act(replace(reading, label="details"), situation)
    if reading.label == "yes.book" and not situation.with_staff:
        return _stay_act(replace(reading, label="book"), situation)
    if reading.family == "yes" and situation.with_staff in ("unclear", "person", "price"):
        return acts.Addition()
    if size(reading.text) > _ENOUGH_SAID and reading.label != "later":
        return _unplaced(reading, situation)
    return acts.Chat("fine")


def _alters_offer(text: str, situation: Situation) -> bool:
    if situation.offer is None:
        return False
    offer, wanted = situation.offer, read_request(text, situation, situation.offer.details)
    other_kind = bool(wanted.kinds) and not set(wanted.kinds) & set(offer.kinds)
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
    if situation.errand in ("new", "change") and (wanted.mentioned or situation.asked in _FIELDS):
        return _stay_act(replace(reading, label="details"), situation)
    if wanted.details.check_in and wanted.details.check_out and not situation.has_stay:
        return acts.Book(wanted)
    if situation.answering_guide(text) and (is_question(text) or size(text) <= _ENOUGH_SAID / 2):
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


def _refund(reading: Reading, situation: Situation) -> acts.Refund:
    text, sums = reading.text, {each.value for each in read_amounts(reading.text)}
    corrected = [text[mark.end() :] for mark in any_of("clauses", "corrections").finditer(text)]
    correction = next((rest for rest in reversed(corrected) if read_amounts(rest)), None)
    in_doubt = correction is not None and (len(sums) > 1 or situation.last_route == "refund")
    asked = read_refund_amount(correction if correction and in_doubt else text)
    if asked == "unclear" or (asked and asked.currency not in (None, situation.house.currency)):
        return acts.Refund(None, "amount")
    amount: Decimal | None = asked.value if asked else None
    doubt: Literal["wording"] | None = "wording" if in_doubt or not reading.plain else None
    return acts.Refund(amount, doubt)


def _with_refund_settled(read: list[Read], whole: Reading, situation: Situation) -> list[Read]:
    """A message asks for one refund, and whatever follows the asking may bear on its sum."""
    asking = [at for at, (_, act) in enumerate(read) if isinstance(act, acts.Refund)]
    if not asking:
        return read
    first = read[asking[0]][0]
    bearing = [
        at
        for at, (reading, act) in enumerate(read)
        if at in asking
        or (at > asking[0] and not isinstance(act, acts.Complain | acts.Ask) and read_amounts(reading.text))
    ]
    # A "no, wait" before another sum corrects it, and takes nothing back.
    covered = [
        at for at in range(asking[0], bearing[-1] + 1) if at in bearing or read[at][0].label in _LEANING
    ]
    text = " ".join(read[at][0].text for at in covered)
    joined = replace(first, text=text, plain=all(read[at][0].plain for at in asking) and covered == asking)
    return [
        (joined, _refund(joined, situation)) if at == asking[0] else each
        for at, each in enumerate(read)
        if at not in covered[1:]
    ]


def _without_taken_back(read: list[Read]) -> list[Read]:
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
        if not isinstance(act, acts.Withdraw) or act not in [each for _, each in kept]:
            kept.append((reading, act))
    return kept


def _with_yes_settled(read: list[Read], whole: Reading, situation: Situation) -> list[Read]:
    """A yes counts only if nothing else in the message alters the offer, or hangs it on a condition."""
    if any(isinstance(act, acts.Book | acts.Change) and act.wanted.mentioned for _, act in read):
        read = [each for each in read if not isinstance(each[1], acts.No)]
    said_yes = [each for each in read if isinstance(each[1], acts.Yes)]
    if not said_yes:
        return read
    stay = [each for each in read if isinstance(each[1], acts.Book | acts.Change)]
    against = any(isinstance(act, acts.No | acts.Haggle) or act == acts.Withdraw(None) for _, act in read)
    hedged = (
        against or any_of("clauses", "reservations").search(whole.text) or is_question(said_yes[0][0].text)
    )
    if hedged or any(_alters_offer(each.text, situation) or each.label == "book.price" for each, _ in stay):
        rest = [each for each in read if each not in said_yes and not isinstance(each[1], acts.No)]
        return rest or [(whole, acts.Person("unread"))]
    return [each for each in read if each not in stay and each not in said_yes[1:]]
