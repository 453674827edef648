"""The owner's guides: learning them from a manual, and listing, adding, editing and deleting facts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal, Self, get_args

from guesthouse.desk.home import TAUGHT, not_found, refuse_if_half_restored
from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import USUAL_GUIDE, Fact
from guesthouse.domain.text import LANGUAGES, clean, in_language, one_line
from guesthouse.files.house.facts import GuideFile, editing, guide_in, guides_in, key_in_guide
from guesthouse.files.house.folder import has_house
from guesthouse.files.house.guides import (
    GUIDES,
    LEARNT,
    LONGEST_ANSWER,
    LONGEST_QUESTION,
    guide_files,
    guide_name,
)
from guesthouse.settings import SAMPLE_HOUSE
from guesthouse.text.words import fold, key_of

MOST_FACTS = 1000
_ALIKE = 0.5

Change = Literal["new", "changed", "gone", "same", "dropped"]
CHANGES: tuple[Change, ...] = get_args(Change)


@dataclass(frozen=True)
class Proposal:
    """One fact of a manual, beside what its guide holds now."""

    change: Change
    """`dropped` is one that the owner turned down before."""
    fact: Fact
    keep: bool
    """Whether the guide holds it afterwards."""
    before: Fact | None = None

    @property
    def text(self) -> str:
        return in_language(self.fact.text, "en")

    def reworded(self, text: str) -> Self:
        """Kept, in other words. Its translations would go on saying the old ones."""
        same = clean(text) == self.text
        return replace(self, keep=True, fact=self.fact if same else revised(self.fact, worded(text)))


@dataclass(frozen=True)
class GuideUpdate:
    """What a manual would change. Nothing is written until it is saved."""

    guide: str
    manual: str
    """Its whole text."""
    proposals: tuple[Proposal, ...]
    sample_facts: int
    """How many of the sample's made-up facts are in the owner's guides. Saving removes them."""

    def count(self, change: Change) -> int:
        return sum(each.change == change for each in self.proposals)

    def with_proposal(self, at: int, proposal: Proposal) -> Self:
        return replace(self, proposals=(*self.proposals[:at], proposal, *self.proposals[at + 1 :]))


class Guides:
    """Reads and edits the guide files, even before there is a house. An open desk takes up each change."""

    def __init__(self, home: Path) -> None:
        self._home, self._own = home, home / GUIDES

    @property
    def await_a_house(self) -> bool:
        """The owner has guides but no house yet. The sample runs meanwhile, and never reads them."""
        return not has_house(self._home) and bool(guide_files(self._own))

    @property
    def are_the_samples(self) -> bool:
        return not has_house(self._home) and not guide_files(self._own)

    @property
    def _folder(self) -> Path:
        return self._home / TAUGHT / GUIDES if self.are_the_samples else self._own

    def facts(self, search: str = "") -> list[Fact]:
        """Those that hold every word of `search`, in their text, their asks or their id."""
        guides = [
            *(guides_in(SAMPLE_HOUSE / GUIDES) if self.are_the_samples else ()),
            *guides_in(self._folder),
        ]
        return matching(list({fact.id: fact for guide in guides for fact in guide.facts}.values()), search)

    def fact(self, id: str) -> Fact:
        if found := next((fact for fact in self.facts() if fact.id == id), None):
            return found
        raise not_found("fact", id, listed_by="facts")

    def add(self, guide: str, text: Mapping[str, str], asks: Sequence[str], guests_only: bool) -> Fact:
        with editing(self._folder, guide) as file:
            key = _key("added-", "\n".join(filter(None, map(clean, text.values()))))
            fact = revised(Fact(f"{file.name}/{key}", file.name, {}, guests_only=guests_only), text, asks)
            if any(each.id == fact.id for each in file.facts):
                raise DeskError(f"That was added before, as {fact.id}. Edit that one.")
            file.rewrite({}, [fact], file.dropped)
        return fact

    def edit(self, fact: Fact) -> Fact:
        """Writes the text, asks and `guests_only` of the fact that has this id."""
        with editing(self._folder, fact.guide) as file:
            self._must_hold(file, fact.id)
            file.rewrite({fact.id: fact}, (), file.dropped)
        return fact

    def delete(self, id: str) -> Fact:
        """One from a manual does not come back when the manual is learnt again."""
        fact = self.fact(id)
        with editing(self._folder, fact.guide) as file:
            self._must_hold(file, id)
            file.rewrite({id: None}, (), [*file.dropped, *([key_in_guide(fact)] if _is_learnt(fact) else [])])
        return fact

    def _must_hold(self, file: GuideFile, id: str) -> None:
        if not any(each.id == id for each in file.facts):
            self.fact(id)
            raise DeskError("The sample's own facts cannot be changed. Learn your manual to replace them.")

    def read_file(self, path: Path, guide: str = USUAL_GUIDE, encoding: str | None = None) -> GuideUpdate:
        from guesthouse.files.house.manuals import manual_text

        return self._propose(manual_text(path, encoding), guide, str(path))

    def read_text(self, text: str, guide: str = USUAL_GUIDE) -> GuideUpdate:
        from guesthouse.files.house.manuals import typed_text

        return self._propose(typed_text(text), guide, "The manual")

    def _propose(self, manual: str, guide: str, source: str) -> GuideUpdate:
        from guesthouse.answering.subjects import shipped_glossary
        from guesthouse.text.statements import statements

        refuse_if_half_restored(self._home)
        name, file = guide_name(guide), guide_in(self._own, guide)
        said = statements(manual, shipped_glossary().named_in)
        if not said:
            raise FileError(f"{source} says nothing that could be a fact. Check that it is the right one.")
        if len(said) > MOST_FACTS:
            raise FileError(f"{source} has over {MOST_FACTS:,} facts. Split it, and give each part a guide.")
        if long := next((each.text for each in said if len(each.text) > LONGEST_ANSWER), None):
            start = one_line(long, 30)
            raise FileError(
                f"{source} runs over {LONGEST_ANSWER:,} characters from “{start}”. Break that up."
            )
        facts = [
            Fact(f"{name}/{_key(LEARNT, each.text)}", name, worded(each.text), guests_only=each.guests_only)
            for each in said
        ]
        samples = sum(len(changes) for _, changes in self._without_the_sample())
        return GuideUpdate(name, manual, _compared(facts, file), samples)

    def save(self, update: GuideUpdate) -> int:
        """Returns how many of the manual's facts the guide now holds. Facts from elsewhere are left alone."""
        with editing(self._own, update.guide) as file:
            held = {fact.id for fact in file.facts}
            changes: dict[str, Fact | None] = {}
            added, dropped = [], []
            for each in update.proposals:
                fact, was = each.fact, (each.before or each.fact).id
                if each.change == "gone":  # Kept, it is the owner's own from now on.
                    fact = replace(fact, id=fact.id.replace(f"/{LEARNT}", "/kept-"))
                elif not each.keep:
                    dropped.append(key_in_guide(fact))
                if was in held and not (each.keep and fact == each.before):
                    changes[was] = fact if each.keep else None
                elif each.keep and fact.id not in held:
                    added.append(fact)
            file.rewrite(changes, added, dropped)
            for other, cleared in self._without_the_sample():
                other.rewrite(cleared, (), other.dropped)
                if not GuideFile(other.path, other.name).facts:
                    other.path.unlink()
        return sum(each.keep for each in update.proposals)

    def _without_the_sample(self) -> list[tuple[GuideFile, dict[str, Fact | None]]]:
        """What `init` copied. Where the owner has rewritten one language of a fact, that one stays."""
        own = guides_in(self._own)
        samples = guides_in(SAMPLE_HOUSE / GUIDES) if own else []
        made_up = {
            (fact.id, words) for guide in samples for fact in guide.facts for words in fact.text.values()
        }

        def cleared(fact: Fact) -> Fact | None:
            text = {
                language: words for language, words in fact.text.items() if (fact.id, words) not in made_up
            }
            return replace(fact, text=text) if text else None

        found = (
            (file, {fact.id: cleared(fact) for fact in file.facts if cleared(fact) != fact}) for file in own
        )
        return [(file, changes) for file, changes in found if changes]


def matching(facts: Sequence[Fact], search: str) -> list[Fact]:
    words = fold(search).split()
    texts = (fold(" ".join((fact.id, *fact.text.values(), *fact.asks))) for fact in facts)
    return [fact for fact, text in zip(facts, texts, strict=True) if all(word in text for word in words)]


def worded(text: str) -> dict[str, str]:
    """The text, under the language that most of it is in."""
    letters = {"en": "[a-zA-Z]{2,}", "th": "[\u0e01-\u0e2e]{1,3}", "zh": "[\u3400-\u9fff]"}
    return {max(letters, key=lambda language: len(re.findall(letters[language], text))): text}


def revised(fact: Fact, text: Mapping[str, str], asks: Sequence[str] | None = None) -> Fact:
    """The fact with these words, checked. Words that now give a code make it for guests only."""
    from guesthouse.text.statements import is_for_guests_only

    said = {language: words for language in LANGUAGES if (words := clean(text.get(language, "")))}
    if not said:
        raise DeskError("A fact must say something. Write it, or delete it.")
    if max(map(len, said.values())) > LONGEST_ANSWER:
        raise DeskError(f"The fact is over {LONGEST_ANSWER:,} characters. Shorten it.")
    was, now = (any(map(is_for_guests_only, each.values())) for each in (fact.text, said))
    questions = (one_line(ask, LONGEST_QUESTION) for ask in (fact.asks if asks is None else asks))
    private = fact.guests_only or (now and not was)
    return replace(fact, text=said, asks=tuple(filter(None, questions)), guests_only=private)


def _key(kind: str, text: str) -> str:
    """From the manual's words, so that it outlasts the owner's edits to the fact."""
    return kind + sha256(text.encode()).hexdigest()[:10]


def _is_learnt(fact: Fact) -> bool:
    return key_in_guide(fact).startswith(LEARNT)


def _compared(facts: Sequence[Fact], file: GuideFile) -> tuple[Proposal, ...]:
    held = {fact.id: fact for fact in file.facts if _is_learnt(fact)}
    said = {fact.id for fact in facts}
    gone = [fact for fact in held.values() if fact.id not in said]
    new = [fact for fact in facts if fact.id not in held and key_in_guide(fact) not in file.dropped]
    earlier, proposals = _paired(new, gone), []
    for fact in facts:
        if before := held.get(fact.id):
            proposals.append(Proposal("same", before, True, before))
        elif before := earlier.get(fact.id):
            private = fact.guests_only or before.guests_only
            now = replace(before, id=fact.id, text=fact.text, guests_only=private)
            proposals.append(Proposal("changed", now, True, before))
        else:
            wanted = key_in_guide(fact) not in file.dropped
            proposals.append(Proposal("new" if wanted else "dropped", fact, wanted))
    proposals += [Proposal("gone", fact, False, fact) for fact in gone if fact not in earlier.values()]
    return tuple(sorted(proposals, key=lambda each: each.change in ("same", "dropped")))


def _paired(new: Sequence[Fact], gone: Sequence[Fact]) -> dict[str, Fact]:
    """For each new fact's id, the one that it rewords, if any. The most alike are paired first."""
    grams = {fact.id: _trigrams(in_language(fact.text, "en")) for fact in (*new, *gone)}
    alike = [
        (share, one, other)
        for one in new
        for other in gone
        for a, b in [(grams[one.id], grams[other.id])]
        if (share := 2 * len(a & b) / max(len(a) + len(b), 1)) >= _ALIKE
    ]
    pairs: dict[str, Fact] = {}
    taken = set()
    for _, one, other in sorted(alike, key=lambda each: -each[0]):
        if one.id not in pairs and other.id not in taken:
            pairs[one.id] = other
            taken.add(other.id)
    return pairs


def _trigrams(text: str) -> set[str]:
    """Figures are what a revision changes, so they are left out. So is a heading that facts share."""
    heading, _, rest = re.sub(r"\d+", "0", text).partition(": ")
    letters = key_of(rest if len(rest) > len(heading) else f"{heading}{rest}")
    return {letters[at : at + 3] for at in range(len(letters) - 2)}
