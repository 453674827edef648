CREATE TABLE contacts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    channel TEXT NOT NULL,
    address TEXT NOT NULL,
    -- Counts what has passed either way. `received` and `outbox` take their positions from it.
    position INTEGER NOT NULL DEFAULT 0,
    UNIQUE (channel, address)
);
CREATE INDEX contacts_by_guest ON contacts (guest);
CREATE TABLE received (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    position INTEGER NOT NULL,
    at TEXT NOT NULL,
    UNIQUE (contact, key)
);
CREATE TABLE attachments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,
    media_type TEXT NOT NULL DEFAULT '',
    size INTEGER,
    problem TEXT,
    at TEXT NOT NULL,
    content BLOB
);
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    contact INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    message INTEGER,
    key TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,
    language TEXT NOT NULL,
    author TEXT,
    urgent INTEGER NOT NULL,
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    sent_as TEXT,
    external_id TEXT,
    position INTEGER,
    at TEXT NOT NULL
);
CREATE INDEX outbox_by_contact ON outbox (contact, state);
CREATE INDEX outbox_by_state ON outbox (state);
CREATE INDEX outbox_by_external_id ON outbox (external_id);
CREATE TABLE merges (
    earlier INTEGER PRIMARY KEY REFERENCES guests ON DELETE CASCADE,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE
);
CREATE TABLE serving (key TEXT PRIMARY KEY, value TEXT NOT NULL);
