"""Nearest neighbours without NumPy: a quick pass over sign bits, then cosines for the shortlist."""

import heapq
import math
from array import array
from collections.abc import Sequence
from operator import mul

from lull.features.assistant.memory import store as memories
from lull.store.database import Database

SEARCHED = 10_000
"""Only this many of the newest memories are found by meaning. Words find all of them."""
SHORTLIST = 100


def pack(vector: Sequence[float]) -> tuple[bytes, bytes]:
    """A bit for each sign, and a byte for each number."""
    signs = sum(1 << position for position, number in enumerate(vector) if number > 0)
    scale = 127 / (max(map(abs, vector)) or 1)
    return signs.to_bytes(len(vector) // 8 + 1), array("b", [round(n * scale) for n in vector]).tobytes()


def nearest(db: Database, model: str, query: Sequence[float]) -> dict[int, float]:
    """The closest memories, with their cosines."""
    signs = int.from_bytes(pack(query)[0])
    shortlist = heapq.nsmallest(
        SHORTLIST,
        memories.newest_signs(db, model, SEARCHED),
        key=lambda row: (int.from_bytes(row[1]) ^ signs).bit_count(),
    )
    stored = memories.vectors_of(db, [row[0] for row in shortlist])
    return {memory_id: _cosine(query, array("b", vector)) for memory_id, vector in stored}


def _cosine(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)) / (math.hypot(*one) * math.hypot(*other) or 1))
