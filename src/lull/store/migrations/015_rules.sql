-- The rule on text that applies to a message, and its effect.
ALTER TABLE messages ADD COLUMN rule TEXT;
ALTER TABLE messages ADD COLUMN rule_urgency INTEGER;
ALTER TABLE messages ADD COLUMN digest_only INTEGER NOT NULL DEFAULT 0;
