"""Small talk gets a short line, and a part that nobody could place gets one question back."""

from langgraph.runtime import Runtime

from guesthouse.domain import acts
from guesthouse.graph.context import Context
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.situation import act_of
from guesthouse.graph.state import State, Update


def chat(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime.context)
    for part in out.parts("chat"):
        match acts.Unclear() if part.get("unsure") else act_of(out, part):
            case acts.Chat(kind):
                out.say(f"chat.{kind}", house=out.house.name)
            case acts.Diet():
                out.done("answer.noted")
            case acts.Language():
                out.done("chat.language")
            case _:
                out.ask({"about": "route"}, "chat.unsure")
    return out.update
