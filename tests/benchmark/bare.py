"""The yardstick for a turn: a graph that takes as many steps on the same saver, and does nothing in them."""

from contextlib import closing, contextmanager
from functools import cache, partial
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from guesthouse.desk.desk import Desk
from guesthouse.desk.home import database_path
from guesthouse.store.checkpoints import Persistence


class _Text(TypedDict):
    text: str


def _graph(saver, steps, parks):
    """A turn that ends waiting for staff takes one more step, which interrupts and saves no checkpoint."""
    nodes = [(f"step{n}", lambda state: state) for n in range(steps)]
    graph = StateGraph(_Text).add_sequence([*nodes, ("park", interrupt)] if parks else nodes)
    return graph.add_edge(START, "step0").compile(saver)


@contextmanager
def bare_graphs(settings):
    """Gives a function that readies the bare twin of a guest's last turn, to be called with no arguments."""
    with Desk(settings), closing(Persistence(database_path(settings.home))) as persistence:
        graphs = cache(partial(_graph, persistence.saver))

        def twin(desk, guest, text):
            (turn,) = desk.timeline.turns(desk.timeline.step(guest).id, 1)
            # LangGraph saves two checkpoints before the first node runs.
            graph = graphs(len(desk.timeline.steps_of(turn)) - 2, turn.waiting)
            thread = {"configurable": {"thread_id": "bare"}}
            return partial(graph.invoke, {"text": text}, thread, durability="sync")

        yield twin
