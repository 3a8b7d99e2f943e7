-- Earlier releases did not record what was seen, so only what they still hold counts as unread.
ALTER TABLE messages ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;
UPDATE messages SET unread = 1 WHERE status = 'held';
CREATE INDEX messages_unread ON messages (seq) WHERE unread;
CREATE INDEX messages_unread_by_sender ON messages (sender, urgency, status) WHERE unread;
