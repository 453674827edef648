"""What a model is asked. Ollama remembers one prefix, so every call shares it and puts its task last."""

from collections.abc import Sequence

from guesthouse.answering import choice
from guesthouse.domain.house import Guide
from guesthouse.graph import translation
from guesthouse.graph.state import Rejection
from guesthouse.llm.model import Examples, Prefix
from guesthouse.reading import model as model_reader

_LANGUAGE_NAMES = {"en": "English", "th": "Thai", "zh": "Chinese"}

_PHRASE = (
    'Given "Facts:", reply to the guest with those alone, briefly. Keep every number and name. Add nothing.'
)
# They show a small model what it will not take from an instruction: say no "yes", and keep a caveat.
_PHRASE_EXAMPLES: Examples = (
    (
        "Guest: Is there a yoga class tonight?\n"
        "Facts: Lotus Studio has yoga every morning. A class costs about ฿200.",
        "Lotus Studio has yoga every morning, and a class costs about ฿200.",
    ),
    (
        "Guest: what's a khantoke\n"
        "Facts: For a show, try a khantoke, a dinner on low trays. It may include pork.",
        "A khantoke is a dinner on low trays, with a show. It may include pork.",
    ),
)
# A model that knows the language needs about half of this. One that spells it out byte by byte needs more.
_TOKENS_A_CHARACTER = {"en": 0.4, "th": 1.0, "zh": 1.4}
_SPARE_TOKENS = 16

_AGENT = """Pick the next tool to help a hotel guest, as one line of JSON.
search_guides: places, food, transport, rules
check_availability: free rooms
read_bookings: the guest's dates
answer: enough is known"""
# Given the guest's "will it be on while we're there?", a model says that it will. Code answers that part.
ABOUT_THE_FACTS = "Tell me about it."


def prefix(guides: Sequence[Guide]) -> Prefix:
    facts = choice.instructions([fact for guide in guides for fact in guide.facts])
    tasks = ["You help at a guesthouse. Do only what each message asks.", _PHRASE, translation.INSTRUCTIONS]
    examples = (*model_reader.EXAMPLES, *translation.EXAMPLES, *_PHRASE_EXAMPLES)
    # The facts come last, so that after a guide is edited the model need only read them again.
    return "\n\n".join([*tasks, model_reader.INSTRUCTIONS]), (
        *examples,
        (facts, "Noted."),
    ) if facts else examples


def phrasing(facts: Sequence[str], question: str, language: str, rejected: Sequence[Rejection]) -> str:
    """The facts come last, since a model follows what it read last. Shown a rejected draft, it repeats it."""
    lines = [f"Guest: {question}"]
    if language != "en":
        lines.append(f"Answer in {_LANGUAGE_NAMES[language]}.")
    if rejected:
        reasons = " ".join(each["reason"] for each in rejected)
        lines.append(f"Your last reply was refused. {reasons} Copy the facts.")
    return "\n".join([*lines, f"Facts: {' '.join(facts)}"])


def phrasing_tokens(facts: Sequence[str], language: str) -> int:
    """Enough to say the facts over again. A digit takes a token of its own."""
    text = " ".join(facts)
    return round(len(text) * _TOKENS_A_CHARACTER[language]) + sum(map(str.isdigit, text)) + _SPARE_TOKENS


def next_tool(question: str, results: Sequence[tuple[str, Sequence[str]]]) -> str:
    seen = [f"{tool}: {' '.join(result) or 'nothing found'}" for tool, result in results]
    return "\n".join([_AGENT, f"Guest: {question}", *seen])
