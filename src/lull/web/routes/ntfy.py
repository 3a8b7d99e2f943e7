"""ntfy's publishing protocol. The topic is the sender, the priority the urgency, and the sequence id the key."""

import re
import secrets

from fastapi import APIRouter, Request
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.responses import JSONResponse, Response

from lull import limits
from lull.errors import BadInput, NotFound
from lull.text import printable
from lull.web import access
from lull.web.guard import token_of
from lull.web.ntfy import options as ntfy
from lull.web.request import caller_of, lull_of


class _Topic(StringConvertor):
    regex = "(?!(?:api|system|static)/)[^/]+"  # A wrong method on those routes stays a 405.


async def publish(request: Request) -> Response:
    lull, body = lull_of(request), await request.body()
    options = ntfy.read_options(request.scope["headers"], request.query_params)
    if "topic" in request.path_params:
        options = ntfy.with_body(options | request.path_params, body)
    else:
        options |= ntfy.read_json(body)
    _check_names(request, options)
    now = lull.hub.now()
    due, is_timer = now, False
    if delay := options.get("delay"):
        from lull.times.reading import is_length

        due, is_timer = await ntfy.read_delay(delay, now, lull.hub.settings.zone), is_length(delay)
    draft = ntfy.to_draft(options)
    message = await lull.inbox.submit(
        draft, not_before=due if due > now else None, delayed=due > now, is_timer=is_timer
    )
    tags = options.get("tags", "")[: limits.TITLE_CHARS].split(",")
    answer = {
        "id": message.id,
        "time": int(max(due, now)),
        "event": "message",
        "topic": message.sender,
        "message": message.content,
        "title": message.title,
        "priority": draft.urgency,
        "tags": [printable(tag.strip()) for tag in tags if tag.strip()],
        "click": message.url,
        "sequence_id": message.key,
    }
    return JSONResponse({name: value for name, value in answer.items() if value})


async def withdraw(request: Request) -> Response:
    lull, names = lull_of(request), request.path_params
    _check_names(request, names)
    await lull.inbox.withdraw_key(names["topic"], names["sequence_id"])
    event = "message_delete" if request.method == "DELETE" else "message_clear"
    return JSONResponse({"id": secrets.token_hex(6), "time": int(lull.hub.now()), "event": event, **names})


async def account(request: Request) -> Response:
    """Home Assistant asks this to check a token. Lull keeps no such figures, and its client requires them."""
    counts = ("messages", "emails", "calls", "reservations", "attachment_total_size")
    stats = {f"{name}{suffix}": 0 for name in counts for suffix in ("", "_remaining")}
    return JSONResponse({"username": caller_of(request).name or "owner", "role": "user", "stats": stats})


async def account_token(request: Request) -> Response:
    """Home Assistant trades its password for a token. The password is one already, so it gets that one back."""
    return JSONResponse({"token": token_of(request.headers.get("authorization", ""), basic_too=True)})


async def refuse_reading(_: Request) -> Response:
    raise NotFound("There is no such page. Topics can be published to, but not subscribed to")


def _check_names(request: Request, options: ntfy.Options) -> None:
    topic = options.get("topic", "")
    for name, value in {"topic": topic, **request.path_params}.items():
        if not re.fullmatch(access.NTFY_NAME, value):
            raise BadInput(f"{name}: it is 1 to 64 letters, digits, dashes and underscores")
    if topic in access.ROUTE_NAMES:
        raise BadInput(f"topic: {topic!r} is the name of one of Lull's own routes. Choose another")
    access.sender_for(caller_of(request), topic)


register_url_convertor("topic", _Topic())
router = APIRouter()
for path, endpoint, methods in [
    ("/v1/account", account, ["GET"]),
    ("/v1/account/token", account_token, ["POST"]),
    ("/", publish, ["POST", "PUT"]),
    ("/{topic}", publish, ["POST", "PUT"]),
    ("/{topic:topic}/{sequence_id}", publish, ["POST", "PUT"]),
    *((f"/{{topic:topic}}/{verb}", publish, ["GET"]) for verb in ("publish", "send", "trigger")),
    ("/{topic:topic}/{sequence_id}", withdraw, ["DELETE"]),
    *((f"/{{topic:topic}}/{{sequence_id}}/{verb}", withdraw, ["PUT"]) for verb in ("clear", "read")),
    ("/{topic:topic}", refuse_reading, ["GET"]),
    ("/{topic:topic}/{format}", refuse_reading, ["GET"]),
]:
    router.add_route(path, endpoint, methods, include_in_schema=False)
