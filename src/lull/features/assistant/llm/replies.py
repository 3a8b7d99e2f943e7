"""Reading what a model answers, whole or in chunks, without trusting its shape."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from lull import limits
from lull.features.assistant.llm.failures import ModelError
from lull.text import printable

_THOUGHT = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_FENCE = re.compile(r"```\w*+\s*+(.*?)```", re.DOTALL)
_CUT_OFF = {
    "length": "The model ran out of tokens before it had finished. Its thinking counts too: raise llm.reply_tokens",
    "content_filter": "The model server's content filter stopped the reply",
    "error": "The model server failed in the middle of the reply",
}


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: object = None
    """Gemini signs its calls, and refuses a result without the signature."""

    def as_sent(self) -> dict[str, Any]:
        call = {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}}
        return call | ({"extra_content": self.extra} if self.extra else {})


@dataclass(slots=True)
class Reply:
    """A model's answer, built up from a whole response or from the chunks of a stream.

    The SDK's own accumulator is not used: it needs an `index` on every tool call, which some servers leave out.
    """

    content: str = ""
    """As it came, with any thinking."""
    calls: dict[object, ToolCall] = field(default_factory=dict)
    reasoning: list[dict[str, Any]] = field(default_factory=list)
    """OpenRouter's blocks, which some models must get back with the results of their calls."""
    vectors: list[list[float]] = field(default_factory=list)
    tokens: tuple[int, int] | None = None
    """In and out, if the server said."""
    answered: bool = False
    finish_reason: str = ""

    @property
    def cut_off(self) -> str | None:
        """Why the model was stopped before it had finished, if it was."""
        return _CUT_OFF.get(self.finish_reason)

    @property
    def text(self) -> str:
        # Some chat templates write <think> themselves, so that the reply holds only </think>.
        return _THOUGHT.sub("", self.content).rpartition("</think>")[2].strip()

    @property
    def text_so_far(self) -> str:
        """The text of an unfinished reply, without a trailing "<thi" that may become <think>."""
        text = self.text
        head, bracket, tail = text.rpartition("<")
        return head.rstrip() if bracket and "thinking>".startswith(tail) else text

    @property
    def record(self) -> str:
        """What the log keeps."""
        return "\n".join([self.content, *(f"{c.name}({c.arguments})" for c in self.calls.values())]).strip()

    def json_object(self) -> dict[str, Any] | None:
        """The one JSON object that the text is, bare or in a fence."""
        fenced = _FENCE.search(self.text)
        return parse_object(self.text) or (parse_object(fenced[1]) if fenced else None)

    def as_message(self) -> dict[str, Any]:
        message = {"role": "assistant", "content": self.text, "tool_calls": [c.as_sent() for c in self.calls.values()]}
        return message | ({"reasoning_details": self.reasoning} if self.reasoning else {})

    def absorb(self, answer: Any) -> None:
        """Add a whole response, or one chunk of a stream."""
        try:
            self._absorb(answer)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise ModelError("The model server's answer is not in OpenAI's format") from error
        if len(self.content) + sum(len(call.arguments) + 1 for call in self.calls.values()) > limits.CONTENT_CHARS:
            self.content = self.content[: limits.CONTENT_CHARS]
            raise ModelError(f"The model's reply is past the limit of {limits.CONTENT_CHARS:,} characters")

    def _absorb(self, answer: dict[str, Any]) -> None:
        usage = answer.get("usage") or {}
        tokens = (usage.get("prompt_tokens"), usage.get("completion_tokens") or 0)
        if all(isinstance(count, int) and 0 <= count < 2**32 for count in tokens):
            self.tokens = (int(tokens[0] or 0), tokens[1])
        if "data" in answer:
            in_order = sorted(answer["data"], key=lambda item: item.get("index", 0))
            self.vectors = [[float(number) for number in item["embedding"]] for item in in_order]
            self.answered = True
        for choice in (answer.get("choices") or [])[:1]:
            message = choice.get("message") or choice.get("delta") or {}
            self.content += printable(message.get("content") or "")
            for position, call in enumerate(message.get("tool_calls") or []):
                self._absorb_call(position if "message" in choice else call.get("index", call.get("id")), call)
            for block in message.get("reasoning_details") or []:
                self._absorb_reasoning(dict(_storable(block)))
            self.finish_reason = str(choice.get("finish_reason") or self.finish_reason)
            self.answered = True

    def _absorb_reasoning(self, piece: dict[str, Any]) -> None:
        """Join the streamed pieces of one reasoning block. The last piece carries its signature."""
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
        last = self.reasoning[-1] if self.reasoning else {}
        if words and all(last.get(key) == piece.get(key) for key in ("type", "index")):
            joined = (last.get(words) or "") + (piece.get(words) or "")
            last |= {key: value for key, value in piece.items() if value} | {words: joined}
        else:
            self.reasoning.append(piece)

    def _absorb_call(self, index: object, piece: dict[str, Any]) -> None:
        call = self.calls.setdefault(index, ToolCall(id=f"call_{len(self.calls)}"))
        function = piece.get("function") or {}
        arguments = function.get("arguments") or ""
        call.id = printable(piece.get("id") or call.id)
        call.name = printable(function.get("name") or call.name)
        call.arguments += printable(arguments if isinstance(arguments, str) else json.dumps(arguments))
        call.extra = _storable(piece.get("extra_content")) or call.extra


def _storable(value: object) -> Any:
    return json.loads(printable(json.dumps(value, ensure_ascii=False)))


def parse_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
