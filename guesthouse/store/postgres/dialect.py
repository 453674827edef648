"""Every difference between the store's SQL, which is SQLite's, and what Postgres is sent."""

import re
from functools import lru_cache
from itertools import count

from guesthouse.store.database import MIGRATIONS

# What SQLite has built in. Rows are numbered from a table, since a sequence would skip on a rollback.
FOUNDATION = """
    CREATE TABLE desk (format BIGINT NOT NULL, changes BIGINT NOT NULL);
    INSERT INTO desk VALUES (0, 0);
    CREATE TABLE homes (name TEXT PRIMARY KEY, files TEXT NOT NULL, seen TEXT NOT NULL);
    CREATE TABLE sqlite_sequence (name TEXT PRIMARY KEY, seq BIGINT NOT NULL);
    CREATE FUNCTION next_number(TEXT) RETURNS BIGINT LANGUAGE sql AS $$
        INSERT INTO sqlite_sequence AS last VALUES ($1, 1)
        ON CONFLICT (name) DO UPDATE SET seq = last.seq + 1 RETURNING seq $$;
    CREATE FUNCTION instr(TEXT, TEXT) RETURNS INTEGER LANGUAGE sql IMMUTABLE AS 'SELECT strpos($1, $2)';
    CREATE COLLATION nocase (provider = icu, locale = '@colStrength=secondary', deterministic = false)"""

_NUMBERED = r"CREATE TABLE (\w+) \(\s*(\w+) INTEGER PRIMARY KEY(?! REFERENCES)(?: AUTOINCREMENT)?"
_IN_MIGRATIONS = {
    r"--.*": "",
    _NUMBERED: r"CREATE TABLE \1 (\2 INTEGER PRIMARY KEY DEFAULT next_number('\1')",
    r"\bINTEGER\b": "BIGINT",
    r"\bREAL\b": "DOUBLE PRECISION",
    r"\bBLOB\b": "BYTEA",
    r"\bifnull\(": "coalesce(",
    r" WITHOUT ROWID": "",
    # A key and what refers to it must be compared alike.
    r"(?<!NOCASE)(?= REFERENCES bookings \(reference\))": " COLLATE NOCASE",
    r"REFERENCES \w+( \(\w+\))?( ON DELETE (CASCADE|SET NULL))?": r"\g<0> DEFERRABLE",
    r"(?s)CREATE TRIGGER (\w+) (BEFORE .*?)\sWHEN (.*?)\sBEGIN SELECT RAISE\(ABORT, ('.*?')\); END": (
        r"CREATE FUNCTION \1() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        r" IF \3 THEN RAISE check_violation USING MESSAGE = \4; END IF; RETURN NEW; END $$;"
        r" CREATE TRIGGER \1 \2 FOR EACH ROW EXECUTE FUNCTION \1()"
    ),
}
_IN_STATEMENTS = {
    "PRAGMA defer_foreign_keys = ON": "SET CONSTRAINTS ALL DEFERRED",
    "CROSS JOIN": "JOIN",  # To SQLite it is a join whose order is fixed.
}

NUMBERED_BY: dict[str, str] = dict(re.findall(_NUMBERED, "".join(MIGRATIONS)))
"""The tables whose rows the database numbers, each with the column that holds the number."""


def migration(script: str) -> str:
    for pattern, replacement in _IN_MIGRATIONS.items():
        script = re.sub(pattern, replacement, script)
    return script


@lru_cache(512)
def statement(sql: str) -> str:
    """An insert returns its row's number."""
    for ours, theirs in _IN_STATEMENTS.items():
        sql = sql.replace(ours, theirs)
    places = count(1)
    sql = re.sub(r"'[^']*'|\?(\d*)", lambda m: m[0] if m[1] is None else f"${m[1] or next(places)}", sql)
    into = re.match(r"\s*INSERT INTO (\w+)", sql)
    return f"{sql} RETURNING {NUMBERED_BY[into[1]]}" if into and into[1] in NUMBERED_BY else sql


def parameter(value: object) -> object:
    """Truth is 0 or 1, and text cannot hold a NUL."""
    if isinstance(value, bool):
        return int(value)
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
