CREATE TABLE phone_cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    staff TEXT NOT NULL,
    message TEXT NOT NULL,
    guest INTEGER REFERENCES guests ON DELETE CASCADE,
    item TEXT NOT NULL,
    edition TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    acknowledged_by TEXT,
    live INTEGER NOT NULL DEFAULT 1,
    UNIQUE (staff, message)
);
CREATE INDEX phone_cards_by_item ON phone_cards (item);
CREATE INDEX phone_cards_live ON phone_cards (id) WHERE live = 1;
