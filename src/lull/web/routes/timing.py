"""Feedback on messages, what timing has learned, and ActivityWatch."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import Field

from lull import limits
from lull.core.activity import Track
from lull.core.draft import Name, Title
from lull.core.gate.feedback import Rating, Subject
from lull.core.vocabulary import Span
from lull.features.timing.store import Learning
from lull.runtime.topics import Topic
from lull.store.imported import fill_in
from lull.web.request import Body, lull_of
from lull.web.routes.messages import visible_delivery, visible_message

router = APIRouter(prefix="/api", tags=["timing"])

_Instant = Annotated[float, Field(ge=0, le=1e11)]


class FeedbackBody(Body):
    verdict: Rating


class KeyBody(Body):
    key: str = Field("", pattern=r"^ *[!-~]{0,512} *$", description="Empty to remove it.")


class ImportBody(Body):
    track: Track = Track.APP
    spans: list[tuple[_Instant, _Instant, Title]] = Field([], description="Start and end in Unix seconds, and name.")
    learning: Learning | None = None


@router.post("/messages/{id}/feedback")
async def rate_message(request: Request, id: str, body: FeedbackBody) -> dict[str, str]:
    """`not_now` teaches timing, and `not_useful` quiets the sender or topic. The answer says what changed."""
    effect = lull_of(request).timing.rate(visible_message(request, id).id, body.verdict)
    return {"verdict": body.verdict, "effect": effect}


@router.delete("/messages/{id}/feedback")
async def withdraw_rating(request: Request, id: str) -> dict[str, str]:
    """Undoes what the rating taught. Another rating of the same message does that too."""
    return {"effect": lull_of(request).timing.rate(visible_message(request, id).id, None)}


@router.post("/deliveries/{id}/feedback")
async def rate_delivery(request: Request, id: str, body: FeedbackBody) -> dict[str, str]:
    """The same for each message of a pop-up."""
    effect = lull_of(request).timing.rate_all(visible_delivery(request, id), body.verdict)
    return {"verdict": body.verdict, "effect": effect}


@router.delete("/deliveries/{id}/feedback")
async def withdraw_delivery_ratings(request: Request, id: str) -> dict[str, str]:
    return {"effect": lull_of(request).timing.rate_all(visible_delivery(request, id), None)}


@router.get("/timing")
async def read_timing(request: Request) -> dict[str, Any]:
    """The dial, what has been learned and quieted, the latest ratings, and the last seven days' figures."""
    return lull_of(request).timing.knowledge()


@router.delete("/timing")
async def forget_timing(
    request: Request,
    sender: Annotated[Name | None, Query(description="Only lift the quiet on this sender.")] = None,
    key: Annotated[str | None, Query(max_length=limits.NAME_CHARS, description="Only on this topic of it.")] = None,
) -> dict[str, Any]:
    """Forgets all that timing has learned or, given a sender, only lifts its quiet."""
    timing = lull_of(request).timing
    if sender is None and key is None:
        timing.reset()
    else:
        timing.unquiet(Subject(sender or "", key))
    return timing.knowledge()


@router.put("/activitywatch/key", status_code=204)
async def set_activitywatch_key(request: Request, body: KeyBody) -> None:
    """Kept with the other secrets, and never in config.toml."""
    lull_of(request).activitywatch.set_key(body.key.strip() or None)


@router.post("/import")
async def take_history(request: Request, body: ImportBody) -> dict[str, float]:
    """One batch of `lull import`. Only time that the track has nothing for is filled, so a repeat adds nothing."""
    lull = lull_of(request)
    lull.hub.checkpoint()
    added = fill_in(lull.hub.db, body.track, [Span(*span) for span in body.spans], lull.hub.now())
    if body.learning:
        lull.timing.adopt(body.learning.as_learned())
    lull.hub.announce(Topic.ACTIVITY)
    return {"added": added}
