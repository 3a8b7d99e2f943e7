"""A heap of deadlines by message id, any of which can be moved or cancelled."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush

from lull.core.vocabulary import NEVER


class Deadlines:
    def __init__(self) -> None:
        self._due: dict[str, float] = {}
        self._heap: list[tuple[float, str]] = []

    def set(self, id: str, at: float) -> None:
        self._due[id] = at
        heappush(self._heap, (at, id))
        if len(self._heap) > 2 * len(self._due) + 64:
            self._heap = [(at, id) for id, at in self._due.items()]
            heapify(self._heap)

    def discard(self, id: str) -> None:
        self._due.pop(id, None)

    def first(self) -> float:
        heap = self._heap
        while heap:
            at, id = heap[0]
            if self._due.get(id) == at:
                return at
            heappop(heap)
        return NEVER

    def pop_due(self, now: float) -> Iterator[str]:
        while self.first() <= now:
            _, id = heappop(self._heap)
            del self._due[id]
            yield id
