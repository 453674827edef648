"""Parks the graph until staff decide."""

from langgraph.types import interrupt

from guesthouse.graph.state import State, Update


def approval(state: State) -> Update:
    # A resumed node restarts from its top, and one that raises keeps its old answer. So nothing else is here.
    return {"decision": interrupt({"requests": state["open_requests"]})}
