"""A complaint opens a ticket, or joins the one about the same matter."""

from langgraph.runtime import Runtime

from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import State, Update


def complaint(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    words = " ".join(part["text"] for part in clerk.parts("complaint"))
    clerk.say("ticket.complaint" if clerk.open_ticket("complaint", words) else "ticket.again")
    return clerk.update
