"""LangGraph's saver and store, on the desk's own database file."""

from pathlib import Path

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.sqlite import SqliteStore

from guesthouse.store.database import connect, in_plain_words
from guesthouse.store.locks import locked


class Persistence:
    def __init__(self, path: Path) -> None:
        with in_plain_words(path), locked(path, "setup"):
            checkpoints = connect(path)
            # The saver commits each of its writes itself.
            checkpoints.isolation_level = "IMMEDIATE"
            # Safe against a killed process. Against a power cut, recording the turn syncs the whole log.
            checkpoints.execute("PRAGMA synchronous = NORMAL")
            # The default serializer would import any class that the database names.
            self.saver = SqliteSaver(checkpoints, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
            self.saver.setup()
            self.store = SqliteStore(connect(path))
            self.store.setup()

    def close(self) -> None:
        self.saver.conn.close()
        self.store.conn.close()
