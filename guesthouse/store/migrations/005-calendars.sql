-- A feed is known by a digest of its room and address, since the address is a secret.
CREATE TABLE feeds (
    digest TEXT PRIMARY KEY,
    source TEXT,
    tried_at TEXT,
    synced_at TEXT,
    problem TEXT,
    echoes TEXT NOT NULL
);
CREATE TABLE clashes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    room TEXT NOT NULL,
    check_in TEXT NOT NULL,
    check_out TEXT NOT NULL,
    open INTEGER NOT NULL DEFAULT 1,
    at TEXT NOT NULL
);
