"""Setting up what needs a check or a secret: calendars, repositories, and the key for screen text."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import StringConstraints

from lull import limits
from lull.errors import BadInput
from lull.features.calendars.source import Source, describe
from lull.features.git.reflog import Repository
from lull.settings.secrets import write_secret
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api", tags=["sources"])

Typed = Annotated[str, StringConstraints(max_length=limits.URL_CHARS, pattern=r"^[^\x00]*$")]


class NewCalendar(Body):
    type: Literal["ics", "caldav", "google"] = "ics"
    address: Typed = ""
    name: Typed = ""
    username: Typed = ""
    password: Typed = ""
    client: Typed = ""
    """For Google, the text of the OAuth client's JSON file."""
    replace: bool = False
    """Replace another calendar of the same name. Without this, a name in use is refused."""


class NewRepo(Body):
    path: Typed


class Key(Body):
    key: Typed = ""


@router.post("/calendars")
async def add_calendar(request: Request, body: NewCalendar) -> dict[str, str]:
    """Read the calendar, and keep it if that works. For Google, the user has yet to agree at `consent_url`."""
    calendars = lull_of(request).calendars
    if body.type == "google":
        typed = Source(body.name, body.address or "primary", "google")
        url = await calendars.add_google(typed, body.client, overwrite=body.replace)
        return {"result": "One step is left, at Google.", "consent_url": url}
    typed = Source(body.name, body.address, body.type, body.username, body.password)
    source, reading = await calendars.add(typed, overwrite=body.replace)
    return {"result": f"Added {source.name}. {describe(source, reading)}", "name": source.name}


@router.delete("/calendars/{name:path}", status_code=204)
async def remove_calendar(request: Request, name: str) -> None:
    """Its address or password and its last copy are forgotten too."""
    lull_of(request).calendars.remove(name)


@router.post("/repos")
async def add_repo(request: Request, body: NewRepo) -> dict[str, str]:
    hub, path = lull_of(request).hub, body.path.strip().strip("\"'")
    if not path:
        raise BadInput("path: give the folder of a git repository")
    repo = await asyncio.to_thread(Repository, hub.home.resolve(path))

    def add(document: Any) -> None:
        document.setdefault("git", {})["repos"] = list(dict.fromkeys([*hub.settings.git.repos, path]))

    hub.edit_settings(add)
    return {"result": f"Watching {repo.name}, on {repo.branch}."}


@router.put("/ocr/key", status_code=204)
async def keep_ocr_key(request: Request, body: Key) -> None:
    """For the vision model's server that is set now. An empty key forgets it."""
    from lull.features.desktop.ocr.providers import key_name

    hub = lull_of(request).hub
    write_secret(hub.home, key_name(hub.settings.ocr), body.key.strip() or None)
