"""Real processes for tests, and a way for one to kill itself."""

import itertools
import multiprocessing
import os
import signal
import sqlite3
import traceback
from contextlib import closing

from guesthouse.desk.home import database_path
from guesthouse.store.postgres.checkpoints import DeskPostgresSaver
from guesthouse.store.postgres.connection import Connection

PATIENCE = 120
"""Seconds after which a wait has failed. No test that passes waits this long."""
KILLED = object()

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.durability.preload"])


class Child:
    """Runs a module-level function in a process of its own."""

    def __init__(self, function, *arguments):
        self._answers, answering = FORKS.Pipe(duplex=False)
        self._process = FORKS.Process(target=_answer, args=(answering, function, arguments), daemon=True)
        self._process.start()
        answering.close()

    def result(self):
        """What the function returned, or KILLED."""
        try:
            assert self._answers.poll(PATIENCE), "The child hangs."
            answer, failure = self._answers.recv()
        except EOFError:
            self._process.join(PATIENCE)
            assert self._process.exitcode == -signal.SIGKILL
            return KILLED
        finally:
            self._process.kill()
            self._process.join()
            self._answers.close()
        assert not failure, failure
        return answer


def _answer(answering, function, arguments):
    try:
        answering.send((function(*arguments), None))
    except Exception:
        answering.send((None, traceback.format_exc()))


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_before_commit(number):
    """SIGKILL just before this process's Nth commit, so that each N leaves another state on the disk."""
    commits, connect = itertools.count(1), sqlite3.connect

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)

        def watch(sql):
            verb = sql.split(None, 1)[0].upper().rstrip(";")
            alone = verb in ("INSERT", "UPDATE", "DELETE", "VACUUM") and not connection.in_transaction
            if (verb == "COMMIT" or alone) and next(commits) == number:
                die()

        connection.set_trace_callback(watch)
        return connection

    sqlite3.connect = watched

    def die_before(owner, name, commits_if=lambda *_: True):
        original = getattr(owner, name)

        def watched(self, *arguments, **options):
            if commits_if(*arguments) and next(commits) == number:
                die()
            return original(self, *arguments, **options)

        setattr(owner, name, watched)

    die_before(Connection, "run", lambda sql, *_: sql.startswith("UPDATE desk") and sql.endswith("COMMIT"))
    die_before(DeskPostgresSaver, "put")
    die_before(DeskPostgresSaver, "put_writes")


def sql(home, statement, *values):
    """As another program would run it."""
    with closing(sqlite3.connect(database_path(home), isolation_level=None)) as connection:
        return connection.execute(statement, values).fetchall()


def stored_bytes(home):
    """Every file's, read by a child: closing a database file here would drop this process's locks on it."""
    return Child(_read_all, home).result()


def _read_all(home):
    return {str(path.relative_to(home)): path.read_bytes() for path in home.rglob("*") if path.is_file()}


def files_holding(home, *texts):
    files = stored_bytes(home).items()
    return [(name, text) for name, data in files for text in texts if text.lower().encode() in data.lower()]
