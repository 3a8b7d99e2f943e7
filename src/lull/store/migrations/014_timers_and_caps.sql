-- When the snooze or "in 20 minutes" that ends at not_before began. NULL for a time that was named.
ALTER TABLE messages ADD COLUMN timer_began REAL;
-- NULL unless a rule for its sender changed its urgency.
ALTER TABLE messages ADD COLUMN urgency_before_rule INTEGER;

CREATE INDEX messages_by_key_and_time ON messages (sender, key, created_at) WHERE key IS NOT NULL;
