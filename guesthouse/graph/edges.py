"""When the routes may join at the reply."""

from guesthouse.graph.parts import node_for
from guesthouse.graph.state import State


def slices_for(state: State, node: str) -> list[int]:
    return [number for number, part in enumerate(state["parts"]) if node_for(part) == node]


def to_reply(state: State) -> list[str]:
    """While specialists are at work, the supervisor is left to call the reply.

    A deferred node waits for other nodes, but not for a `Send`: it would run beside the specialists, and
    then again after them.
    """
    unfinished = [each["status"] in ("drafting", "drafted") for each in state["assignments"]]
    at_work = any(unfinished) if unfinished else slices_for(state, "supervisor")
    return [] if at_work else ["reply"]
