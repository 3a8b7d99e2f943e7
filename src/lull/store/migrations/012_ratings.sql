-- A rating keeps enough to work out again what all of them teach, when one is changed or withdrawn.
ALTER TABLE verdicts ADD COLUMN rated_at REAL NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN popup_at REAL;  -- When the rated pop-up came, if it says anything about timing

UPDATE verdicts SET (rated_at, popup_at) = (
    SELECT coalesce(delivered_at, created_at),
           CASE WHEN delivery_id IS NOT NULL AND (verdict = 'helpful' OR verdict = 'not_now' AND urgency <= 3)
                THEN delivered_at END
    FROM messages WHERE id = message_id);

-- Only its quiet recorded when "not useful" was said. With none, it was lifted or has lapsed, and must stay so.
UPDATE verdicts SET rated_at = coalesce((
    SELECT min(json_extract(quiet.value, '$[2]'))
    FROM messages, json_each((SELECT json FROM named_values WHERE name = 'quieted')) AS quiet
    WHERE messages.id = message_id AND json_extract(quiet.value, '$[0]') = sender
      AND (json_extract(quiet.value, '$[1]') IS NULL OR json_extract(quiet.value, '$[1]') = messages.key
           OR messages.id LIKE 'lull-' || json_extract(quiet.value, '$[1]') || '-%')), 0)
WHERE verdict = 'not_useful';

CREATE INDEX verdicts_by_time ON verdicts (rated_at);
