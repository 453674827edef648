"""Everything about a room: quoting, holding, changing, cancelling, looking up, and the services."""

from langgraph.runtime import Runtime

from guesthouse.domain import acts
from guesthouse.domain.text import one_line
from guesthouse.graph.context import Context
from guesthouse.graph.filing import hand_over
from guesthouse.graph.flows import amend, cancel, change, lookup, reserve, services
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.situation import act_of
from guesthouse.graph.state import Part, State, Update

_ACCEPT = {"new": reserve.accept, "change": change.accept, "cancel": cancel.accept}
_MESSAGES_KEPT, _WORDS_SHOWN = 4, 200


def booking(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime.context)
    for part in out.parts("booking"):
        _attend(out, part, act_of(out, part))
    if errand := out.update.get("errand"):
        said = [*errand.get("words", []), one_line(out.words, _WORDS_SHOWN)]
        out.set(errand=errand | {"words": said[-_MESSAGES_KEPT:]})
    return out.update


def _attend(out: NodeOutput, part: Part, act: acts.Act) -> None:
    errand = out.state.get("errand")
    match act:
        case acts.Yes() if errand and "offer" in errand:
            _ACCEPT[errand["intent"]](out, errand, "\n".join([*errand.get("words", []), part["text"]]))
        case acts.No(later) if errand and (later or errand["intent"] == "new"):
            out.set(asked=None)
            out.say("booking.later" if later else "booking.not_that")
        case acts.No():
            amend.drop_errand(out)
        case acts.Book(continues=True) if errand:
            reserve.offer(out, errand, act.wanted, with_rates=act.price)
        case acts.Book():
            reserve.begin(out, act)
        case acts.Change(continues=True) if errand:
            change.offer(out, errand, act.wanted)
        case acts.Change():
            change.begin(out, part, act.wanted)
        case acts.Cancel():
            cancel.begin(out, part)
        case acts.Lookup():
            lookup.look_up(out, part)
        case acts.Task(service) if service:
            services.arrange(out, part, service)
        case acts.Withdraw(what):
            amend.call_off(out, what)
        case acts.Addition():
            amend.add(out)
        case _:
            hand_over(out, "booking", out.words, "ticket.unclear")
