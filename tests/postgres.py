"""Scratch databases on the server in GUESTHOUSE_TEST_POSTGRES, whose user must be able to create them."""

import os
import secrets
import shutil
import time
from dataclasses import replace
from urllib.parse import urlsplit

from guesthouse.desk.desk import Desk
from guesthouse.settings import PostgresServer

ADDRESS = os.environ.get("GUESTHOUSE_TEST_POSTGRES")
NO_SERVER = "No Postgres server: set GUESTHOUSE_TEST_POSTGRES to one's address, as .ci/postgres does."
_PATIENCE = 60


def query(address, statement):
    """As another program would run it, on the sample's tables."""
    import psycopg

    with psycopg.connect(address, autocommit=True, options="-c search_path=guesthouse_sample") as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def name_in(address):
    return urlsplit(address).path[1:]


def wait_until_unused(address):
    """The server ends a session, and frees its locks, a moment after its client has gone."""
    deadline = time.monotonic() + _PATIENCE
    sessions = f"SELECT 1 FROM pg_stat_activity WHERE datname = '{name_in(address)}' AND usename IS NOT NULL"
    while query(ADDRESS, sessions):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def cut_off(address, *, for_good=False):
    name = name_in(address)
    query(ADDRESS, f"ALTER DATABASE {name} ALLOW_CONNECTIONS {not for_good}")
    query(ADDRESS, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
    wait_until_unused(address)


class Databases:
    def __init__(self):
        self._made = []

    def new(self, like=None):
        """Returns its address."""
        name = f"guesthouse_test_{secrets.token_hex(6)}"
        query(ADDRESS, f"CREATE DATABASE {name} TEMPLATE {name_in(like) if like else 'template0'}")
        self._made.append(name)
        return urlsplit(ADDRESS)._replace(path=f"/{name}").geturl()

    def copy(self, settings, folder):
        """The settings of a copy of a closed home, on either database."""
        copy = replace(settings, home=shutil.copytree(settings.home, folder))
        if settings.database:
            copy = replace(copy, server=PostgresServer(folder, self.new(like=settings.database)))
            Desk(copy).close()  # A new home's first commit only reports its house files.
        return copy

    def remove(self, copy):
        shutil.rmtree(copy.home)
        if copy.database:
            self._drop(name_in(copy.database))

    def _drop(self, name):
        query(ADDRESS, f"DROP DATABASE {name} WITH (FORCE)")
        self._made.remove(name)

    def close(self):
        for name in list(self._made):
            self._drop(name)
