"""A model for real coding agents to talk to. It obeys the last prompt: `run COMMAND`, `ask QUESTION` or `say TEXT`."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ORDER = re.compile(r'"(run|ask|say) ([^"\\]+)')
_RESULT = re.compile(r'"(tool_result|function_call_output|functionResponse)"')
_TASK = re.compile(r"task-\w+")
_ids = count()


def _next_step(conversation):
    text = json.dumps(conversation)
    *_, order = None, *_ORDER.finditer(text)
    if order is None:
        return "say", "Nothing to do."
    return ("say", "The tool has ended.") if _RESULT.search(text, order.end()) else order.groups()


def _title(conversation):
    """The prompt's word that begins with `task-`."""
    found = _TASK.search(json.dumps(conversation))
    return "say", json.dumps({"title": f"Mend {found[0] if found else 'something'}"})


def _anthropic(request):
    verb, text = (_next_step if request.get("tools") else _title)(request["messages"])
    options = [{"label": label, "description": label} for label in ("Red", "Blue")]
    name, given = {
        "run": ("Bash", {"command": text}),
        "ask": ("AskUserQuestion", {"questions": [{"question": text, "header": "Pick", "options": options}]}),
    }.get(verb, (None, None))
    if name:
        block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": {**message, "model": request["model"]}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if name else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(request):
    verb, text = (_title if (request.get("text") or {}).get("format") else _next_step)(request["input"])
    if verb == "run":
        given = {"cmd": text, "sandbox_permissions": "require_escalated", "justification": "It writes a file."}
        item = {"type": "function_call", "name": "exec_command", "call_id": f"call_{next(_ids)}"}
        item["arguments"] = json.dumps(given)
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    response = {"id": f"resp_{next(_ids)}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _google(request):
    verb, text = _next_step(request["contents"])
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": text}}}
    content = {"role": "model", "parts": [call if verb == "run" else {"text": text}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        routes = {"/v1/messages": _anthropic, "/v1/responses": _openai, ":streamGenerateContent": _google}
        answer = next((answer for end, answer in routes.items() if self.path.partition("?")[0].endswith(end)), None)
        if answer is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in answer(request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
