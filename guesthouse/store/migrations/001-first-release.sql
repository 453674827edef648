-- Amounts are whole hundredths, moments are UTC, and LangGraph keeps its own tables in the same file.

CREATE TABLE guests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    sample INTEGER NOT NULL DEFAULT 0,
    branch INTEGER,
    taken_by TEXT,
    unread INTEGER NOT NULL DEFAULT 0,
    last_turn INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE branches (
    id INTEGER PRIMARY KEY,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    name TEXT NOT NULL,
    tip TEXT,
    parent INTEGER,
    forked_at TEXT,
    UNIQUE (guest, name)
);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    parent INTEGER,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT,
    at TEXT NOT NULL
);
CREATE INDEX messages_by_guest ON messages (guest);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    kind TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    branch INTEGER NOT NULL,
    start TEXT,
    summary TEXT NOT NULL,
    pruned INTEGER NOT NULL DEFAULT 0,
    at TEXT NOT NULL,
    result TEXT,
    trace TEXT
);
CREATE INDEX turns_by_guest ON turns (guest);
CREATE TABLE steps (
    id TEXT PRIMARY KEY,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    parent TEXT,
    next TEXT NOT NULL,
    ran TEXT NOT NULL,
    summary TEXT NOT NULL,
    message INTEGER,
    caused TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX steps_by_guest ON steps (guest, turn);
CREATE TABLE unswept_erasures (number INTEGER PRIMARY KEY AUTOINCREMENT);
CREATE TABLE draft_records (
    model TEXT NOT NULL,
    language TEXT NOT NULL,
    marks TEXT NOT NULL,
    PRIMARY KEY (model, language)
) WITHOUT ROWID;

CREATE TABLE bookings (
    id INTEGER PRIMARY KEY,
    reference TEXT NOT NULL UNIQUE COLLATE NOCASE,
    name TEXT NOT NULL,
    room TEXT NOT NULL,
    check_in TEXT NOT NULL,
    check_out TEXT NOT NULL CHECK (check_out > check_in),
    guests INTEGER,
    status TEXT NOT NULL CHECK (status IN ('held', 'confirmed', 'cancelled')),
    total INTEGER NOT NULL CHECK (total >= 0),
    extras INTEGER NOT NULL DEFAULT 0,
    paid INTEGER NOT NULL DEFAULT 0 CHECK (paid >= 0),
    held_until TEXT,
    lapsed INTEGER NOT NULL DEFAULT 0,
    source TEXT NOT NULL,
    external_id TEXT COLLATE NOCASE
);
CREATE INDEX bookings_by_room ON bookings (room, check_out) WHERE status != 'cancelled';
CREATE INDEX bookings_held ON bookings (room) WHERE status = 'held';
CREATE INDEX bookings_by_external_id ON bookings (external_id, source);
CREATE TRIGGER no_room_sold_twice BEFORE INSERT ON bookings
WHEN NEW.status != 'cancelled' AND NEW.check_out > (
    SELECT check_in FROM bookings
    WHERE room = NEW.room AND status != 'cancelled' AND check_out > NEW.check_in
    ORDER BY check_out LIMIT 1)
BEGIN SELECT RAISE(ABORT, 'a room cannot be sold twice for one night'); END;
CREATE TRIGGER no_room_moved_onto_another BEFORE UPDATE ON bookings
WHEN NEW.status != 'cancelled' AND NEW.check_out > (
    SELECT check_in FROM bookings
    WHERE room = NEW.room AND status != 'cancelled' AND check_out > NEW.check_in AND id != NEW.id
    ORDER BY check_out LIMIT 1)
BEGIN SELECT RAISE(ABORT, 'a room cannot be sold twice for one night'); END;
CREATE TABLE imported (
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    booking TEXT NOT NULL REFERENCES bookings (reference) ON DELETE CASCADE,
    said TEXT NOT NULL,
    PRIMARY KEY (source, booking)
) WITHOUT ROWID;
CREATE TABLE links (
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    booking TEXT NOT NULL REFERENCES bookings (reference),
    PRIMARY KEY (guest, booking)
) WITHOUT ROWID;

CREATE TABLE refunds (
    number INTEGER PRIMARY KEY,
    booking TEXT NOT NULL COLLATE NOCASE REFERENCES bookings (reference),
    amount INTEGER NOT NULL CHECK (amount > 0),
    status TEXT NOT NULL CHECK (status IN ('owed', 'paid', 'reversed')),
    at TEXT NOT NULL
);
CREATE INDEX refunds_by_booking ON refunds (booking);
CREATE TRIGGER no_refund_beyond_what_was_paid BEFORE INSERT ON refunds
WHEN NEW.amount
    + (SELECT ifnull(sum(amount), 0) FROM refunds WHERE booking = NEW.booking AND status != 'reversed')
    > (SELECT paid FROM bookings WHERE reference = NEW.booking)
BEGIN SELECT RAISE(ABORT, 'refunds cannot exceed what was paid'); END;
CREATE TRIGGER no_payment_below_its_refunds BEFORE UPDATE OF paid ON bookings
WHEN NEW.paid < (SELECT sum(amount) FROM refunds WHERE booking = NEW.reference AND status != 'reversed')
BEGIN SELECT RAISE(ABORT, 'refunds cannot exceed what was paid'); END;

CREATE TABLE requests (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    kind TEXT NOT NULL,
    signature TEXT NOT NULL,
    terms TEXT NOT NULL,
    bookings TEXT NOT NULL,
    amount INTEGER NOT NULL,
    words TEXT NOT NULL,
    attempt INTEGER NOT NULL DEFAULT 1,
    state TEXT NOT NULL DEFAULT 'open',
    effect INTEGER,
    granted INTEGER,
    at TEXT NOT NULL
);
CREATE INDEX requests_by_guest ON requests (guest, signature);
CREATE INDEX requests_open ON requests (guest) WHERE state = 'open';
CREATE TABLE decisions (
    request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    attempt INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    amount INTEGER,
    author TEXT NOT NULL,
    note TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (request, attempt)
) WITHOUT ROWID;

CREATE TABLE tickets (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    kind TEXT NOT NULL,
    words TEXT NOT NULL,
    open INTEGER NOT NULL DEFAULT 1,
    at TEXT NOT NULL
);
CREATE INDEX tickets_by_guest ON tickets (guest, open);

CREATE TABLE entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    summary TEXT NOT NULL,
    author TEXT NOT NULL,
    note TEXT NOT NULL,
    guest INTEGER REFERENCES guests ON DELETE SET NULL,
    undo TEXT,
    reverses INTEGER UNIQUE
);
CREATE INDEX entries_by_guest ON entries (guest, kind);
CREATE INDEX entries_by_subject ON entries (subject);
