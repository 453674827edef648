"""Everything that a model is asked. Each prompt is short, and starts the same way for Ollama's cache."""

from collections.abc import Sequence

from guesthouse.graph.state import Rejection
from guesthouse.llm.model import Examples

_LANGUAGE_NAMES = {"en": "English", "th": "Thai", "zh": "Chinese"}

PHRASE = "Reply to the guest with the facts, in their own words. Keep every number and name. Add nothing."
# They show a small model what it will not take from an instruction: say no "yes", and keep a caveat.
PHRASE_EXAMPLES: Examples = (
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
PHRASE_STOP = ("\n\n", "\nGuest:")
# A model that knows the language needs about half of this. One that spells it out byte by byte needs more.
_TOKENS_A_CHARACTER = {"en": 0.4, "th": 1.0, "zh": 1.4}
_SPARE_TOKENS = 16

ROUTE = "Say which topic a hotel guest's message is about."
TOPICS = {
    "booking": "booking, changing or cancelling a room",
    "refund": "getting money back",
    "complaint": "something wrong with the stay",
    "staff": "wanting to talk to a person",
    "other": "small talk, or nothing to do with the stay",
}

POINT = "Copy the words in the guest's message that answer the question. Copy nothing if none do."
FIELD_QUESTIONS = {
    "check_in": "Which day do you arrive?",
    "nights": "How many nights?",
    "guests": "How many people?",
}

AGENT = """Pick the next tool to help a hotel guest, as one line of JSON.
search_guides: places, food, transport, rules
check_availability: free rooms
read_bookings: the guest's dates
answer: enough is known"""
# Given the guest's "will it be on while we're there?", a model says that it will. Code answers that part.
ABOUT_THE_FACTS = "Tell me about it."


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


def routing(text: str, topics: dict[str, str]) -> str:
    return "\n".join([*(f"{route}: {topic}" for route, topic in topics.items()), f"Message: {text}"])


def pointing(field: str, text: str) -> str:
    return f"Question: {FIELD_QUESTIONS[field]}\nMessage: {text}"


def next_tool(question: str, results: Sequence[tuple[str, Sequence[str]]]) -> str:
    seen = [f"{tool}: {' '.join(result) or 'nothing found'}" for tool, result in results]
    return "\n".join([f"Guest: {question}", *seen])
