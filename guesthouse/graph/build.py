"""Every node and every edge. Node names are stored with parked interrupts: add, never rename."""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore

from guesthouse.graph.context import Context
from guesthouse.graph.nodes.agent import after_agent, agent, tools
from guesthouse.graph.nodes.approval import approval, settle
from guesthouse.graph.nodes.booking import booking
from guesthouse.graph.nodes.handover import chat, complaint, emergency, staff
from guesthouse.graph.nodes.intake import after_classify, after_screen, classify, screen
from guesthouse.graph.nodes.refund import refund
from guesthouse.graph.nodes.reply import after_reply, reply
from guesthouse.graph.nodes.supervisor import after_supervisor, specialist, supervisor
from guesthouse.graph.state import State, to_reply

STEP_LIMIT = 40

Graph = CompiledStateGraph[State, Context, State, State]


def build_graph(saver: BaseCheckpointSaver[str] | None = None, store: BaseStore | None = None) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    one_step = ["emergency", "booking", "refund", "complaint", "staff", "chat"]

    graph.add_node(screen).add_node(classify)
    graph.add_node(emergency).add_node(booking).add_node(refund)
    graph.add_node(complaint).add_node(staff).add_node(chat)
    graph.add_node(supervisor).add_node(specialist)
    graph.add_node(agent).add_node(tools)
    # The routes take different numbers of steps. Deferred, the reply waits for all of them and runs once.
    graph.add_node(reply, defer=True)
    graph.add_node(approval).add_node(settle)

    graph.add_edge(START, "screen")
    graph.add_conditional_edges("screen", after_screen, ["classify", "reply"])
    graph.add_conditional_edges("classify", after_classify, [*one_step, "supervisor", "agent"])
    for route in one_step:
        graph.add_conditional_edges(route, to_reply, ["reply"])
    graph.add_conditional_edges("supervisor", after_supervisor, ["specialist", "reply"])
    graph.add_edge("specialist", "supervisor")
    graph.add_conditional_edges("agent", after_agent, ["tools", "reply"])
    graph.add_edge("tools", "agent")
    graph.add_conditional_edges("reply", after_reply, ["approval", END])
    graph.add_edge("approval", "settle")
    graph.add_edge("settle", "reply")

    return graph.compile(checkpointer=saver, store=store, name="guesthouse")
