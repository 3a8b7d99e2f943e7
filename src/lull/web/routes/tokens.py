"""Tokens for one sender or device each."""

from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, StringConstraints

from lull.core.days import iso
from lull.core.draft import DEFAULT_SENDER, LULL, STRATEGIST, Name
from lull.errors import BadInput, NotFound
from lull.runtime.topics import Topic
from lull.store.credentials import TokenScope, issue_credential, list_tokens, revoke_credential, token_id
from lull.web.request import Body, guard_of, lull_of

router = APIRouter(prefix="/api/tokens", tags=["tokens"])


class TokenBody(Body):
    name: Annotated[Name, StringConstraints(pattern=r"^\S(.*\S)?$")] = Field(description="Its sender or device.")
    scope: TokenScope = "send"


class TokenView(BaseModel):
    id: str
    name: str
    scope: TokenScope
    created_at: str


class NewToken(TokenView):
    token: str = Field(description="Given this once: Lull keeps only its digest.")


@router.get("")
async def read_tokens(request: Request) -> dict[str, list[TokenView]]:
    hub = lull_of(request).hub
    zone, tokens = hub.settings.zone, list_tokens(hub.db)
    return {
        "tokens": [TokenView(id=t.id, name=t.name, scope=t.scope, created_at=iso(t.created_at, zone)) for t in tokens]
    }


@router.post("")
async def add_token(request: Request, body: TokenBody) -> NewToken:
    if body.scope != "device" and body.name in (LULL, STRATEGIST, DEFAULT_SENDER):
        raise BadInput(f"name: a token for {body.name!r} could read your own messages. Choose another name")
    hub = lull_of(request).hub
    token = issue_credential(hub.db, body.scope, body.name, now := hub.now())
    hub.announce(Topic.TOKENS)
    return NewToken(id=token_id(token), token=token, created_at=iso(now, hub.settings.zone), **body.model_dump())


@router.delete("/{id:path}")
async def revoke_token(request: Request, id: str) -> dict[str, int]:
    """Revokes the token with this id, or every token with this name, and closes their sockets."""
    hub = lull_of(request).hub
    tokens = list_tokens(hub.db)
    chosen = [token for token in tokens if token.id == id] or [token for token in tokens if token.name == id]
    if not chosen:
        raise NotFound(f"No token has the id or name {id!r}. `lull token list` lists them")
    with hub.db.transaction():
        for token in chosen:
            revoke_credential(hub.db, token.digest)
    guard_of(request).close_revoked_sockets()
    for device in {token.name for token in chosen if token.scope == "device"}:
        lull_of(request).clients.token_revoked(device)
    hub.announce(Topic.TOKENS)
    return {"revoked": len(chosen)}
