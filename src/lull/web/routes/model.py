"""Setting up a model, and seeing what it costs and what it was sent."""

from collections.abc import MutableMapping
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import Field

from lull import limits
from lull.app import Lull
from lull.core.days import iso
from lull.core.draft import Title, Url
from lull.errors import NotFound
from lull.settings.llm import PrivateKind
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api/model", tags=["model"])


class Setup(Body):
    """What is left out stays as it is."""

    base_url: Url | None = None
    main_model: Title | None = None
    cheap_model: Title | None = None
    embedding_model: Title | None = None
    daily_calls: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    share: list[PrivateKind] | None = None
    remote: bool | None = None
    proactivity_level: Annotated[int, Field(ge=1, le=5)] | None = None
    key: Url | None = Field(None, description="Kept for this server alone, and never shown. Empty forgets it.")


@router.get("")
async def read_model(
    request: Request,
    limit: Annotated[int, Query(ge=0, le=100)] = 0,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> dict[str, Any]:
    """The set-up, the usage, and the latest `limit` calls with the bodies that were sent."""
    return _view(lull_of(request), limit, before)


@router.put("")
async def set_up_model(request: Request, body: Setup) -> dict[str, Any]:
    lull = lull_of(request)

    def change(document: MutableMapping[str, Any]) -> None:
        for name, value in body.model_dump(exclude_none=True, exclude={"key"}).items():
            document.setdefault("strategist" if name == "proactivity_level" else "llm", {})[name] = value

    model = lull.assistant.model
    former_server = model.server
    lull.hub.edit_settings(change)
    if body.key is not None:
        lull.assistant.store_key(model.server if model.is_set_up else former_server, body.key.strip() or None)
    return _view(lull)


@router.post("/test")
async def test_model(request: Request) -> dict[str, str]:
    """Ends any back-off, and makes one small call as chat would. A `warning` says what the model cannot do."""
    assistant = lull_of(request).assistant
    result = {"reply": await assistant.test_model()}
    if not assistant.model.can_use_tools:
        result["warning"] = "The model answers but refuses tools, so chat cannot look things up or change a goal."
    return result


@router.delete("/key")
async def erase_key(request: Request, server: Annotated[str, Query(max_length=limits.URL_CHARS)]) -> dict[str, Any]:
    """Erases the key of one of `servers_with_keys`. A key stays when the model is turned off or its address changes."""
    lull = lull_of(request)
    if server not in lull.assistant.model.servers_with_keys():
        raise NotFound("No key is stored for that server")
    lull.assistant.store_key(server, None)
    return _view(lull)


@router.delete("/log")
async def clear_log(request: Request) -> dict[str, Any]:
    """Forgets the text of every request and reply. The counts stay."""
    lull = lull_of(request)
    lull.assistant.clear_log()
    return _view(lull)


def _view(lull: Lull, limit: int = 0, before: int | None = None) -> dict[str, Any]:
    settings, model = lull.hub.settings, lull.assistant.model
    return {
        **settings.llm.model_dump(include=set(Setup.model_fields)),
        "proactivity_level": settings.strategist.proactivity_level,
        "has_key": bool(model.key),
        "servers_with_keys": model.servers_with_keys(),
        "is_local": settings.llm.is_local,
        "trouble": model.trouble(),
        "today": [asdict(usage) for usage in model.log.usage(days=1)],
        "last_30_days": [asdict(usage) for usage in model.log.usage(days=30)],
        "calls": [{**asdict(call), "at": iso(call.at, settings.zone)} for call in model.log.latest(limit, before)],
    }
