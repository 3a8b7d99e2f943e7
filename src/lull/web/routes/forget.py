"""Forgetting a period, an app or window titles, and what a shorter retention would erase."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ValidationError

from lull.core.draft import Name
from lull.errors import BadInput
from lull.forgetting import Forgetting, forget, preview, preview_retention
from lull.settings.fields import explain
from lull.settings.schema import Settings
from lull.web.request import lull_of

router = APIRouter(tags=["data"])


class RetentionPatch(BaseModel):
    retention: dict[str, float | Name | None] = {}


@router.post("/api/forget/preview")
async def preview_forgetting(request: Request, body: Forgetting) -> dict[str, Any]:
    """Lists what would go and what would stay, and erases nothing. Post its `request` to /api/forget to go ahead."""
    return await preview(lull_of(request), body)


@router.post("/api/forget")
async def forget_for_good(request: Request, body: Forgetting) -> dict[str, Any]:
    """Answers once it is gone from the files."""
    return await forget(lull_of(request), body)


@router.post("/api/retention/preview")
async def preview_shorter_retention(request: Request, body: RetentionPatch) -> dict[str, Any]:
    """Lists what this patch of the settings would erase, and saves nothing."""
    lull = lull_of(request)
    patched = {**dict(lull.hub.settings.retention), **body.retention}
    try:
        wanted = Settings.model_validate({"retention": {k: v for k, v in patched.items() if v is not None}})
    except ValidationError as error:
        raise BadInput(explain(error)) from error
    return preview_retention(lull, wanted.retention)
