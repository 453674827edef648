import sqlite3
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from guesthouse.store.checkpoints import SqlitePersistence


def read_until_closed(read, began):
    while True:
        read()
        began.set()


def test_closing_while_other_threads_read_gives_them_an_error_and_no_crash(db):
    for _ in range(100):
        opened, began = SqlitePersistence(db.path), (Event(), Event())
        reads = (
            lambda opened=opened: opened.saver.get_tuple({"configurable": {"thread_id": "1"}}),
            lambda opened=opened: opened.store.get(("guests",), "1"),
        )
        with ThreadPoolExecutor(2) as threads:
            readers = [threads.submit(read_until_closed, *each) for each in zip(reads, began, strict=True)]
            for each in began:
                each.wait(60)
            opened.close()
        for reader in readers:
            with pytest.raises(sqlite3.ProgrammingError, match="closed database"):
                reader.result()
