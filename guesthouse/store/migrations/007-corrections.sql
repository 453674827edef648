-- A correction holds a guest's words, so it goes when they are erased.
CREATE TABLE corrections (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL REFERENCES guests ON DELETE CASCADE,
    text TEXT NOT NULL,
    reading TEXT NOT NULL,
    fact TEXT,
    own_answer INTEGER NOT NULL,
    mistaken_for TEXT NOT NULL,
    message TEXT NOT NULL,
    wrong_reply TEXT NOT NULL,
    right_reply TEXT NOT NULL,
    author TEXT NOT NULL,
    at TEXT NOT NULL
);
