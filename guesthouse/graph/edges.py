"""Which node each part of a message goes to, and when the routes may join at the reply."""

from guesthouse.domain.house import BUILT_IN_ROUTES
from guesthouse.graph.state import Part, State


def node_for(part: Part) -> str:
    if part.get("about_stay"):
        return "agent"
    if part.get("unsure") or part["route"] == "other":
        return "chat"
    return part["route"] if part["route"] in BUILT_IN_ROUTES else "supervisor"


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
