"""Checks a model's draft against the facts that it was given, before a guest sees it.

The draft must line up with the facts (see `alignment`), keep their warnings and the figure that was asked
for, and say "yes" or "no" only where they do. It cannot tell whether the facts are true, or the right ones.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from guesthouse.answering.alignment import (
    ParsedClause,
    Word,
    in_words_of,
    misalignments,
    pattern,
    read_clauses,
)
from guesthouse.domain.house import Fact
from guesthouse.domain.text import in_language
from guesthouse.embedding.encoder import Encoder
from guesthouse.text.diet import foods_in, mentions_allergy, mentions_diet
from guesthouse.text.figures import in_digits
from guesthouse.text.words import fold, table

_STUTTER = re.compile(r"(\D{4,40}?)\1\1")
_SPARE_CHARACTERS, _SHORT_SENTENCE = 60, 20


def must_be_quoted(fact: Fact, question: str) -> bool:
    """Whether the answer touches a diet, an allergy or safety, so that only the owner's words will do."""
    text = in_language(fact.text, "en")
    about_ingredients = foods_in(question) and (fact.contains or foods_in(text))
    return bool(fact.suits or about_ingredients) or _is_warning(question) or _is_warning(text)


def check_draft(
    draft: str, *, facts: Sequence[str], question: str, language: str, encoder: Encoder
) -> str | None:
    """None if the draft may be sent, else a reason that can go back to the model."""
    return next(_objections(draft.strip(), facts, question, language, encoder), None)


def is_garbled(draft: str, *, facts: Sequence[str], language: str) -> bool:
    """Whether the draft fails at the language itself, so that no reason would mend it."""
    return bool(_STUTTER.search(draft)) or not _is_in(language, draft, "\n".join(facts))


def _objections(
    draft: str, facts: Sequence[str], question: str, language: str, encoder: Encoder
) -> Iterator[str]:
    known = "\n".join(facts)
    if facts and fold(draft).split() == fold(known).split():
        return
    yield from _faults_of_form(draft, known, language)
    sources = [clause for number, fact in enumerate(facts) for clause in read_clauses(fact, number)]
    opener = pattern("opener").match(in_digits(draft))
    rest = in_digits(draft)[opener.end() if opener else 0 :]
    asked = read_clauses(pattern("asking").sub(" ", fold(question)))
    guesses = _wrong_guesses(asked, sources)

    def corrects(denial: str) -> bool:
        words = [word for clause in read_clauses(denial) for word in clause.words]
        return bool(words) and all(any(map(word.repeats, guesses)) for word in words)

    said = read_clauses(pattern("correction").sub(lambda each: "" if corrects(each[0]) else each[0], rest))
    in_words_of(sources, said, encoder)
    yield from misalignments(said, sources)
    # After a fact's first sentence, "it is filled with almonds" is a warning, though it does not say so.
    warning = (f for f in facts if foods_in(" ".join(pattern("sentence_end").split(fold(f))[1:])))
    for food in sorted(foods_in(" ".join(warning)) - foods_in(draft)):
        yield f"Keep what the facts say of {food}."
    yield from _omissions(said, facts, question)
    if opener and opener["yes"]:
        # A "yes" asserts the whole question: to "is there a night bus?", that the bus runs at night.
        in_words_of(sources, asked, encoder)
        for word in (word for clause in asked for word in clause.words):
            if not any(clause.has(word) and not clause.denies for clause in sources):
                yield f'Do not say "yes": the facts do not say so of "{word.said}".'
    elif opener and not (guesses or any(clause.denies for clause in said)):
        yield 'Do not say "no": the facts do not.'


def _wrong_guesses(asked: Sequence[ParsedClause], facts: Sequence[ParsedClause]) -> list[Word]:
    """The question's figures and days that a draft may put right: "฿150, not ฿500"."""
    held = [word for clause in facts for word in clause.words]
    numbers = [word.figure for word in held if word.figure]
    days = [word for clause in facts for word in clause.words if word.is_day and not clause.denies]
    # "Monday to Friday" holds days that it does not name.
    names_its_days = days and not any(day.bound == "to" for day in days)
    return [
        replace(word, bound=None, rate=None)
        for clause in asked
        for word in clause.words
        if (word.figure and not word.figure.is_among(numbers))
        or (word.is_day and names_its_days and not any(map(word.repeats, days)))
    ]


def _faults_of_form(draft: str, known: str, language: str) -> Iterator[str]:
    if not re.search(r"\w", draft):
        yield "The reply is empty."
    if len(draft) > 1.4 * len(known) + _SPARE_CHARACTERS:
        yield "Too long. Use one or two short sentences."
    if not _is_in(language, draft, known):
        yield f"Write in {table('drafts')['language_names'][language]}."
    if _STUTTER.search(draft):
        yield "Do not repeat yourself."
    if fold(draft).count("?") > fold(known).count("?"):
        yield "Answer the question. Do not repeat it."
    if len(draft) < min(len(known) / 3, _SHORT_SENTENCE):
        yield "Too short. Answer in a full sentence."


def _is_in(language: str, draft: str, known: str) -> bool:
    draft = fold(draft)
    # Names stay in Latin letters in Thai and Chinese, so those from the facts do not count as English.
    if language != "en":
        names = set(re.findall("[a-z]+", fold(known)))
        draft = re.sub("[a-z]+", lambda word: "" if word[0] in names else word[0], draft)
    counts = {name: len(re.findall(letters, draft)) for name, letters in table("drafts")["scripts"].items()}
    return language not in counts or counts[language] > 0.7 * sum(counts.values())


def _is_warning(text: str) -> bool:
    folded = fold(text)
    hidden_ingredient = foods_in(text) and pattern("ingredient").search(folded)
    return bool(
        mentions_allergy(text) or mentions_diet(text) or hidden_ingredient or pattern("safety").search(folded)
    )


def _omissions(said: Sequence[ParsedClause], facts: Sequence[str], question: str) -> Iterator[str]:
    """A warning stays whole. So do the first fact's days, and its figures of the kind that was asked for."""
    for sentence in (each for fact in facts for each in pattern("sentence_end").split(fold(fact))):
        words = (word for clause in read_clauses(sentence) for word in clause.words)
        warns = _is_warning(sentence) or (foods_in(sentence) and _is_warning(question))
        if warns and not all(any(each.keeps([word]) for each in said) for word in words):
            yield f'Keep the warning: "{sentence}"'
    first = [word for fact in facts[:1] for clause in read_clauses(fact) for word in clause.words]
    units = {word: word.figure.unit for word in first if word.figure and word.figure.unit}
    asks = table("drafts")["asks"].items()
    wanted = " ".join(kinds for kinds, asked in asks if re.search(asked, fold(question))).split()
    figures_asked = [word for word, unit in units.items() if unit in wanted] or list(units)
    for needed in (figures_asked, [word for word in first if word.is_day]):
        if needed and not any(clause.keeps(needed) for clause in said):
            yield f'Keep "{needed[0].said}" from the facts.'
