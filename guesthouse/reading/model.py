"""The model reader: asks the chat model about a reading that is not plain. It gives the same labels.

A small model picks well among plain phrases, and badly among code names.
"""

from collections.abc import Callable
from dataclasses import replace

from guesthouse.domain.text import one_line
from guesthouse.llm.model import Completion, Examples
from guesthouse.reading.rooms import read_request
from guesthouse.reading.situation import Reading, Situation, family
from guesthouse.text.words import data_file

_PROMPT = data_file("prompts")["reading"]
_PHRASES: dict[str, str] = _PROMPT["phrases"]
_SURE = 0.6
_TOKENS, _MOST_SHOWN = 10, 300

INSTRUCTIONS = "\n".join([_PROMPT["instructions"], *_PHRASES])


def _asking(desk_said: str, text: str) -> str:
    # A reply's question is at its end.
    desk = f"Desk: {one_line(desk_said)[-120:]}\n" if desk_said else ""
    return f"{desk}Guest: {one_line(text, _MOST_SHOWN)}\nThe guest"


EXAMPLES: Examples = tuple((_asking(desk, text), phrase) for desk, text, phrase in _PROMPT["examples"])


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
    # A question taken for a booking gets the rates, and nobody is told. So a stay must bear it out.
    only_its_booking = family(label) == "book" and reading.family != "book"
    if only_its_booking and not read_request(reading.text, situation).mentioned:
        return reading
    # The classifier has more labels, so where the two agree its own is the finer one.
    label = reading.label if family(label) == reading.family and reading.family != "refund" else label
    return replace(reading, label=label, confidence=round(answer.probability, 2), plain=True, by="model")
