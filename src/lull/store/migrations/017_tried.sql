-- A channel that cannot tell whether it shows anything was given the message, which stays held.
ALTER TABLE messages ADD COLUMN tried INTEGER NOT NULL DEFAULT 0;
