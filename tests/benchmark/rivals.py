"""What the desk is raced against: the textbook graph, one plain call, and one call with every guide.

All use the desk's own Ollama client, and so its `num_ctx` and temperature.
"""

import operator
import time
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from guesthouse.llm.keeper import WARM_UP
from guesthouse.llm.model import Prompt
from tests.benchmark.questions import Question

ANSWER_TOKENS, CHOICE_TOKENS = 128, 16
FACTS_RETRIEVED = 4
"""The default of LangChain's retrievers."""
PATIENCE = 600

PLAIN = "You are the front desk of a small guesthouse in Chiang Mai, Thailand. Answer the guest briefly."
CLASSIFY = "Classify a guesthouse guest's message as question, booking, refund, complaint or emergency."
GUIDES = f"{PLAIN} Use only these facts, and say so if none of them answers:"
SUPERVISE = "You supervise a guesthouse's specialists: {names}. Say which should act next on the message."
SPECIALIST = (
    "You are the {name} specialist of a guesthouse in Chiang Mai. Answer the guest briefly, from these facts:"
)


@dataclass
class Answer:
    """One contender's answer to one question, and what it cost."""

    text: str = ""
    sources: list[str] = field(default_factory=list)
    """The facts that the contender had before it."""
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    first_word: float | None = None
    seconds: float = 0
    outcomes: list[str] = field(default_factory=list)
    """The desk's alone: phrased, copied, quoted or unknown, for each slice that a model may word."""
    rejected: list[tuple[str, str]] = field(default_factory=list)
    began: float = field(default_factory=time.perf_counter)

    def saw_a_word(self, *_):
        self.first_word = self.first_word or time.perf_counter() - self.began

    def end(self, text):
        self.saw_a_word()
        self.text, self.seconds = text, time.perf_counter() - self.began
        return self


def _call(model, answer, system, user, choices=None):
    schema = choices and {"type": "object", "properties": {"next": {"enum": choices}}, "required": ["next"]}
    prompt = Prompt(system, user, CHOICE_TOKENS if choices else ANSWER_TOKENS, PATIENCE, schema)
    completion = model.complete(prompt, (lambda _: None) if choices else answer.saw_a_word, lambda: False)
    answer.calls += 1
    answer.tokens_in += completion.tokens_in
    answer.tokens_out += completion.tokens_out
    return completion.text.strip()


def _read_prefix(model, system):
    model.complete(Prompt(system, WARM_UP, 1, PATIENCE), lambda _: None, lambda: False)


class OneCall:
    """The model alone, or with every fact of the given guides in a system prompt that Ollama caches."""

    def __init__(self, model, guides=()):
        self._model = model
        self._facts = [fact.text["en"] for guide in guides for fact in guide.facts]
        self._system = "\n".join([GUIDES, *self._facts]) if guides else PLAIN

    def warm_up(self):
        _read_prefix(self._model, self._system)

    def answer(self, question):
        answer = Answer(sources=self._facts)
        return answer.end(_call(self._model, answer, self._system, question.text))


class _State(TypedDict):
    visited: Annotated[list[str], operator.add]
    replies: Annotated[list[str], operator.add]


@dataclass
class _Turn:
    question: Question
    answer: Answer


class TextbookGraph:
    """A model classifies, and a model supervisor sends the whole message to each specialist in turn.

    It pays for each choice and is then sent the right way. It stops without a call to say that it is done.
    """

    def __init__(self, model, house, encoder):
        self._model, self._encoder = model, encoder
        self._facts = {guide.name: [fact.text["en"] for fact in guide.facts] for guide in house.guides}
        self._vectors = {name: encoder.encode(facts) for name, facts in self._facts.items()}
        graph = StateGraph(_State, context_schema=_Turn)
        graph.add_sequence([self.classify, self.supervisor, self.specialist]).add_edge(START, "classify")
        graph.add_conditional_edges("specialist", self._after_specialist)
        self._graph = graph.compile()

    def warm_up(self):
        """Each of its calls starts in its own way, so only the first can find its prefix cached."""
        _read_prefix(self._model, CLASSIFY)

    def answer(self, question):
        turn = _Turn(question, Answer())
        state = self._graph.invoke({"visited": [], "replies": []}, context=turn)
        return turn.answer.end("\n\n".join(state["replies"]))

    def classify(self, state, runtime: Runtime[_Turn]):
        turn, routes = runtime.context, ["question", "booking", "refund", "complaint", "emergency"]
        _call(self._model, turn.answer, CLASSIFY, turn.question.text, routes)
        return {}

    def supervisor(self, state, runtime: Runtime[_Turn]):
        turn, names = runtime.context, list(self._facts)
        seen = f"{turn.question.text}\nHave acted: {', '.join(state['visited']) or 'none'}"
        _call(self._model, turn.answer, SUPERVISE.format(names=", ".join(names)), seen, names)
        return {"visited": [turn.question.guides[len(state["visited"])]]}

    def specialist(self, state, runtime: Runtime[_Turn]):
        turn, name = runtime.context, state["visited"][-1]
        closeness = self._vectors[name] @ self._encoder.encode([turn.question.text])[0]
        facts = [self._facts[name][n] for n in (-closeness).argsort()[:FACTS_RETRIEVED]]
        turn.answer.sources += facts
        system = "\n".join([SPECIALIST.format(name=name), *facts])
        return {"replies": [_call(self._model, turn.answer, system, turn.question.text)]}

    def _after_specialist(self, state, runtime: Runtime[_Turn]):
        return END if state["visited"] == runtime.context.question.guides else "supervisor"
