"""What the router learns from: the examples in data/routes, and the house's own guides."""

import tomllib
from collections.abc import Sequence

from guesthouse.domain.guides import Guide
from guesthouse.domain.text import LANGUAGES
from guesthouse.reading.classifier import Lesson
from guesthouse.settings import DATA

CONTEXT = "other.context"
"""The label of words that ask for nothing, such as "We land on Friday". No part ever carries it."""

ILLNESS = "emergency.illness"
"""The label of illness or injury that is an emergency unless it explains a change of plan."""

SHIPPED_GUIDES = ("house", "transport", "food")
_MOST_PIECES = 120


def lessons(guides: Sequence[Guide]) -> list[Lesson]:
    """Labels are a route, or a route and an intent: "complaint", "refund.ask", "temples"."""
    own = [guide for guide in guides if guide.name not in SHIPPED_GUIDES]
    journeys = [Lesson("transport", tuple(_stock(guide, "journeys"))) for guide in own]
    return [lesson for lesson in (*_shipped(), *map(_from_guide, guides), *journeys) if lesson.texts]


def _shipped() -> list[Lesson]:
    return [
        Lesson(path.stem, tuple(line for line in lines if line and not line.startswith("#")))
        for path in sorted((DATA / "routes").glob("*.txt"))
        for lines in [path.read_text(encoding="utf-8").splitlines()]
    ]


def _from_guide(guide: Guide) -> Lesson:
    texts = [ask for fact in guide.facts for ask in fact.asks]
    if guide.name in SHIPPED_GUIDES:
        # Answers read unlike questions, so they are a last resort where examples are plenty.
        texts += [text for fact in guide.facts if not fact.asks for text in fact.text.values()]
    else:
        answers = [text for fact in guide.facts for text in fact.text.values()]
        texts += [guide.name, *guide.title.values(), *answers]
        # The encoder reads an English title in a Thai question, so one title serves every language.
        texts += [question for language in LANGUAGES for question in _stock(guide, language)]
        # Short pieces of an answer are nearer to how a guest would ask, and make its rare words count.
        texts += [piece for answer in answers for piece in _pieces(answer)][:_MOST_PIECES]
    return Lesson(guide.name, tuple(dict.fromkeys(texts)), newcomer=guide.name not in SHIPPED_GUIDES)


def _pieces(text: str) -> list[str]:
    """The two halves of a sentence, overlapping."""
    units, gap = (text.split(), " ") if text.count(" ") > 4 else (list(text), "")
    reach = len(units) * 3 // 5
    return [gap.join(units[:reach]), gap.join(units[-reach:])] if reach > 2 else []


def _stock(guide: Guide, key: str) -> list[str]:
    forms = tomllib.loads((DATA / "routes" / "any-guide.toml").read_text(encoding="utf-8"))
    title = guide.title.get(key) or guide.title.get("en") or guide.name
    return [form.format(title) for form in forms[key]]
