"""What nodes depend on. It reaches them as `Runtime[Context]`, and is never stored."""

from collections.abc import Callable
from dataclasses import dataclass

from guesthouse.answering.search import FactFinder
from guesthouse.domain.conversation import Guest
from guesthouse.domain.house import House
from guesthouse.embedding.encoder import Encoder
from guesthouse.graph.calls import Calls
from guesthouse.reading.embedded import EmbeddedReader
from guesthouse.store.ledger import Ledger
from guesthouse.store.threads import Threads


@dataclass(frozen=True)
class Readers:
    encoder: Encoder
    embedded: EmbeddedReader
    load_finder: Callable[[], FactFinder]

    @property
    def finder(self) -> FactFinder:
        """After a guide has changed this takes a second, so an emergency does not ask for it."""
        return self.load_finder()


@dataclass(frozen=True, kw_only=True)
class Context:
    guest: Guest
    house: House
    ledger: Ledger
    threads: Threads
    readers: Callable[[], Readers]
    """They take a second to load, and a decision needs none of them."""
    model: Calls
    caused_before: Callable[[], set[int]]
    """The ledger entries that this branch had caused before this run."""
