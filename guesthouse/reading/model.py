"""The model reader: asks the chat model about a reading that is not plain. It gives the same labels.

A small model picks well among plain phrases, and badly among code names.
"""

from collections.abc import Callable
from dataclasses import replace

from guesthouse.domain.text import one_line
from guesthouse.llm.model import Completion, Examples
from guesthouse.reading.situation import Reading, Situation, family

_PHRASES = {
    "asks for information": "ask.house",
    "wants to book a room": "book",
    "gives dates, people or a room type": "details",
    "wants to change their booking": "change",
    "wants to cancel their stay": "cancel",
    "says they have a booking": "lookup.claim",
    "demands money back": "refund.ask",
    "only mentions a refund": "refund.mention",
    "reports a payment": "paid",
    "needs staff to do something": "task",
    "tells their arrival time": "arrival",
    "bargains over the price": "haggle",
    "takes back a request": "withdraw",
    "agrees": "yes",
    "declines": "no",
    "will decide later": "later",
    "complains": "complaint",
    "calls for a person": "person",
    "thanks us": "chat.thanks",
    "talks about something else": "chat.offtopic",
}
_SURE = 0.6
_TOKENS, _MOST_SHOWN = 10, 300

INSTRUCTIONS = 'Finish "The guest" with one of these:\n' + "\n".join(_PHRASES)


def _asking(desk_said: str, text: str) -> str:
    # A reply's question is at its end.
    desk = f"Desk: {one_line(desk_said)[-120:]}\n" if desk_said else ""
    return f"{desk}Guest: {one_line(text, _MOST_SHOWN)}\nThe guest"


EXAMPLES: Examples = tuple(
    (_asking(desk, text), phrase)
    for desk, text, phrase in (
        ("", "space for 2 over easter?", "wants to book a room"),
        ("", "the lamp flickers all night", "complains"),
        ("", "is the terrace open in winter", "asks for information"),
        ("Shall I hold that for you?", "go on then, why not", "agrees"),
        (
            "Shall I hold that for you?",
            "rather the loft, and one night less",
            "gives dates, people or a room type",
        ),
        ("Shall I hold that for you?", "would you take 80?", "bargains over the price"),
        ("", "the 30 is back on my card", "only mentions a refund"),
        ("I've asked our staff about a taxi.", "scrap that, we'll walk", "takes back a request"),
        ("", "transfer went out this morning", "reports a payment"),
        ("", "we're out of soap in 4", "needs staff to do something"),
    )
)


def reread(
    reading: Reading, situation: Situation, complete: Callable[[str, int], Completion | None]
) -> Reading:
    """The model's reading if its own probability is high, and otherwise the one given.

    A refund in doubt is put to the guest, so the model is not asked about it.
    """
    if reading.plain or reading.label == "refund.ask":
        return reading
    answer = complete(_asking(situation.desk_said, reading.text), _TOKENS)
    label = _PHRASES.get(answer.text.strip(" .\n").removeprefix("The guest ")) if answer else None
    if answer is None or label is None or answer.probability < _SURE:
        return reading
    # The classifier has more labels, so where the two agree its own is the finer one.
    label = reading.label if family(label) == reading.family and reading.family != "refund" else label
    return replace(reading, label=label, confidence=round(answer.probability, 2), plain=True, by="model")
