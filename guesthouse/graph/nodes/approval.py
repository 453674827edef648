"""Parks the graph until staff decide, then applies their decision."""

from langgraph.runtime import Runtime
from langgraph.types import interrupt

from guesthouse.graph.context import Context
from guesthouse.graph.escalation import report_request
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import State, Update, counter_offer_id
from guesthouse.ledger.effects import carry_out


def approval(state: State) -> Update:
    # A resumed node restarts from its top, and one that raises keeps its old answer. So nothing else is here.
    return {"decision": interrupt({"requests": state["open_requests"]})}


def settle(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime)
    decision = state["decision"] or {}
    request = out.ledger.requests.get(decision["request"])
    # A fork can replay an answer to an earlier attempt. That one no longer counts, and the graph parks again.
    if request.attempt == decision["attempt"]:
        report_request(out, carry_out(out.ledger, out.house, request.id))
        out.caused(out.ledger.entries.about(request.id)[-1].number)
        if counter_offer_id(state.get("errand")) == request.id:
            out.set(errand=None, asked=None)
    return out.update
