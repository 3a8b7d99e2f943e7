"""Letting a model look things up, for a bounded number of steps."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lull.errors import BadInput
from lull.features.assistant.llm.client import Listener, ModelClient
from lull.features.assistant.llm.replies import Reply, ToolCall, parse_object
from lull.features.assistant.llm.requests import Request

MOST_STEPS = 5
MOST_CALLS_A_STEP = 5


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that the model may call."""

    name: str
    description: str
    run: Callable[[dict[str, Any]], object]
    """Takes the model's arguments, and may be async. A BadInput goes back to the model."""
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def described(self) -> dict[str, Any]:
        parameters = {"type": "object", "properties": self.parameters}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


async def complete_with_tools(
    model: ModelClient,
    request: Request,
    tools: Sequence[Tool],
    steps: int = MOST_STEPS,
    listener: Listener | None = None,
) -> Reply:
    """The last step offers no tools, so that the model has to answer."""
    messages = list(request.messages)
    offered = [tool.described() for tool in tools]
    for _ in range(steps - 1):
        reply = await model.complete(replace(request, messages=messages, tools=offered), listener)
        if not reply.calls:
            return reply
        reply.calls = dict(list(reply.calls.items())[:MOST_CALLS_A_STEP])
        messages.append(reply.as_message())
        for call in reply.calls.values():
            result = request.disclosure.quote(await _run(call, tools))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return await model.complete(replace(request, messages=messages), listener)


async def _run(call: ToolCall, tools: Sequence[Tool]) -> object:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return {"error": f"There is no such tool. Use {', '.join(tool.name for tool in tools)}"}
    arguments = parse_object(call.arguments or "{}")
    if arguments is None:
        return {"error": "The arguments must be one JSON object"}
    try:
        result = tool.run(arguments)
        return await result if inspect.isawaitable(result) else result
    except BadInput as error:
        return {"error": str(error)}
