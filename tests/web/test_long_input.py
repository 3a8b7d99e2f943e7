"""Every text field of every route gets long, repetitive input, which is what makes a pattern or a loop slow."""

import random
import re
import time
from urllib.parse import quote

import pytest

from lull import limits
from tests.support.servers import all_routes

UNITS = [*' a1\n.-(["`*\\é', "a ", "1 ", "=?", "{{", "<a", "in 1m", "at 1 "]
CPU_SECONDS = 2
"""Far more than any of these requests takes, and less than quadratic work on these lengths."""
LONGEST_IN_ADDRESS = 60_000
NAMES_A_HOST_COMMAND_OR_FILE = {
    "POST /api/calendars",
    "POST /api/repos",
    "PUT /api/model.base_url",
    *(f"PATCH /api/phone.{name}" for name in ("url", "heartbeat_url", "lull_url")),
    "PATCH /api/settings",
}
NTFY_OPTIONS = "message title priority tags click delay sequence_id attach filename actions template".split()  # noqa: SIM905


def texts(seed, longest):
    """Each ends in something else, so that a pattern fails only after it has read the rest."""
    for unit in (",", *random.Random(seed).sample(UNITS, 3)):
        yield (unit * longest)[: longest - 2] + "\n!"


def choices(schema, api):
    if "$ref" in schema:
        return choices(api["components"]["schemas"][schema["$ref"].rpartition("/")[2]], api)
    if options := schema.get("anyOf", schema.get("oneOf")):
        return [choice for option in options for choice in choices(option, api)]
    return [schema]


def plain(schema, api):
    """A small valid value, so that the request gets past validation to the field under test."""
    schema = choices(schema, api)[0]
    if values := schema.get("enum", [schema["const"]] if "const" in schema else None):
        return values[0]
    if schema.get("type") == "object":
        return {name: plain(schema["properties"][name], api) for name in schema.get("required", ())}
    return {"array": [], "boolean": True, "integer": 1, "number": 1}.get(schema.get("type"), "1")


def filled(schema, api, name, depth=0):
    """(field, value) with one text field long: as long as it may be, and much longer."""
    for choice in choices(schema, api) if depth < 5 else ():
        if choice.get("type", "string") == "string" and "enum" not in choice and "const" not in choice:
            yield from ((name, text) for text in texts(name, choice.get("maxLength", limits.CONTENT_CHARS)))
            yield name, "," * (limits.REQUEST_BYTES // 2) + "\n!"
        elif choice.get("type") == "array":
            yield from ((field, [value]) for field, value in filled(choice.get("items", {}), api, name, depth + 1))
        for key, part in choice.get("properties", {}).items():
            for field, value in filled(part, api, f"{name}.{key}", depth + 1):
                yield field, plain(choice, api) | {key: value}


def api_requests(api):
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            route, url = f"{method.upper()} {path}", re.sub(r"\{.*?\}", "1", path)
            schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
            if schema and route not in NAMES_A_HOST_COMMAND_OR_FILE:
                for field, body in filled(schema, api, route):
                    if field not in NAMES_A_HOST_COMMAND_OR_FILE:
                        yield field, method, url, {"json": body}
            for name in [part["name"] for part in operation.get("parameters", ()) if part["in"] == "query"]:
                for text in texts(route + name, LONGEST_IN_ADDRESS // 6):
                    yield f"{route}?{name}", method, url, {"params": {name: text}}


def path_requests(_):
    for route in all_routes():
        for method in sorted((route.methods or set()) - {"HEAD"}) if "{" in route.path else ():
            for text in texts(route.path, LONGEST_IN_ADDRESS // 12):
                yield f"{method} {route.path}", method, re.sub(r"\{.*?\}", quote(text), route.path), {}


def ntfy_requests(_):
    for name in NTFY_OPTIONS:
        for text in texts(name, limits.REQUEST_BYTES // 3):
            yield f"JSON {name}", "POST", "/", {"json": {"topic": "t", name: text}}
            header = text[: limits.TEMPLATE_CHARS].replace("\n", ",").strip().encode() + b"!"
            for more in ({}, {"tpl": "yes"}):
                headers = {name.replace("_", "-"): header, **more}
                yield f"header {name}", "POST", "/t", {"headers": headers, "content": "{}"}
    for text in texts("body", limits.REQUEST_BYTES):
        yield "body", "POST", "/t", {"content": text}


def other_requests(_):
    for name in ("Authorization", "Cookie", "Host", "Origin", "Accept", "Content-Type"):
        for text in texts(name, limits.CONTENT_CHARS):
            yield name, "GET", "/api/messages", {"headers": {name: text.replace("\n", ",").strip().encode()}}
    for key in ("timezone", "quiet_hours", "working_hours", "gate.snooze", "retention.messages"):
        for text in texts(key, limits.REQUEST_BYTES // 4):
            section, _, name = key.rpartition(".")
            yield key, "PATCH", "/api/settings", {"json": {section: {name: text}} if section else {name: text}}
    for page in ("inbox", "knows", "goals"):
        for text in texts(page, LONGEST_IN_ADDRESS // 24):
            yield page, "GET", f"/cockpit/{page}", {"params": dict.fromkeys(("q", "sender", "status", "cursor"), text)}


@pytest.mark.parametrize(
    ("requests", "least_fields"),
    [(api_requests, 60), (path_requests, 30), (ntfy_requests, 20), (other_requests, 14)],
)
async def test_no_long_text_keeps_the_server_busy_or_breaks_it(live, requests, least_fields):
    await live.send(id="1")
    await live.api.post("/api/goals", json={"title": "A goal"})
    await live.api.post("/api/memories", json={"text": "A note"})
    fields, faults = set(), []
    for field, method, url, options in requests(await live.get("/openapi.json")):
        began = time.process_time()
        answer = await live.api.request(method, url, **options)
        took = time.process_time() - began
        if took > CPU_SECONDS or answer.status_code == 500 or "did not finish" in answer.text:
            faults.append((field, answer.status_code, round(took, 2), repr(options)[:80]))
        fields.add(field)

    assert faults == []
    assert len(fields) >= least_fields
