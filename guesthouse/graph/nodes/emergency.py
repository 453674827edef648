"""Gives the emergency numbers, and opens an urgent ticket. No chat model."""

from langgraph.runtime import Runtime

from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import State, Update


def emergency(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    clerk.open_ticket("emergency", state["incoming"]["text"])
    clerk.note(text=clerk.voice("emergency.call", numbers=clerk.voice.emergency_numbers()), urgent=True)
    return clerk.update
