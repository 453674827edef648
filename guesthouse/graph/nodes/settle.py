"""Applies a decision."""

from langgraph.runtime import Runtime

from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import State, Update
from guesthouse.ledger.effects import carry_out


def settle(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    decision = state["decision"] or {}
    request = clerk.ledger.requests.get(decision["request"])
    # A fork can replay an answer to an earlier attempt. That one no longer counts, and the graph parks again.
    if request.attempt == decision["attempt"]:
        clerk.report(carry_out(clerk.ledger, clerk.house, request.id))
        clerk.caused(clerk.ledger.entries.about(request.id)[-1].number)
    return clerk.update
