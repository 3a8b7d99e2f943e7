"""Forgetting a period or an app."""

from fastapi import APIRouter, Request

from lull.forgetting import Forgetting, forget
from lull.web.request import lull_of

router = APIRouter(tags=["data"])


@router.post("/api/forget")
async def forget_for_good(request: Request, body: Forgetting) -> dict[str, str]:
    """Answers once it is gone from the files."""
    return {"done": forget(lull_of(request), body)}
