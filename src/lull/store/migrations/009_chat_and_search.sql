-- On a reply, why it was cut off. On a question, why it got no reply.
ALTER TABLE chat_messages ADD COLUMN failure TEXT;

-- The same words without stemming, to search by a word's beginning: "meeti" is no prefix of the stem "meet".
CREATE VIRTUAL TABLE memory_prefixes USING fts5 (words, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO memory_prefixes (rowid, words) SELECT rowid, words FROM memory_words;
CREATE TRIGGER memories_leave_no_prefixes AFTER DELETE ON memories BEGIN
    DELETE FROM memory_prefixes WHERE rowid = old.id;
END;
