-- The record of pop-ups. A message's own delivered_at and delivery_id are cleared when it is snoozed; these never are.
ALTER TABLE deliveries ADD COLUMN confirmed_at REAL;
ALTER TABLE messages ADD COLUMN first_shown_at REAL;
CREATE INDEX deliveries_by_confirmation ON deliveries (confirmed_at) WHERE confirmed_at IS NOT NULL;

UPDATE deliveries SET confirmed_at = (SELECT min(delivered_at) FROM messages WHERE delivery_id = deliveries.id);
UPDATE messages SET first_shown_at = delivered_at WHERE delivery_id IS NOT NULL;

-- What popped up and was then snoozed is only in the history, to the millisecond. It came with the last attempt before then.
CREATE TEMP TABLE shown AS
SELECT seq, json_extract(entry.value, '$[0]') AS at FROM messages, json_each(history) AS entry
WHERE reminder AND json_extract(entry.value, '$[1]') = 'delivered'
    AND json_extract(entry.value, '$[2]') != 'You read it in the inbox.';

UPDATE messages SET first_shown_at = earliest.at
FROM (SELECT seq, min(at) AS at FROM shown GROUP BY seq) AS earliest WHERE messages.seq = earliest.seq;

UPDATE deliveries SET confirmed_at = found.at
FROM (
    SELECT at, (SELECT id FROM deliveries d WHERE d.at BETWEEN shown.at - 120 AND shown.at + 0.001 ORDER BY d.at DESC LIMIT 1) AS id
    FROM shown
) AS found
WHERE deliveries.id = found.id AND confirmed_at IS NULL;

DROP TABLE shown;
