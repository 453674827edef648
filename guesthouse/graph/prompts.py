"""Everything that a model is asked. Each prompt is short, and starts the same way for Ollama's cache."""

from collections.abc import Sequence

from guesthouse.graph.state import Rejection

_LANGUAGE_NAMES = {"en": "English", "th": "Thai", "zh": "Chinese"}

PHRASE = "Reply to the guest by restating the facts in one short sentence. Keep every number. Add nothing."
PHRASE_TOKENS = {"en": 60, "th": 160, "zh": 120}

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

AGENT = """You find out what a guesthouse's guest needs to know. Pick the next tool.
search_guides: look up places, markets, food, transport or house rules
check_availability: free rooms and prices for dates
read_bookings: this guest's own dates and room
answer: enough is known"""


def phrasing(facts: Sequence[str], question: str, language: str, rejected: Sequence[Rejection]) -> str:
    lines = [f"Facts: {' '.join(facts)}", f"Guest: {question}"]
    if language != "en":
        lines.append(f"Answer in {_LANGUAGE_NAMES[language]}.")
    lines += [f"Not this: {each['draft']} ({each['reason']})" for each in rejected]
    return "\n".join(lines)


def routing(text: str, topics: dict[str, str]) -> str:
    return "\n".join([*(f"{route}: {topic}" for route, topic in topics.items()), f"Message: {text}"])


def pointing(field: str, text: str) -> str:
    return f"Question: {FIELD_QUESTIONS[field]}\nMessage: {text}"


def next_tool(question: str, results: Sequence[tuple[str, Sequence[str]]]) -> str:
    seen = [f"{tool}: {' '.join(result) or 'nothing found'}" for tool, result in results]
    return "\n".join([f"Guest: {question}", *seen])
