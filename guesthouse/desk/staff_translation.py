"""Puts into Thai the guests' messages that staff are looking at. It gives way to every turn."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from guesthouse.desk.home import Home
from guesthouse.desk.preferences import read_preferences
from guesthouse.desk.queue import JobQueue
from guesthouse.domain.conversation import Message
from guesthouse.domain.errors import StorageError
from guesthouse.llm.model import Completion, ModelError, Prompt


class StaffTranslations:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue = home, queue
        self._working = threading.Lock()

    def ask_for(self, messages: Sequence[Message]) -> None:
        """Returns at once. What is left undone is asked for again when the screen is next drawn."""
        lacking = [each for each in messages if each.role == "guest" and each.english and each.thai is None]
        if lacking and self._staff_read_thai() and self._working.acquire(blocking=False):
            threading.Thread(target=self._work, args=(lacking,), name="translation", daemon=True).start()

    def _staff_read_thai(self) -> bool:
        settings = self._home.settings
        return "th" in (settings.language, read_preferences(settings.home).language)

    def _work(self, messages: list[Message]) -> None:
        try:
            with suppress(ModelError, StorageError):
                for message in reversed(messages):
                    self._translate(message)
        finally:
            self._working.release()

    def _translate(self, message: Message) -> None:
        engine, threads = self._queue.loaded, self._home.threads
        if not engine or not message.english or threads.jobs.guests():
            return
        if not (model := engine.keeper.for_turn()):
            return
        from guesthouse.graph.translation import Translator

        def ask(user: str, max_tokens: int) -> Completion:
            (system, examples), seconds = engine.prefix(), 2 * self._home.settings.model_seconds
            prompt = Prompt(system, user, max_tokens, seconds, examples=examples, stop=("\n",))
            return model.complete(prompt, lambda _: None, lambda: bool(threads.jobs.guests()))

        thai = Translator(ask, lambda: engine.readers().encoder, self._home.house).into("th", message.english)
        threads.messages.set_thai(message.id, "" if thai == message.english else thai)
