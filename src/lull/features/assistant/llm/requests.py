"""A request to a model, and how it is adapted to a server that lacks a feature."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, Literal

from lull.features.assistant.llm.disclosure import Disclosure
from lull.features.assistant.llm.failures import ModelRefused
from lull.settings.schema import Settings

Purpose = Literal["chat", "strategist", "consolidation", "briefing", "review", "goals", "embedding", "test"]

# Each optional key of a request, and the words in an error that point to it.
_COMPLAINTS = {
    "max_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "stream_options": "stream_options|include_usage",
    "tools": "tool|function",
    "response_format": "response_format|schema|grammar|json mode|structured",
}
_UNSUPPORTED = re.compile(r"support|requires|not (?:implemented|enabled|allowed|available)", re.IGNORECASE)
_MALFORMED_CALL = re.compile(r"pars\w+ (?:\w+ )?tool.call|failed to call|tool.call validation", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Request:
    """One prompt with its options, before it is adapted to a server."""

    purpose: Purpose
    messages: Sequence[Mapping[str, Any]]
    disclosure: Disclosure
    background: bool = False
    """Lull makes this call on its own, not at the user's request."""
    temperature: float = 0.4
    tools: Sequence[Mapping[str, Any]] = ()
    schema: Mapping[str, Any] | None = None
    timeout: float | None = None

    def model(self, settings: Settings) -> str:
        jobs = settings.jobs
        job = {
            "strategist": jobs.strategist_tick.model,
            "consolidation": jobs.memory_consolidation.model,
            "goals": jobs.goal_check.model,
            "briefing": jobs.daily_briefing.model,
            "review": jobs.evening_review.model,
        }
        return settings.llm.cheap if job.get(self.purpose) == "cheap" else settings.llm.main

    def body(self, model: str, reply_tokens: int, stream: bool, lacking: Set[str]) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model, "messages": list(self.messages)}
        body["temperature"] = self.temperature
        body["max_completion_tokens" if "max_tokens" in lacking else "max_tokens"] = reply_tokens
        if self.tools:
            body["tools"] = self.tools
            if "reasoning" in lacking and "tools" not in lacking:
                body["reasoning_effort"] = "none"
        if self.schema:
            described = {"name": self.purpose, "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        if stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return {key: value for key, value in body.items() if key not in lacking}


def prompt(instructions: str, material: str) -> list[dict[str, Any]]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": material}]


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    """In the strict form that OpenAI demands: every key required, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def unsupported_key(refusal: ModelRefused, body: Mapping[str, Any]) -> str | None:
    """The feature, mostly a key of `body`, without which the server might accept it."""
    # Older llama.cpp refuses tools with a 500, and OpenRouter with a 404.
    if refusal.status not in (400, 404, 422, 500, 501):
        return None
    # Some of OpenAI's models take tools only with their reasoning turned off.
    if "tools" in body and "reasoning_effort" not in body and "reasoning_effort" in refusal.detail:
        return "reasoning"
    if "reasoning_effort" in body and re.search("reasoning|['\"]none['\"]", refusal.detail, re.IGNORECASE):
        return "tools"  # It cannot be turned off either, so this model has to do without tools.
    for key, complaint in _COMPLAINTS.items():
        if key in body and re.search(complaint, refusal.detail, re.IGNORECASE):
            return key
    if refusal.status in (400, 422) and not re.search("context|model", refusal.detail, re.IGNORECASE):
        # The server does not say what it dislikes, so try the features that are most often missing.
        return next((key for key in ("tools", "response_format") if key in body), None)
    return None


def is_permanent(refusal: ModelRefused) -> bool:
    """Whether the server lacks the feature, or only failed at it this once, as on a malformed tool call."""
    if _MALFORMED_CALL.search(refusal.detail):
        return False
    return refusal.status != 500 or bool(_UNSUPPORTED.search(refusal.detail))
