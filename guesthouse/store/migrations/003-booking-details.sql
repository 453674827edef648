ALTER TABLE bookings ADD COLUMN phone TEXT NOT NULL DEFAULT '';
ALTER TABLE bookings ADD COLUMN arrival TEXT NOT NULL DEFAULT '';
ALTER TABLE bookings ADD COLUMN notes TEXT NOT NULL DEFAULT '';

-- A row counts only while its request is open. A booking has one, so no guest can hold the house by changes.
CREATE TABLE change_holds (
    booking TEXT PRIMARY KEY,
    request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    room TEXT NOT NULL,
    check_in TEXT NOT NULL,
    check_out TEXT NOT NULL,
    held_until TEXT NOT NULL
);
