"""Answering from the guides: what the supervisor, the specialists and the agent have in common."""

from collections.abc import Sequence
from typing import NamedTuple

from guesthouse.answering.grounding import check_draft, is_garbled, must_be_quoted
from guesthouse.domain.house import Fact, House
from guesthouse.domain.text import clean, in_language
from guesthouse.graph import prompts
from guesthouse.graph.context import Context
from guesthouse.graph.filing import hand_over
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Part, Rejection
from guesthouse.text.diet import Diet, mentions_allergy, term_name

_SENT_BACK_AT_MOST = 2
_BEARS_ON_IT = 0.7
_CUT_OFF = "…"


def facts_named(house: House, ids: Sequence[str]) -> list[Fact]:
    """A fact that the owner has since removed is left out."""
    by_id = {fact.id: fact for guide in house.guides for fact in guide.facts}
    return [by_id[each] for each in ids if each in by_id]


def texts_of(facts: Sequence[Fact], language: str) -> list[str]:
    return [in_language(fact.text, language) for fact in facts]


def may_be_told(out: NodeOutput, fact: Fact) -> bool:
    return not fact.guests_only or any(
        booking.status == "confirmed" and booking.stay.check_out >= out.today for booking in out.bookings()
    )


def worth_drafting(context: Context, facts: Sequence[Fact], question: str, language: str, diet: Diet) -> bool:
    """With no fact to go on a model invents one. On a diet or safety, only the owner's words will do."""
    guides = [context.house.guide(fact.guide) for fact in facts]
    if not facts or not all(guide and guide.phrase for guide in guides) or any(f.guests_only for f in facts):
        return False
    if any(must_be_quoted(fact, question) for fact in facts) or (diet != Diet() and _about_food(facts)):
        return False
    model = context.model
    return model.available and context.threads.drafts.worth_trying(model.name or "", language)


def write_draft(
    context: Context,
    part: int,
    facts: Sequence[str],
    question: str,
    language: str,
    rejected: Sequence[Rejection],
) -> str | None:
    user = prompts.phrasing(facts, question, language, rejected)
    completion = context.model.draft(part, user, prompts.phrasing_tokens(facts, language))
    if completion is None:
        return None
    return clean(completion.text) + ("" if completion.finished else _CUT_OFF)


class Objection(NamedTuple):
    reason: str
    send_back: bool
    """Whether another draft is worth its time."""


def objection(
    context: Context,
    draft: str,
    facts: Sequence[str],
    question: str,
    language: str,
    rejected: Sequence[Rejection],
) -> Objection | None:
    """Why the draft may not be sent, if there is a reason. `rejected` holds those that came before it."""
    model, records = context.model.name or "", context.threads.drafts
    reason: str | None = "It is too long."
    if not draft.endswith(_CUT_OFF):
        encoder = context.readers().encoder
        reason = check_draft(draft, facts=facts, question=question, language=language, encoder=encoder)
    # Every model writes English. In any other language, it must pass once to earn a second chance.
    proven = language == "en" or records.has_passed(model, language)
    garbled = not proven or is_garbled(draft, facts=facts, language=language)
    # Only a first draft counts, so that one hard question does not switch a language off.
    if not rejected:
        records.record(model, language, "passed" if reason is None else "garbled" if garbled else "failed")
    if reason is None:
        return None
    stuck = garbled or any(draft == each["draft"] for each in rejected)
    return Objection(reason, not stuck and len(rejected) < _SENT_BACK_AT_MOST and context.model.within_budget)


def tell(out: NodeOutput, answer: str, facts: Sequence[Fact], question: str, diet: Diet) -> None:
    """Gives the answer. Where food meets an allergy, code adds the warning, so no model can leave it out."""
    # The guest asks about an allergy, and the facts say nothing of one.
    unanswered = mentions_allergy(question) and not any(
        f.contains or mentions_allergy(in_language(f.text, "en")) for f in facts
    )
    if _about_food(facts) or unanswered:
        if diet.allergies:
            names = out.phrases.listed(
                term_name(term, out.phrases.language) for term in sorted(diet.allergies)
            )
            answer = out.phrases.listed(
                [answer, out.phrases("answer.your_allergy", allergies=names)], by="sentences"
            )
        elif mentions_allergy(question):
            answer = out.phrases.listed([answer, out.phrases("answer.any_allergy")], by="sentences")
    verbatim = any(must_be_quoted(fact, question) for fact in facts)
    out.note(text=answer, facts=[fact.id for fact in facts], verbatim=verbatim)
    if unanswered and not _about_food(facts):
        hand_over(out, "question", question, "ticket.unclear")


def _about_food(facts: Sequence[Fact]) -> bool:
    return any(fact.guide == "food" or fact.contains or fact.suits for fact in facts)


def give_bearing_fact(out: NodeOutput, part: Part, diet: Diet) -> None:
    """Beside a ticket, never instead of one. Staff will answer anyway, so only a sure fact is given."""
    found = out.context.readers().finder.find(
        part["text"], guide=part["route"], now=out.ledger.now(), diet=diet
    )
    if found and found[0].score >= _BEARS_ON_IT and may_be_told(out, fact := found[0].fact):
        tell(out, in_language(fact.text, out.state["language"]), [fact], part["text"], diet)
