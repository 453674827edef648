"""Answering from the guides: what the supervisor, the specialists and the agent have in common."""

from collections.abc import Sequence

from guesthouse.domain.guides import Fact
from guesthouse.domain.house import House
from guesthouse.domain.text import clean, in_language
from guesthouse.graph import prompts
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import Rejection
from guesthouse.language.check import check_draft
from guesthouse.language.diet import Diet, mentions_allergy, term_name

SENT_BACK_AT_MOST = 2
_CUT_OFF = "…"


def facts_named(house: House, ids: Sequence[str]) -> list[Fact]:
    """A fact that the owner has since removed is left out."""
    by_id = {fact.id: fact for guide in house.guides for fact in guide.facts}
    return [by_id[each] for each in ids if each in by_id]


def texts_of(facts: Sequence[Fact], language: str) -> list[str]:
    return [in_language(fact.text, language) for fact in facts]


def may_be_told(clerk: Clerk, fact: Fact) -> bool:
    return not fact.guests_only or any(
        booking.status == "confirmed" and booking.stay.check_out >= clerk.today
        for booking in clerk.bookings()
    )


def worth_drafting(context: Context, language: str) -> bool:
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
    completion = context.model.draft(part, prompts.PHRASE, user, prompts.PHRASE_TOKENS[language])
    if completion is None:
        return None
    return clean(completion.text) + ("" if completion.finished else _CUT_OFF)


def objection(context: Context, draft: str, facts: Sequence[str], question: str, language: str) -> str | None:
    """Why the draft may not be sent, if there is a reason."""
    if draft.endswith(_CUT_OFF):
        reason: str | None = "It is too long."
    else:
        reason = check_draft(
            draft, facts=facts, question=question, language=language, encoder=context.readers().encoder
        )
    context.threads.drafts.record(context.model.name or "", language, passed=reason is None)
    return reason


def tell(clerk: Clerk, answer: str, facts: Sequence[Fact], question: str, diet: Diet) -> None:
    """Gives the answer. Where food meets an allergy, code adds the warning, so no model can leave it out."""
    if any(fact.guide == "food" or fact.contains or fact.suits for fact in facts):
        if diet.allergies:
            names = clerk.voice.listed(
                term_name(term, clerk.voice.language) for term in sorted(diet.allergies)
            )
            answer = clerk.voice.listed(
                [answer, clerk.voice("answer.your_allergy", allergies=names)], by="sentences"
            )
        elif mentions_allergy(question):
            answer = clerk.voice.listed([answer, clerk.voice("answer.any_allergy")], by="sentences")
    clerk.note(text=answer)


def admit_not_knowing(clerk: Clerk, question: str) -> None:
    clerk.open_ticket("question", question)
    clerk.say("answer.unknown")
