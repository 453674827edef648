"""The desk: everything that the TUI and the commands can do. Any thread may call it."""

from collections.abc import Hashable
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Self

from guesthouse.desk.books import Books
from guesthouse.desk.calendars import Calendars
from guesthouse.desk.contacts import Contacts
from guesthouse.desk.conversations import Conversations
from guesthouse.desk.counter_offers import CounterOffers
from guesthouse.desk.forks import Forks
from guesthouse.desk.guides import Guides
from guesthouse.desk.home import Home
from guesthouse.desk.inbound import Attachments, Inbound
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.notices import record_lapses
from guesthouse.desk.payments import Deposits, Payments
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.timeline import Timeline
from guesthouse.desk.views import Diagram, Listener, Status
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.files.house.folder import has_house
from guesthouse.settings import Settings

if TYPE_CHECKING:
    from guesthouse.desk.corrections import Corrections
    from guesthouse.desk.enquiries import Enquiries
    from guesthouse.desk.phones import Phones
    from guesthouse.desk.replay import Replays
    from guesthouse.desk.report import Reports
    from guesthouse.desk.upkeep import Upkeep


def diagram() -> Diagram:
    """The graph's nodes and edges, read from the compiled graph."""
    from guesthouse.graph.build import build_graph

    drawn = build_graph().get_graph()
    edges = tuple((edge.source, edge.target) for edge in drawn.edges)
    return Diagram(tuple(drawn.nodes), edges, drawn.draw_mermaid(with_styles=False))


class Desk:
    """One home, open. LangGraph, the encoder and the model load when first needed, or on `load`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._home = Home(settings)
        self._queue = JobQueue(self._home)
        self.is_sample = self._home.is_sample
        self.conversations = Conversations(self._home, self._queue)
        self.inbox = Inbox(self._home, self._queue)
        self.timeline = Timeline(self._home, self._queue)
        self.forks = Forks(self._home, self._queue, self.timeline, self.inbox)
        self.counter_offers = CounterOffers(self._home, self._queue, self.inbox)
        self.books = Books(self._home, self._queue, self.inbox)
        self.payments = Payments(self._home, self._queue, self.inbox, self.books)
        self.contacts = Contacts(self._home, self._queue)
        self.inbound = Inbound(self._home, self._queue)
        self.attachments = Attachments(self._home)
        self.outbox = self._queue.outbox
        self.calendars = Calendars(self._home)
        self.guides = Guides(settings.home)
        self.deposits = Deposits(self._home, self.books)

    # Few commands need these, so they are imported on first use.

    @cached_property
    def corrections(self) -> "Corrections":
        from guesthouse.desk.corrections import Corrections

        return Corrections(self._home, self._queue, self.timeline, self.forks, self.guides)

    @cached_property
    def replays(self) -> "Replays":
        from guesthouse.desk.replay import Replays

        return Replays(self._home, self._queue)

    @cached_property
    def phones(self) -> "Phones":
        from guesthouse.desk.phones import Phones

        return Phones(self._home, self.inbox, self.outbox, self.payments)

    @cached_property
    def enquiries(self) -> "Enquiries":
        from guesthouse.desk.enquiries import Enquiries

        return Enquiries(self._home, self._queue)

    @cached_property
    def reports(self) -> "Reports":
        from guesthouse.desk.report import Reports

        return Reports(self._home)

    @cached_property
    def upkeep(self) -> "Upkeep":
        from guesthouse.desk.upkeep import Upkeep

        return Upkeep(self._home)

    @property
    def house(self) -> House:
        return self._home.house

    @property
    def house_notice(self) -> str | None:
        """Why an edit to the house files was not taken up, and whether another machine's files differ."""
        return " ".join(filter(None, (self._home.house_notice, self._home.compare_with_others()))) or None

    @property
    def is_superseded(self) -> bool:
        """It runs the sample, and the home has since got a house of its own, which a new Desk would open."""
        return self.is_sample and has_house(self.settings.home)

    def now(self) -> datetime:
        return self._home.now()

    def set_clock(self, moment: datetime) -> None:
        """Fixes the time, as GUESTHOUSE_NOW does, with no need to load everything again."""
        self._home.fixed_time = moment

    def listen(self, listener: Listener) -> None:
        """It is called on working threads, and must neither block nor raise."""
        self._home.listeners.append(listener)

    def version(self) -> Hashable:
        """Differs after any change to the database, by this process or another."""
        return self._home.db.version()

    def recover(self) -> list[str]:
        """Catches up on lapsed holds, and on turns that a process died in. Says why any must wait.

        Every command starts with it, so it is quick where there is nothing to do.
        """
        try:
            record_lapses(self._home)
        except StorageError as error:
            return list(dict.fromkeys([str(error), *self._queue.recover()]))
        return self._queue.recover()

    def tick(self) -> list[str]:
        """All the timed work of a desk that stays open. Call it every few seconds. Says what must wait."""
        self._home.compare_with_others()
        return self.recover()

    def never_wait_for_model(self) -> None:
        """For a desk that stays open, before its first use. Turns go without the model while it loads."""
        self._home.waits_for_model = False

    def load(self) -> Status:
        """Loads everything now, and warms the model, so that the first turn is quick."""
        engine = self._queue.engine
        engine.keeper.look()
        engine.finder()
        engine.keeper.load()
        return engine.status()

    def status(self) -> Status | None:
        """None until the graph has loaded. It never waits."""
        return self._queue.loaded.status() if self._queue.loaded else None

    def installed_models(self) -> list[str]:
        from guesthouse.llm.choice import installed_models
        from guesthouse.llm.model import ModelError

        try:
            return installed_models(self.settings.ollama_host)
        except ModelError as error:
            raise DeskError(str(error)) from error

    def use_model(self, name: str) -> Status:
        """An installed model, or "none", until the desk is closed."""
        self._queue.engine.use_model(name)
        return self.load()

    def close(self) -> None:
        """Prompt. A running turn ends without the model, and queued messages wait for the next start."""
        if self._queue.close():
            self._home.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
