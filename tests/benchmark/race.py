"""Part one: the desk and its rivals, on the same model and questions.

Ollama keeps one prefix, so each contender is warmed, untimed, and then answers all its questions together.
"""

import re
from collections import Counter
from itertools import count
from statistics import mean, median

from langchain_core.runnables import RunnableLambda

from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Drafting
from guesthouse.domain.errors import DeskError
from guesthouse.embedding.encoder import load_encoder
from guesthouse.graph.context import ModelCalls, shared_prefix
from guesthouse.llm.ollama import OllamaModel
from guesthouse.reading.model import reread
from guesthouse.reading.situation import Reading, Situation
from guesthouse.text.figures import invented_numbers
from tests.benchmark.questions import AIRPORT_AND_DINNER, DOUBTFUL
from tests.benchmark.report import Target, progress, table
from tests.benchmark.rivals import PATIENCE, Answer, OneCall, TextbookGraph

DESK, TEXTBOOK, PLAIN, CACHED = "This desk", "Textbook graph", "One plain call", "Guides cached"
_WARM_UP = "Where is the railway station?"
_GUEST = "Anna Keller (sample)"


class ThisDesk:
    """Each question comes from a new guest."""

    def __init__(self, desk):
        self._desk, self._numbers, self._answer = desk, count(1), Answer()
        desk.listen(lambda event: isinstance(event, Drafting) and self._answer.saw_a_word())

    def warm_up(self):
        """`load` waits until the model has read the shared prefix. A first turn then warms the graph."""
        self._desk.load()
        self._desk.conversations.say("Warm-up", _WARM_UP)

    def answer(self, question):
        guest, answer = f"Guest {next(self._numbers)}", Answer()
        self._answer = answer
        turn = self._desk.conversations.say(guest, question.text)
        answer.end(turn.reply)
        if turn.notices:
            raise DeskError(turn.notices[0])
        usage, house = turn.usage, self._desk.house
        answer.calls, answer.tokens_in = usage.model_calls, usage.tokens_in
        answer.tokens_out = usage.tokens_out
        for part in self._desk.timeline.snapshot(guest).slices:
            answer.sources += _texts(house, part.facts)
            answer.rejected += part.rejected
            if (guide := house.guide(part.route)) and guide.phrase:
                copied = part.outcome == "phrased" and " ".join(_texts(house, part.facts)) in turn.reply
                answer.outcomes.append("copied" if copied else part.outcome)
        return answer


def race(settings, questions, verbose=False):
    """Prints the figures, and returns the targets."""
    with Desk(settings) as desk:
        status = desk.load()
        if status.model is None:
            raise DeskError(status.model_notice or "The race needs a chat model. Name one with --model.")
        model = OllamaModel(status.model, settings.ollama_host)
        answers = {DESK: _block(DESK, ThisDesk(desk), questions)}
        # These need the desk's prefix too, which the first rival will push out.
        readings, calls_by_rule = _readings(model, desk), _calls_by_rule(desk)
        rivals = {
            TEXTBOOK: TextbookGraph(model, desk.house, load_encoder(settings.cache)),
            PLAIN: OneCall(model),
            CACHED: OneCall(model, desk.house.guides),
        }
        answers |= {name: _block(name, rival, questions) for name, rival in rivals.items()}
        print(f"\n{len(questions)} questions on {status.model}")
        _print_figures(desk.house, answers, verbose)
        _print_readings(readings, verbose)
        return _targets(desk.house, answers, readings, calls_by_rule)


def _block(name, contender, questions):
    contender.warm_up()
    with progress(questions, name) as bar:
        return {question.text: (question, contender.answer(question)) for question in bar}


def _readings(model, desk):
    """Each doubtful message as the model reader leaves it, with the call that it took."""
    prefix = shared_prefix(desk.house.guides)
    calls = ModelCalls(model, lambda: prefix, PATIENCE, lambda: False)

    def read(doubtful):
        desk_said, text, _ = doubtful
        situation = Situation(house=desk.house, today=desk.now().date(), desk_said=desk_said)
        return reread(Reading(text, "context", 0, plain=False), situation, calls.line)

    # A call is traced under the node that makes it.
    as_node = RunnableLambda(read).with_config(metadata={"langgraph_node": "classify"})
    with progress(DOUBTFUL, "Model reader") as bar:
        readings = [as_node.invoke(doubtful) for doubtful in bar]
    if calls.failure:
        raise DeskError(calls.failure)
    return list(zip(readings, calls.made, strict=True))


def holds_the_fact(question, answer):
    return all(re.search(pattern, answer.text, re.I | re.S) for pattern in question.expected.values())


def invented(house, question, answer):
    """Figures that are in neither the question, the right facts, nor those that the contender was given."""
    text = re.sub(r"(?m)^\s*\d+[.)] ", "", answer.text)  # A list's numbering claims nothing.
    return invented_numbers(text, [question.text, *_texts(house, question.expected), *answer.sources])


def _texts(house, ids):
    return [fact.text["en"] for guide in house.guides for fact in guide.facts if fact.id in ids]


def _seconds(block, kind=None):
    return sum(answer.seconds for question, answer in block.values() if kind in (None, question.kind))


def _print_figures(house, answers, verbose):
    def row(title, measure):
        return [title, *(measure(block) for block in answers.values())]

    def total(title, measure):
        return row(title, lambda block: f"{sum(measure(*each) for each in block.values()):,}")

    kinds = dict.fromkeys(question.kind for question, _ in answers[DESK].values())
    table(
        ["", *answers],
        total("Model calls", lambda _, answer: answer.calls),
        total("Tokens in", lambda _, answer: answer.tokens_in),
        total("Tokens out", lambda _, answer: answer.tokens_out),
        row("First word, median", lambda block: f"{median(a.first_word for _, a in block.values()):.1f} s"),
        row("Total time", lambda block: f"{_seconds(block):.1f} s"),
        *(row(f"  {kind}", lambda block, kind=kind: f"{_seconds(block, kind):.1f} s") for kind in kinds),
        total("Answers with the expected fact", holds_the_fact),
        total("Answers with an invented number", lambda *each: bool(invented(house, *each))),
    )
    ours = [answer for _, answer in answers[DESK].values()]
    outcomes = Counter(outcome for answer in ours for outcome in answer.outcomes)
    print(
        f"The model wrote {outcomes['phrased'] + outcomes['copied']} of the desk's {outcomes.total()} "
        f"transport and food answers, {outcomes['copied']} of them word for word from the guide. "
        f"Drafts rejected: {sum(len(answer.rejected) for answer in ours)}."
    )
    for name, block in answers.items() if verbose else ():
        for question, answer in block.values():
            print(f"\n{name}, {answer.calls} call(s), {answer.seconds:.1f} s: {question.text}\n{answer.text}")
            for draft, reason in answer.rejected:
                print(f"Rejected: {draft} ({reason})")


def _print_readings(readings, verbose):
    families = {text: family for _, text, family in DOUBTFUL}
    sure = [each.family == families[each.text] for each, _ in readings if each.plain]
    print(
        f"The model read {len(readings)} doubtful messages in {_reading_seconds(readings):.1f} s each. "
        f"It was sure of {len(sure)}, and right in {sum(sure)} of those."
    )
    for reading, call in readings if verbose else ():
        print(f"{call['seconds']:.1f} s: {reading.text} -> {call['output']}")


def _reading_seconds(readings):
    return mean(call["seconds"] for _, call in readings)


def _targets(house, answers, readings, calls_by_rule):
    ours = answers[DESK]
    against = {name: _seconds(answers[name]) / _seconds(ours) for name in (TEXTBOOK, PLAIN, CACHED)}
    a_reading = _reading_seconds(readings) / (_seconds(answers[PLAIN]) / len(ours))
    right = sum(holds_the_fact(*each) for each in ours.values()) / len(ours)
    made_up = sum(bool(invented(house, *each)) for each in ours.values())
    targets = [
        Target("Speed against the textbook graph", against[TEXTBOOK], "times", at_least=4),
        Target("Speed against one plain call", against[PLAIN], "times", at_least=1),
        Target("Speed against one call with the guides cached", against[CACHED], "times"),
        Target("One reading against one plain call", 100 * a_reading, "%", at_most=33.3),
        Target("Right facts", 100 * right, "%", at_least=90),
        Target("Answers with an invented number", made_up, "", at_most=0),
        Target("Calls for an emergency, a booking, a refund, decisions", calls_by_rule, "", at_most=0),
    ]
    if AIRPORT_AND_DINNER.text in ours:
        _, answer = ours[AIRPORT_AND_DINNER.text]
        targets.append(Target("Calls for the airport-and-dinner question", answer.calls, "", at_most=2))
    return targets


def _calls_by_rule(desk):
    say = desk.conversations.say
    turns = [
        say("Hurt", "My friend has collapsed and is not breathing!"),
        say("Booker", "I'd like a room from 14 to 16 March for two people."),
        say("Booker", "yes"),
        say(_GUEST, "Please refund 2,000 baht."),
    ]
    turns += [desk.inbox.decide(turn.waiting[0], approved=True, by="Staff") for turn in turns[2:]]
    return sum(turn.usage.model_calls for turn in turns)
