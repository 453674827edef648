"""A guest who asks for a person gets a ticket. So does a message that the desk failed on."""

from langgraph.runtime import Runtime

from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import State, Update


def staff(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    failed = any(part["intent"] == "failed" for part in list(clerk.parts("staff")))
    clerk.open_ticket("person", state["incoming"]["text"] or "The desk could not finish a step; see its log.")
    # Nobody has read a message that the desk failed on, and it may have been an emergency.
    clerk.say("ticket.failed" if failed else "ticket.person", numbers=clerk.voice.emergency_numbers())
    return clerk.update
