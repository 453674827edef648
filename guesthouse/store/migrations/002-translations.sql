ALTER TABLE messages ADD COLUMN english TEXT;
