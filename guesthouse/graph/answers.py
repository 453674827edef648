"""Answering from the guides: what the supervisor, the specialists and the agent have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from guesthouse.answering.grounding import check_draft, is_garbled, must_be_quoted
from guesthouse.answering.search import Match
from guesthouse.domain.house import Fact, House
from guesthouse.domain.text import clean, in_language
from guesthouse.graph.escalation import hand_over
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Part, Rejection
from guesthouse.text.diet import Diet, mentions_allergy, term_name

_SENT_BACK_AT_MOST = 2
_BEARS_ON_IT = 0.7
_CUT_OFF = "…"
_LANGUAGE_NAMES = {"en": "English", "th": "Thai", "zh": "Chinese"}
# A model that knows the language needs about half of this. One that spells it out byte by byte needs more.
_TOKENS_A_CHARACTER = {"en": 0.4, "th": 1.0, "zh": 1.4}
_SPARE_TOKENS = 16


def facts_named(house: House, ids: Sequence[str]) -> list[Fact]:
    """A fact that the owner has since removed is left out."""
    by_id = {fact.id: fact for guide in house.guides for fact in guide.facts}
    return [by_id[each] for each in ids if each in by_id]


def may_be_told(out: NodeOutput, fact: Fact) -> bool:
    return not fact.guests_only or any(
        booking.status == "confirmed" and booking.stay.check_out >= out.today for booking in out.bookings()
    )


@dataclass
class Drafts:
    """The model's tries at putting some facts into one answer."""

    out: NodeOutput
    facts: Sequence[Fact]
    question: str
    rejected: list[Rejection]

    @property
    def texts(self) -> list[str]:
        return [in_language(fact.text, self.out.phrases.language) for fact in self.facts]

    def are_worthwhile(self) -> bool:
        """With no fact to go on a model invents one. On a diet or safety, only the owner's words will do."""
        out, facts, model = self.out, self.facts, self.out.context.model
        guides = [out.house.guide(fact.guide) for fact in facts]
        if not facts or not all(guide and guide.phrase for guide in guides):
            return False
        if any(fact.guests_only or must_be_quoted(fact, self.question) for fact in facts):
            return False
        if out.diet != Diet() and _about_food(facts):
            return False
        return model.available and out.context.threads.drafts.worth_trying(model.name, out.phrases.language)

    def write(self, asked: str) -> str | None:
        """A model follows what it read last, so that is the facts. Shown a rejected draft, it repeats it."""
        facts, language, lines = " ".join(self.texts), self.out.phrases.language, [f"Guest: {asked}"]
        if language != "en":
            lines.append(f"Answer in {_LANGUAGE_NAMES[language]}.")
        if self.rejected:
            reasons = " ".join(each["reason"] for each in self.rejected)
            lines.append(f"Your last reply was refused. {reasons} Copy the facts.")
        # Enough to say the facts over again. A digit takes a token of its own.
        tokens = round(len(facts) * _TOKENS_A_CHARACTER[language]) + sum(map(str.isdigit, facts))
        prompt = "\n".join([*lines, f"Facts: {facts}"])
        said = self.out.context.model.draft(self.out.part, prompt, tokens + _SPARE_TOKENS)
        return clean(said.text) + ("" if said.finished else _CUT_OFF) if said else None

    def judge(self, draft: str) -> Literal["phrased", "drafting", "quoted"]:
        """Whether the draft may be sent, another is worth its time, or the owner must be quoted."""
        context, facts, language = self.out.context, self.texts, self.out.phrases.language
        name, records, earlier = context.model.name, context.threads.drafts, self.rejected
        reason: str | None = "It is too long."
        if not draft.endswith(_CUT_OFF):
            question, encoder = self.question, context.readers().encoder
            reason = check_draft(draft, facts=facts, question=question, language=language, encoder=encoder)
        # Every model writes English. In any other language, it must pass once to earn a second chance.
        proven = language == "en" or records.has_passed(name, language)
        garbled = not proven or is_garbled(draft, facts=facts, language=language)
        # Only a first draft counts, so that one hard question does not switch a language off.
        if not earlier:
            records.record(name, language, "passed" if reason is None else "garbled" if garbled else "failed")
        if reason is None:
            return "phrased"
        self.rejected = [*earlier, {"draft": draft, "reason": reason}]
        stuck = garbled or len(earlier) >= _SENT_BACK_AT_MOST or any(draft == e["draft"] for e in earlier)
        return "drafting" if context.model.within_budget and not stuck else "quoted"


def tell(out: NodeOutput, answer: str, facts: Sequence[Fact], question: str) -> None:
    """Gives the answer. Where food meets an allergy, code adds the warning, so no model can leave it out."""
    phrases, food, asks = out.phrases, _about_food(facts), mentions_allergy(question)
    # The guest asks about an allergy, and the facts say nothing of one.
    unanswered = asks and not any(f.contains or mentions_allergy(in_language(f.text, "en")) for f in facts)
    if (food or unanswered) and (allergies := out.diet.allergies):
        names = phrases.listed(term_name(term, phrases.language) for term in sorted(allergies))
        answer = phrases.sentences(answer, phrases("answer.your_allergy", allergies=names))
    elif (food or unanswered) and asks:
        answer = phrases.sentences(answer, phrases("answer.any_allergy"))
    verbatim = any(must_be_quoted(fact, question) for fact in facts)
    out.note(text=answer, facts=[fact.id for fact in facts], verbatim=verbatim)
    if unanswered and not food:
        hand_over(out, "question", question, "ticket.unclear")


def _about_food(facts: Sequence[Fact]) -> bool:
    return any(fact.guide == "food" or fact.contains or fact.suits for fact in facts)


def search(out: NodeOutput, part: Part, query: str) -> list[Match]:
    return (
        out.context.readers().finder().find(query, guide=part["route"], now=out.ledger.now(), diet=out.diet)
    )


def give_bearing_fact(out: NodeOutput, part: Part) -> None:
    """Beside a ticket, never instead of one. Staff will answer anyway, so only a sure fact is given.

    Nobody asked for it, so it must also be in the guest's language.
    """
    found = [each for each in search(out, part, part["text"]) if out.state["language"] in each.fact.text]
    if found and found[0].score >= _BEARS_ON_IT and may_be_told(out, fact := found[0].fact):
        tell(out, in_language(fact.text, out.state["language"]), [fact], part["text"])
