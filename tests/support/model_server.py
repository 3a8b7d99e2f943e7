"""An OpenAI-compatible server on loopback that answers from a script and records what it is sent."""

import json
import re
import threading
import zlib
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
"""Accept the request and never answer."""


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"
    retry_after: int | None = None


@dataclass
class Raw:
    """A response that is no completion at all."""

    body: str
    content_type: str = "application/json"
    status: int = 200
    location: str | None = None


@dataclass
class Stall:
    """Stream this text, then wait for `ModelServer.release`, then stream the rest or break off."""

    text: str
    rest: str | None = None


@dataclass
class CutOff:
    """A reply that ends for another reason than "stop"."""

    text: str
    reason: str = "length"


def calls(*tools):
    """A reply that calls tools, each given as (name, arguments)."""
    return {
        "content": None,
        "tool_calls": [
            {
                "id": f"call_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(tools)
        ],
    }


def decision(content="", **fields):
    """The strategist's JSON: advice with content, silence without."""
    usual = {"intervention_type": "advisory", "urgency": 3, "reasoning": "scripted"}
    return json.dumps({"should_intervene": bool(content), "content": content, **usual, **fields})


def bag_of_words(text):
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


class ModelServer:
    """A reply is text, `calls(...)`, a Failure, Raw, Stall, CutOff or HANG, or a function from the request to one."""

    def __init__(self):
        self.requests = []
        self.headers = []
        self.default = decision()
        self.usage = {"prompt_tokens": 100, "completion_tokens": 10}
        self.embed = bag_of_words
        self.release = threading.Event()
        self._replies = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._replies.extend(replies)

    @property
    def sent(self):
        """Everything received so far, as one text to search."""
        return json.dumps(self.requests, ensure_ascii=False)

    def reply_to(self, request):
        reply = self._replies.popleft() if self._replies else self.default
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True  # The client gave up, as it should on a slow reply.

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.headers.append({name.lower(): value for name, value in self.headers.items()})
        model.requests.append(request)
        if self.path.endswith("/embeddings") and callable(model.embed):
            data = [{"index": i, "embedding": model.embed(text)} for i, text in enumerate(request["input"])]
            self._send(200, json.dumps({"data": data, "usage": {"prompt_tokens": len(data)}}))
            return
        reply = model.embed if self.path.endswith("/embeddings") else model.reply_to(request)
        reply, reason = (reply.text, reply.reason) if isinstance(reply, CutOff) else (reply, "stop")
        if reply is HANG:
            model.release.wait()
        elif isinstance(reply, Failure):
            body = json.dumps({"error": {"message": reply.message}})
            self._send(reply.status, body, {"Retry-After": reply.retry_after})
        elif isinstance(reply, Raw):
            self._send(reply.status, reply.body, {"Content-Type": reply.content_type, "Location": reply.location})
        elif request.get("stream"):
            self._stream(reply, request, reason)
        else:
            message = {"role": "assistant", **(reply if isinstance(reply, dict) else {"content": reply})}
            choice = {"index": 0, "message": message, "finish_reason": reason}
            self._send(200, json.dumps({"choices": [choice], "usage": model.usage}))

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def _stream(self, reply, request, reason):
        model = self.server.model
        breaks_off = isinstance(reply, Stall) and reply.rest is None
        self._send(200, "", {"Content-Type": "text/event-stream", "Content-Length": 10**6 if breaks_off else None})
        if isinstance(reply, Stall):
            self._text(reply.text)
            model.release.wait()
            if breaks_off:
                return
            reply = reply.rest
        if isinstance(reply, dict):
            for index, call in enumerate(reply["tool_calls"]):
                function = call["function"]
                self._delta({"tool_calls": [{**call, "index": index, "function": {"name": function["name"]}}]})
                for piece in _pieces(function["arguments"]):
                    self._delta({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        else:
            self._text(reply)
        self._delta({}, reason)
        if request.get("stream_options", {}).get("include_usage"):
            self._event({"choices": [], "usage": model.usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def _text(self, text):
        for piece in _pieces(text):
            self._delta({"content": piece})

    def _delta(self, delta, finish_reason=None):
        self._event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    def _event(self, chunk):
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())


def _pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]
