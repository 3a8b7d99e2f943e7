"""The guided set-up."""

from typing import Literal

from fastapi import APIRouter, Request

from lull.core.draft import LULL, TEST_KEY, Draft
from lull.runtime.topics import Topic
from lull.store.values import read_value, write_value
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api", tags=["cockpit"])

TEST_MESSAGE_LASTS = 300
TEST_MESSAGE_DELAY = 1
"""Time for the tab that asked to stand back, so that the test goes where messages usually do."""


class SetupBody(Body):
    step: Literal["send_test", "seen", "missed", "finish"]


@router.post("/setup", status_code=204)
async def set_up(request: Request, body: SetupBody) -> None:
    """Sends the test message, takes the answer to "did you see it?", or puts the first-run list away."""
    lull = lull_of(request)
    setup = read_value(lull.hub.db, "setup") or {}
    if body.step == "send_test":
        text = "If you can read this, Lull can reach you."
        draft = Draft(title="A test", content=text, urgency=4, sender=LULL, key=TEST_KEY, expires_in=TEST_MESSAGE_LASTS)
        await lull.inbox.withdraw_key(LULL, TEST_KEY)
        message = await lull.inbox.submit(draft, not_before=lull.hub.now() + TEST_MESSAGE_DELAY)
        setup.update(test=message.id, answer=None)
    elif body.step == "finish":
        setup["finished"] = True
    else:
        setup["answer"] = body.step
        await lull.inbox.answer_test(setup.get("test", ""), seen=body.step == "seen")
    write_value(lull.hub.db, "setup", setup)
    lull.hub.announce(Topic.SETUP)
