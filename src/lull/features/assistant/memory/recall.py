"""Keeping notes, and finding memories again by their words and, where that is possible, their meaning."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import tzinfo

from lull import limits
from lull.core.days import local_date
from lull.errors import BadInput, LullError, TooLarge
from lull.features.assistant.context import AssistantContext
from lull.features.assistant.llm.client import ModelClient
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.llm.failures import ModelError, NotCalled
from lull.features.assistant.memory import store as memories
from lull.features.assistant.memory import vectors
from lull.features.assistant.memory.embedders import Embedder, find_embedder
from lull.features.assistant.memory.store import Memory
from lull.features.assistant.memory.words import keywords
from lull.store.database import Database
from lull.text import printable, shorten

CANDIDATES = 50
MOST_WORDS = 24
EMBEDDED_CHARS = 1000
WORD_WEIGHT = 0.1
"""What the best match by words adds to a cosine; the second best adds half, and so on."""
LEAST_COSINE = 0.15

_OF_ANY_MEETING = frozenset(
    keywords("call meeting sync chat catch team review weekly daily monthly zoom 1 1on1 invitation w")
)


def remember(db: Database, now: float, text: str, about: str = "") -> Memory:
    if len(text) > limits.NOTE_CHARS:
        raise TooLarge(f"The note is past the limit of {limits.NOTE_CHARS:,} characters")
    note = printable(re.sub(r"\r+\n?", "\n", text)).strip()
    if not note:
        raise BadInput("The note is empty: say what to remember")
    return memories.add_memory(db, now, note, printable(shorten(about, limits.TITLE_CHARS)))


def notes_about(db: Database, title: str, limit: int) -> list[Memory]:
    """For a meeting. A wrong note in a briefing is worse than none, so one word of a long title is no match."""
    words = _telling_words(title)
    whole = memories.memories_by_id(
        db, memories.match_words(db, words or keywords(title)[:MOST_WORDS], CANDIDATES, every=True)
    )
    if not words:  # Such as "1:1" or "Team sync", which only a note that names it is about.
        return [note for note in whole if title.casefold() in (note.about or note.text).casefold()][:limit]
    if whole:
        return whole[:limit]
    each = [set(memories.match_words(db, [word], CANDIDATES, every=True)) for word in words]
    shared = {memory_id: sum(memory_id in ids for ids in each) for ids in each for memory_id in ids}
    enough = [memory_id for memory_id, matches in shared.items() if 2 * matches >= len(words)]
    partial = memories.memories_by_id(db, sorted(enough, key=lambda id: (shared[id], id), reverse=True))
    # What was filed under "Kim / Priya" is not for "Kim / Sam".
    return [note for note in partial if set(_telling_words(note.about)) <= set(words)][:limit]


def _telling_words(title: str) -> list[str]:
    return [word for word in keywords(title) if word not in _OF_ANY_MEETING][:MOST_WORDS]


class Recall:
    def __init__(self, context: AssistantContext, model: ModelClient, report: Callable[[str | None], None]) -> None:
        self._context = context
        self._model = model
        self._report = report

    async def search(self, query: str, limit: int) -> list[Memory]:
        db = self._context.db
        scores = await self._by_meaning(query)
        for rank, found in enumerate(memories.match_words(db, keywords(query)[:MOST_WORDS], CANDIDATES), 1):
            scores[found] = scores.get(found, LEAST_COSINE) + WORD_WEIGHT / rank
        return memories.memories_by_id(db, sorted(scores, key=scores.__getitem__, reverse=True)[:limit])

    async def _by_meaning(self, query: str) -> dict[int, float]:
        embedder = find_embedder(self._context, self._model)
        if embedder is None or not memories.list_memories(self._context.db, 1):
            self._report(None)
            return {}
        try:
            vector = await self._embed_with_backlog(embedder, query)
        except NotCalled:  # The model's own notice says why.
            return {}
        except LullError as error:
            self._report(f"Memories are recalled by their words alone. {error}")
            return {}
        self._report(None)
        cosines = vectors.nearest(self._context.db, embedder.name, vector)
        return {memory_id: cosine for memory_id, cosine in cosines.items() if cosine >= LEAST_COSINE}

    async def _embed_with_backlog(self, embedder: Embedder, query: str) -> Sequence[float]:
        """New memories ride along with a query, so that nothing is embedded in the background."""
        db, disclosure = self._context.db, embedder.disclosure
        waiting = memories.without_vector(db, embedder.name, vectors.SEARCHED, disclosure.allowed, embedder.batch)
        texts = [printable(query)]
        for memory in waiting:
            disclosure.admit(memory.topics)
            titled = memory.about and disclosure.admit(frozenset({"events"}))
            texts.append(f"{memory.about}: {memory.text}" if titled else memory.text)
        found = await embedder.embed([text[:EMBEDDED_CHARS] for text in texts])
        if len(found) != len(texts) or not all(0 < math.hypot(*vector) < math.inf for vector in found):
            raise ModelError("The embedding model did not answer with one vector for each text")
        packed = [(memory.id, *vectors.pack(vector)) for memory, vector in zip(waiting, found[1:], strict=True)]
        memories.save_vectors(db, embedder.name, packed)
        return found[0]


def remembered(memory: Memory, zone: tzinfo) -> Private:
    """With its date, without which "tomorrow" in it would mislead."""
    about = {"about": Private(memory.about, "events")} if memory.about else {}
    return Private({**about, "noted": local_date(memory.at, zone), "text": memory.text[:600]}, *memory.topics)
