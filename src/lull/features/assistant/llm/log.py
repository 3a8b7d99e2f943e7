"""The record of calls: what each cost, and exactly what it sent.

Screen text is never stored, and window titles only if the user allows it. A request that holds them is stored with
placeholders, and its full text is kept only in memory.
"""

import json
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lull.core.days import instant_on, local_date
from lull.features.assistant.context import AssistantContext
from lull.features.assistant.llm import store as model_calls
from lull.features.assistant.llm.replies import Reply
from lull.features.assistant.llm.requests import Purpose, Request
from lull.features.assistant.llm.store import Call, Usage
from lull.settings.fields import DAY

CHARS_PER_TOKEN = 4
KEPT_WHOLE = 100
GAP = '"[sent, but not stored]"'


class CallLog:
    """Records each call before it is sent, and counts calls for the daily limits."""

    def __init__(self, context: AssistantContext) -> None:
        self._context = context
        self._whole: deque[tuple[int, float, str]] = deque(maxlen=KEPT_WHOLE)

    @property
    def midnight(self) -> float:
        zone = self._context.settings.zone
        return instant_on(local_date(self._context.now(), zone), zone)

    def begin(self, url: str, body: dict[str, Any], request: Request) -> int:
        settings, now = self._context.settings, self._context.now()
        stored = sent = json.dumps(body, ensure_ascii=False)
        titles = [] if settings.privacy.store_titles else request.disclosure.quoted("titles")
        for text in (*request.disclosure.quoted("screen"), *titles):
            stored = stored.replace(_within_json(text), _within_json(GAP))
        call_id = model_calls.begin_call(
            self._context.db,
            now,
            purpose=request.purpose,
            background=request.background,
            model=body["model"],
            url=url,
            request=stored if settings.llm.keep_sent else None,
            tokens=len(sent) // CHARS_PER_TOKEN,
        )
        if stored != sent and settings.llm.keep_sent:
            self._whole.append((call_id, now, sent))
        return call_id

    def end(self, call_id: int, outcome: str, reply: Reply) -> None:
        tokens_in, tokens_out = reply.tokens or (None, len(reply.record) // CHARS_PER_TOKEN)
        model_calls.end_call(self._context.db, call_id, outcome, reply.record, tokens_in, tokens_out)

    def latest(self, limit: int, before: int | None = None) -> list[Call]:
        whole = {call_id: sent for call_id, _, sent in self._whole}
        calls = model_calls.list_calls(self._context.db, limit, before)
        return [replace(call, request=whole.get(call.id, call.request)) for call in calls]

    def usage(self, days: int) -> list[Usage]:
        """By purpose, over that many days up to and including today."""
        return model_calls.usage_since(self._context.db, self.midnight - (days - 1) * DAY)

    def calls_today(self) -> int:
        return model_calls.count_calls(self._context.db, self.midnight)

    def background_calls(self, purpose: Purpose | None = None, since: float | None = None) -> int:
        return model_calls.count_background_calls(self._context.db, since or self.midnight, purpose)

    def redact_unstored(self, redact: Callable[[str, float], str]) -> None:
        self._whole = deque(((id, at, redact(sent, at)) for id, at, sent in self._whole), KEPT_WHOLE)

    def forget_texts(self, start: float, end: float) -> None:
        model_calls.forget_texts(self._context.db, start, end)
        self._whole = deque((entry for entry in self._whole if not start <= entry[1] < end), KEPT_WHOLE)


def _within_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
