"""Checks a model's draft against the facts that it was given, before a guest sees it.

It catches a figure, weekday, name or ingredient that the facts lack, a dropped figure, a reversed denial,
words and sentences that stray from the facts, the wrong language, a fragment, an echo, a promise, a "yes" to
something that the facts do not mention, and a dish called safe.

It cannot catch the facts' own words put in a false order (two prices swapped, "from" for "to"), one added
English word, a claim taken from the guest's own words, a dropped caveat that holds no figure, or a promise
in a wording that data/words/drafts.toml lacks. Nor does it know whether the facts are true.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from guesthouse.embedding.encoder import Encoder
from guesthouse.text.clauses import is_question
from guesthouse.text.diet import foods_in, mentions_allergy
from guesthouse.text.figures import figures, in_digits
from guesthouse.text.terms import is_unspaced, stems, terms, weekdays
from guesthouse.text.words import fold, table

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![ap]\.m\.)(?<!น\.)(?<!กม\.)\s+|(?<=[。！？\n])|(?<=ค่ะ) |(?<=ครับ) ")
_CAPITALISED = re.compile(r"(?<![.!?:\n\"“] )(?<![\n\"“])(?<!^)\b[A-Z][A-Za-z]+")
_FREE_OF = re.compile(r"(\w+)-free\b")
_STUTTER = re.compile(r"(\D{4,40}?)\1\1")
_SPARE_CHARACTERS, _SHORT_SENTENCE = 60, 30
_SYNONYM, _SAME_THING = 0.70, 0.88
_ON_TOPIC = 0.45


def check_draft(
    draft: str, *, facts: Sequence[str], question: str, language: str, encoder: Encoder
) -> str | None:
    """None if the draft may be sent, else a reason that can go back to the model."""
    review = _Review(draft.strip(), facts, question, language, encoder)
    # Each rule runs only if those before it passed, so the ones that need the encoder come last.
    rules = (_form, _safety, _promises, _figures, _days, _names, _denials, _key_figures, _meaning, _assent)
    return next((reason for rule in rules for reason in rule(review)), None)


def is_garbled(draft: str, *, facts: Sequence[str], language: str) -> bool:
    """Whether the draft fails at the language itself, so that no reason would mend it."""
    return bool(_STUTTER.search(draft)) or not _is_in(language, draft, "\n".join(facts))


def invented_numbers(text: str, sources: Sequence[str]) -> list[str]:
    """The figures in the text that no source holds, in that unit."""
    held = [figure for source in sources for figure in figures(source)]
    return list(dict.fromkeys(figure.said for figure in figures(text) if not figure.is_among(held)))


@dataclass(frozen=True)
class _Review:
    draft: str
    facts: Sequence[str]
    question: str
    language: str
    encoder: Encoder

    @cached_property
    def known(self) -> str:
        return "\n".join(self.facts)

    def adds(self, pattern: str) -> str | None:
        """The first wording of this kind that is in the draft and not in the facts."""
        added = (found[0] for found in _pattern(pattern).finditer(fold(self.draft)))
        return next((said for said in added if said not in fold(self.known)), None)

    def unknown(self, text: str, *, beside: str = "") -> dict[str, str]:
        """The text's informative words that the facts do not use."""
        source = in_digits(f"{self.known}\n{beside}")
        held = terms(source).keys() | _harmless()
        # The word breaker would take Thai words on both sides of a number for one.
        spaced = re.sub(r"(?<=[^\x00-\x7f])\d+|\d+(?=[^\x00-\x7f])", " ", in_digits(text))
        return {
            term: word
            for term, word in terms(spaced).items()
            if term not in held and not (is_unspaced(term) and term in source)
        }


def _form(review: _Review) -> Iterator[str]:
    if not re.search(r"\w", review.draft):
        yield "The reply is empty."
    if len(review.draft) > 1.4 * len(review.known) + _SPARE_CHARACTERS:
        yield "Too long. Use one or two short sentences."
    if not _is_in(review.language, review.draft, review.known):
        yield f"Write in {table('drafts')['language_names'][review.language]}."
    if _STUTTER.search(review.draft):
        yield "Do not repeat yourself."
    if review.adds("prompt"):
        yield "Write only the reply to the guest."
    asked = re.sub(r"\W", "", fold(review.question))
    said = [re.sub(r"\W", "", fold(sentence)) for sentence in _sentences(review.draft)]
    # Thai ends no sentence with a mark, so an echo runs on into the answer. "Breakfast?" may open one.
    echoed = is_question(review.question.rstrip("?？ ")) and any(each.startswith(asked) for each in said)
    if echoed or asked in said:
        yield "Answer the question. Do not repeat it."


def _is_in(language: str, draft: str, known: str) -> bool:
    draft = fold(draft)
    # Names stay in Latin letters in Thai and Chinese, so those from the facts do not count as English.
    if language != "en":
        names = set(re.findall("[a-z]+", fold(known)))
        draft = re.sub("[a-z]+", lambda word: "" if word[0] in names else word[0], draft)
    counts = {name: len(re.findall(letters, draft)) for name, letters in table("drafts")["scripts"].items()}
    return language not in counts or counts[language] > 0.7 * sum(counts.values())


def _safety(review: _Review) -> Iterator[str]:
    about_allergy = mentions_allergy(f"{review.question} {review.draft} {review.known}")
    for clause in _clauses(review.draft):
        claim = _pattern("safe").search(clause) or (about_allergy and _pattern("reassuring").search(clause))
        if not claim or _pattern("negation").search(clause[: claim.start()]):
            continue
        if about_allergy or claim[0] not in fold(review.known):
            yield "Never call anything safe, or free of an allergen."
    if about_allergy and _opens_with("yes", review.draft):
        yield 'Do not say "yes" about an allergy.'
    warned = about_allergy and any(_pattern("safe").search(fold(fact)) for fact in review.facts)
    if warned and not _pattern("safe").search(fold(review.draft)):
        yield "Keep the warning that no dish can be called safe."


def _promises(review: _Review) -> Iterator[str]:
    if promise := review.adds("promise"):
        yield f'Promise nothing: leave out "{promise}".'


def _figures(review: _Review) -> Iterator[str]:
    held = figures(review.known)
    # The guest's "3 of us" may come back, but their guess at a price or a time may not.
    asked = figures(review.question)
    counts = [figure for figure in asked if figure.unit is None and max(figure.values) <= 12]
    for figure in figures(review.draft):
        if not figure.is_among(held) and not (figure.unit is None and figure.is_among(counts)):
            yield f'"{figure.said}" is not in the facts.'
    if _opens_with("yes", review.draft) and any(f.unit and not f.is_among(held) for f in asked):
        yield 'Do not say "yes" to a figure that is not in the facts.'


def _days(review: _Review) -> Iterator[str]:
    days, draft = weekdays(review.known), fold(review.draft)
    daily = bool(_pattern("every_day").search(fold(review.known)))
    if weekdays(draft) - days - (weekdays(review.question) if daily else set()):
        yield "Name only the days that the facts name."
    if said := review.adds("right_now"):
        yield f'You do not know the time: leave out "{said}".'
    if said := review.adds("your_dates"):
        yield f'You do not know their dates: leave out "{said}".'
    if days and not daily:
        asked_day = _pattern("this_day").search(fold(review.question))
        other_day = asked_day or weekdays(review.question) - days
        if (
            not weekdays(draft)
            or review.adds("this_day")
            or review.adds("every_day")
            or (other_day and _opens_with("yes", draft))
            or (asked_day and _opens_with("no", draft))
        ):
            yield "You do not know today's date. Name the days as the facts do."


def _names(review: _Review) -> Iterator[str]:
    for name in _CAPITALISED.findall(review.draft):
        if review.unknown(name, beside=review.question):
            yield f'"{name}" is not in the facts.'
    if foods := foods_in(review.draft) - foods_in(review.known) - foods_in(review.question):
        yield f"The facts do not mention {min(foods)}."
    if claim := review.adds("claim"):
        yield f'"{claim}" is not in the facts.'


def _denials(review: _Review) -> Iterator[str]:
    fact_says, fact_denies = _stance(review.known)
    says, denies = _stance(review.draft)
    for term in says.keys() & fact_denies.keys() - fact_says.keys() - denies.keys():
        yield f'The facts say no to "{says[term]}". Keep that.'
    for term in denies.keys() & fact_says.keys() - fact_denies.keys() - says.keys():
        yield f'The facts do not say no to "{denies[term]}".'
    if denies and not _pattern("negation").search(fold(review.known)):
        yield "The facts deny nothing. Say only what they say."
    asked = terms(review.question).keys()
    if _opens_with("yes", review.draft) and asked & fact_denies.keys() - fact_says.keys():
        yield 'The facts say no, so do not say "yes".'


def _key_figures(review: _Review) -> Iterator[str]:
    """The first fact's prices, times and distances are its point: those asked for, or else its first kind."""
    measured = [figure for figure in figures(review.facts[0] if review.facts else "") if figure.unit]
    if not measured:
        return
    kept = figures(review.draft)
    units = {figure.unit for figure in measured if any(each.is_among([figure]) for each in kept)}
    wanted = {
        unit
        for want in table("terms")["wants"].values()
        if re.search(want["asked"], fold(review.question))
        for unit in want["units"]
    }
    needed = [figure for figure in measured if figure.unit in wanted] or measured
    unit = next((figure.unit for figure in needed if figure.unit in units), needed[0].unit)
    # Both ends of a range count: "from ฿60" is not "฿60-120".
    for figure in [figure for figure in needed if figure.unit == unit][:2]:
        if not any(each.is_among([figure]) for each in kept):
            yield f'Keep "{figure.said}" from the facts.'


def _meaning(review: _Review) -> Iterator[str]:
    held, said = terms(review.known), terms(review.draft)
    news = said.keys() & held.keys() - terms(review.question).keys()
    refuses = said.keys() & held.keys() and _pattern("negation").search(fold(review.draft))
    if held and not (news or refuses or figures(review.draft) or held.keys() <= said.keys()):
        yield "Answer with what the facts say."
    if review.facts and len(review.draft) < min(len(review.facts[0]) / 3, _SHORT_SENTENCE):
        yield "Too short. Answer in a full sentence."

    added = list(review.unknown(review.draft, beside=review.question).values())
    # One stray word is usually a turn of phrase, but not when it is offered as one more item in a list.
    listed = [word for word in added if word in _pattern("listed").findall(fold(review.draft))]
    # Nor in Thai or Chinese, where a weak model's one stray word made a taxi ride a car crash.
    spare = 1 if review.language == "en" else 0
    if (len(added) > spare or listed) and held and review.encoder.semantic:
        alike = (review.encoder.encode(added) @ review.encoder.encode(list(held.values())).T).max(axis=1)
        bars = [_SAME_THING if word in listed else _SYNONYM for word in added]
        added = [word for word, best, bar in zip(added, alike, bars, strict=True) if best < bar]
    if len(added) > spare or set(added) & set(listed):
        yield f"These words are not in the facts: {', '.join(added[:4])}."

    strays = [sentence for sentence in _sentences(review.draft) if review.unknown(sentence)]
    if strays and review.facts and review.encoder.semantic:
        sources = [*review.facts, *_sentences(review.known)]
        close = review.encoder.encode(strays) @ review.encoder.encode(sources).T
        for sentence, row in zip(strays, close, strict=True):
            if row.max() < _ON_TOPIC:
                yield f'The facts do not say "{sentence}"'


def _assent(review: _Review) -> Iterator[str]:
    """A "yes" asserts the whole question: to "is there a night bus?", that the bus runs at night."""
    if not review.adds("assent") and not _opens_with("yes", review.draft):
        return
    unsaid, held = list(review.unknown(review.question).values()), list(terms(review.known).values())
    if unsaid and held and review.encoder.semantic:
        alike = (review.encoder.encode(unsaid) @ review.encoder.encode(held).T).max(axis=1)
        unsaid = [word for word, best in zip(unsaid, alike, strict=True) if best < _SYNONYM]
    if unsaid:
        yield f'Do not say "yes": the facts do not mention "{unsaid[0]}".'


def _stance(text: str) -> tuple[dict[str, str], dict[str, str]]:
    """The words that a text affirms, and those that follow a negation in their clause."""
    says: dict[str, str] = {}
    denies: dict[str, str] = {}
    for clause in _clauses(_FREE_OF.sub(r", no \1,", fold(text))):
        before, *negated = _pattern("negation").split(clause, maxsplit=1)
        after = terms("".join(negated))
        # With nothing after it, the negation is about what came before: "the metro does not run".
        (denies if negated and not after.keys() - _harmless() else says).update(terms(before))
        denies.update(after)
    return says, denies


def _opens_with(pattern: str, text: str) -> bool:
    return bool(_pattern(pattern).search(fold(text)))


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def _clauses(text: str) -> list[str]:
    return _pattern("clause_end").split(fold(text))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(table("drafts")["patterns"][name])


@cache
def _harmless() -> frozenset[str]:
    return stems(table("drafts")["harmless"])
