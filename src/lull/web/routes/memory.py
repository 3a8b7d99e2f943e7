"""Memories and the soul."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request

from lull import limits
from lull.core.days import iso
from lull.core.draft import Text, Title
from lull.errors import BadInput
from lull.features.assistant.memory.store import Memory, list_memories
from lull.features.assistant.soul import name_in, read_soul, write_soul
from lull.forgetting import redacting_note
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api", tags=["memory"])

MemoryId = Annotated[int, Path(ge=1, lt=2**63)]


class Note(Body):
    text: Text
    about: Title = ""


class MemoryChange(Body):
    """What is left out stays as it is."""

    text: Text | None = None
    about: Title | None = None


class Soul(Body):
    text: Text
    replaces: Text | None = None


@router.get("/memories")
async def read_memories(
    request: Request,
    q: Annotated[str, Query(max_length=limits.TITLE_CHARS)] = "",
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_MESSAGES)] = 100,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> dict[str, Any]:
    """Newest first, from below the id `before`; or with `q`, the best matches first."""
    lull = lull_of(request)
    if q.strip():
        found = await lull.assistant.recall.search(q, limit, prefixes=True)
    else:
        found = list_memories(lull.hub.db, limit, before)
    return {"memories": [_view(lull.hub, memory) for memory in found]}


@router.post("/memories")
async def add_note(request: Request, body: Note) -> dict[str, Any]:
    """`about` is the title of a meeting, in whose preparation the note will then turn up."""
    lull = lull_of(request)
    lull.hub.note_interaction()
    return _view(lull.hub, lull.assistant.remember(body.text, body.about))


@router.patch("/memories/{id}")
async def edit_memory(request: Request, id: MemoryId, body: MemoryChange) -> dict[str, Any]:
    lull = lull_of(request)
    lull.hub.note_interaction()
    with redacting_note(lull, id):
        return _view(lull.hub, lull.assistant.edit_memory(id, body.text, body.about))


@router.delete("/memories/{id}")
async def delete_memory(request: Request, id: MemoryId) -> dict[str, Any]:
    lull = lull_of(request)
    with redacting_note(lull, id):
        return {"deleted": 1, "memory": _view(lull.hub, lull.assistant.delete_memory(id))}


@router.post("/memories/{id}/restore")
async def restore_memory(request: Request, id: MemoryId) -> dict[str, Any]:
    """Undoes a deletion of the last ten minutes."""
    lull = lull_of(request)
    return _view(lull.hub, lull.assistant.restore_memory(id))


@router.get("/soul")
async def get_soul(request: Request) -> dict[str, str | None]:
    text = read_soul(lull_of(request).hub.home)
    return {"text": text, "name": name_in(text)}


@router.put("/soul")
async def put_soul(request: Request, body: Soul) -> dict[str, str | None]:
    """With `replaces`, the text that was loaded for editing, an edit made elsewhere since is not overwritten."""
    hub = lull_of(request).hub
    if body.replaces is not None and body.replaces.split() != read_soul(hub.home).split():
        raise BadInput(
            "soul.md has been changed elsewhere. Copy your text, reload, discard your changes, and merge the two"
        )
    write_soul(hub.home, body.text)
    hub.note_interaction()
    hub.announce(Topic.SOUL)
    return await get_soul(request)


def _view(hub: Hub, memory: Memory) -> dict[str, Any]:
    at = iso(memory.at, hub.settings.zone)
    return {"id": memory.id, "at": at, "text": memory.text, "about": memory.about or None, "source": memory.source}
