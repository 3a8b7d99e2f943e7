-- A run's task, what it waits for, and where it runs.
ALTER TABLE agent_runs ADD COLUMN task TEXT NOT NULL DEFAULT '';
ALTER TABLE agent_runs ADD COLUMN asker TEXT;
ALTER TABLE agent_runs ADD COLUMN has_delegated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE agent_runs ADD COLUMN origin TEXT;

-- The terminal that a message came from. A row goes after a day.
CREATE TABLE message_origins (
    message_id TEXT PRIMARY KEY,
    at REAL NOT NULL,
    origin TEXT NOT NULL,
    task TEXT NOT NULL
) WITHOUT ROWID;

ALTER TABLE messages ADD COLUMN prompt TEXT;
