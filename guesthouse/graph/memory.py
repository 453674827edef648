"""What is remembered about a guest, in LangGraph's store. All their branches share it."""

from dataclasses import dataclass

from langgraph.store.base import BaseStore

from guesthouse.text.diet import Diet

_KEY = "profile"


@dataclass(frozen=True)
class Memory:
    language: str | None
    diet: Diet
    chosen: bool = False
    """The guest asked for that language, so writing in another does not change it."""


def recall(store: BaseStore | None, guest: int) -> Memory:
    item = store.get(("guests", str(guest)), _KEY) if store else None
    if item is None:
        return Memory(None, Diet())
    diet = Diet(frozenset(item.value["diets"]), frozenset(item.value["allergies"]))
    return Memory(item.value["language"], diet, item.value.get("chosen", False))


def remember(store: BaseStore | None, guest: int, memory: Memory) -> None:
    if store:
        diet = {"diets": sorted(memory.diet.diets), "allergies": sorted(memory.diet.allergies)}
        store.put(
            ("guests", str(guest)), _KEY, {"language": memory.language, "chosen": memory.chosen, **diet}
        )
