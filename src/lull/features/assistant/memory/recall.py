"""Keeping notes, and finding memories again by their words and, where that is possible, their meaning."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import tzinfo

from lull import limits
from lull.core.days import local_date
from lull.errors import BadInput, LullError, NotFound, TooLarge
from lull.features.assistant.context import AssistantContext
from lull.features.assistant.llm.client import ModelClient
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.llm.failures import ModelError, NotCalled
from lull.features.assistant.memory import store as memories
from lull.features.assistant.memory import vectors
from lull.features.assistant.memory.embedders import Embedder, find_embedder
from lull.features.assistant.memory.store import Memory
from lull.features.assistant.memory.words import keywords
from lull.settings.fields import MINUTE
from lull.store.database import Database
from lull.text import printable, say_duration, shorten

CANDIDATES = 50
MOST_WORDS = 24
EMBEDDED_CHARS = 1000
WORD_WEIGHT = 0.1
"""What the best match by words adds to a cosine; the second best adds half, and so on."""
LEAST_COSINE = 0.15
UNDO_SECONDS = 10 * MINUTE

_GENERIC_MEETING_WORDS = frozenset(
    keywords("call meeting sync chat catch team review weekly daily monthly zoom 1 1on1 invitation w")
)


def remember(db: Database, now: float, text: str, about: str = "") -> Memory:
    return memories.add_memory(db, now, _clean_note(text), _clean_title(about))


def edit(db: Database, memory: Memory, text: str | None, about: str | None) -> Memory:
    edited = replace(
        memory,
        text=memory.text if text is None else _clean_note(text),
        about=memory.about if about is None else _clean_title(about),
    )
    memories.update_memory(db, edited)
    return edited


def _clean_title(about: str) -> str:
    return printable(shorten(about, limits.TITLE_CHARS))


def _clean_note(text: str) -> str:
    if len(text) > limits.NOTE_CHARS:
        raise TooLarge(f"The note is past the limit of {limits.NOTE_CHARS:,} characters")
    note = printable(re.sub(r"\r+\n?", "\n", text)).strip()
    if not note:
        raise BadInput("The note is empty: say what to remember")
    return note


class Trash:
    """Memories that were just deleted, kept for an undo. It is never written to disk, so they are gone from there."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._deleted: dict[Memory, float] = {}

    def add(self, memory: Memory) -> None:
        self._deleted[memory] = self._now()

    def contents(self) -> list[Memory]:
        self._deleted = {memory: at for memory, at in self._deleted.items() if abs(self._now() - at) < UNDO_SECONDS}
        return list(self._deleted)

    def find(self, memory_id: int) -> Memory:
        for memory in self.contents():
            if memory.id == memory_id:
                return memory
        raise NotFound(
            f"Memory {memory_id} cannot be restored. That is possible for {say_duration(UNDO_SECONDS)} after it is "
            "deleted, unless Lull restarts or is told to forget something"
        )

    def discard(self, memory_id: int) -> None:
        self._deleted = {memory: at for memory, at in self._deleted.items() if memory.id != memory_id}

    def clear(self) -> None:
        self._deleted.clear()


def notes_about(db: Database, title: str, limit: int) -> list[Memory]:
    """Notes for a meeting. A wrong note in a briefing is worse than none, so one word of a long title is no match."""
    words = _distinctive_words(title)
    whole = memories.memories_by_id(
        db, memories.match_words(db, words or keywords(title)[:MOST_WORDS], CANDIDATES, every=True)
    )
    if not words:  # A generic title such as "Team sync" matches only a note that names it in full.
        return [note for note in whole if title.casefold() in (note.about or note.text).casefold()][:limit]
    if whole:
        return whole[:limit]
    each = [set(memories.match_words(db, [word], CANDIDATES, every=True)) for word in words]
    shared = {memory_id: sum(memory_id in ids for ids in each) for ids in each for memory_id in ids}
    enough = [memory_id for memory_id, matches in shared.items() if 2 * matches >= len(words)]
    partial = memories.memories_by_id(db, sorted(enough, key=lambda id: (shared[id], id), reverse=True))
    # What was filed under "Kim / Priya" is not for "Kim / Sam".
    return [note for note in partial if set(_distinctive_words(note.about)) <= set(words)][:limit]


def _distinctive_words(title: str) -> list[str]:
    return [word for word in keywords(title) if word not in _GENERIC_MEETING_WORDS][:MOST_WORDS]


class Recall:
    """Searches memories by words and, where there is an embedding model, by meaning."""

    def __init__(self, context: AssistantContext, model: ModelClient, report: Callable[[str | None], None]) -> None:
        self._context = context
        self._model = model
        self._report = report

    async def search(self, query: str, limit: int, *, prefixes: bool = False) -> list[Memory]:
        """With `prefixes`, as for a search box, the beginning of a word matches too, after all whole words."""
        db, words = self._context.db, keywords(query)[:MOST_WORDS]
        scores = await self._by_meaning(query)
        matches = memories.match_words(db, words, CANDIDATES)
        if prefixes:
            matches += memories.match_prefixes(db, words, CANDIDATES)
        for rank, found in enumerate(dict.fromkeys(matches), 1):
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
        """New memories are embedded in the same call as the query, so that nothing is embedded in the background."""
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
    """A memory as a prompt holds it: with its date, without which "tomorrow" in it would mislead."""
    about = {"about": Private(memory.about, "events")} if memory.about else {}
    return Private({**about, "noted": local_date(memory.at, zone), "text": memory.text[:600]}, *memory.topics)
