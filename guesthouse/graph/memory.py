"""What is remembered about a guest, in LangGraph's store. All their branches share it."""

from dataclasses import dataclass

from langgraph.store.base import BaseStore

from guesthouse.text.diet import Diet

_KEY = "profile"


@dataclass(frozen=True)
class Memory:
    language: str | None
    diet: Diet


def recall(store: BaseStore | None, guest: int) -> Memory:
    item = store.get(("guests", str(guest)), _KEY) if store else None
    if item is None:
        return Memory(None, Diet())
    return Memory(
        item.value["language"], Diet(frozenset(item.value["diets"]), frozenset(item.value["allergies"]))
    )


def remember(store: BaseStore | None, guest: int, memory: Memory) -> None:
    if store:
        diets, allergies = sorted(memory.diet.diets), sorted(memory.diet.allergies)
        store.put(
            ("guests", str(guest)),
            _KEY,
            {"language": memory.language, "diets": diets, "allergies": allergies},
        )
