-- Progress entries get a number, so that one can be changed or removed.
CREATE TABLE numbered_progress (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    goal_id INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    at REAL NOT NULL,
    amount REAL NOT NULL,
    earned INTEGER NOT NULL,
    own INTEGER NOT NULL,  -- The user logged it on this goal, as against on a sub-goal
    counted REAL NOT NULL  -- What is left of it once negative entries have taken theirs back
);

-- A parent's copy of an entry was always written straight after the sub-goal's.
INSERT INTO numbered_progress
SELECT entry.rowid, entry.goal_id, entry.at, entry.amount, entry.earned,
       entry.earned AND NOT (goal.logged = 0 AND goal.rolled IS NOT NULL) AND NOT EXISTS (
           SELECT 1 FROM goal_progress AS previous JOIN goals AS child ON child.id = previous.goal_id
           WHERE previous.rowid = entry.rowid - 1 AND previous.at = entry.at AND child.parent_id = entry.goal_id
             AND goal.rolled IS NOT NULL),
       entry.amount
FROM goal_progress AS entry JOIN goals AS goal ON goal.id = entry.goal_id;

DROP TABLE goal_progress;
ALTER TABLE numbered_progress RENAME TO goal_progress;
CREATE INDEX goal_progress_by_goal ON goal_progress (goal_id, at);
CREATE INDEX goal_progress_by_time ON goal_progress (at);
-- Negative entries that have yet to be set against the others, which the goals service does when it starts.
CREATE INDEX goal_progress_to_recount ON goal_progress (goal_id) WHERE earned AND counted < 0;
