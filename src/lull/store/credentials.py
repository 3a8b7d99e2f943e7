"""Scoped tokens and the cockpit's sessions. Only their digests are kept."""

import secrets
from hashlib import sha256
from typing import Literal, NamedTuple, get_args

from lull.store.database import Database

TokenScope = Literal["send", "agent", "device"]
Scope = Literal["owner", "session", "reply"] | TokenScope
"""`reply` is for the buttons of one notification on the phone."""

ID_LENGTH = 8


class Credential(NamedTuple):
    scope: Scope
    name: str
    """The sender, device or question that it is bound to."""
    digest: str = ""


class Token(NamedTuple):
    """One that the user made, without its secret."""

    scope: TokenScope
    name: str
    digest: str
    created_at: float

    @property
    def id(self) -> str:
        return self.digest[:ID_LENGTH]


def new_token() -> str:
    """A random token, in the format that ntfy's clients expect."""
    return "tk_" + "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz0123456789") for _ in range(29))


def issue_credential(db: Database, scope: Scope, name: str, now: float, lifetime: float | None = None) -> str:
    secret = new_token()
    row = (_digest(secret), scope, name, now, None if lifetime is None else now + lifetime)
    with db.transaction():
        db.execute("DELETE FROM credentials WHERE expires_at <= ?", (now,))
        db.execute("INSERT INTO credentials VALUES (?, ?, ?, ?, ?)", row)
    return secret


def find_credential(db: Database, secret: str, now: float) -> Credential | None:
    sql = "SELECT scope, name, digest FROM credentials WHERE digest = ? AND (expires_at IS NULL OR expires_at > ?)"
    row = db.one(sql, (_digest(secret), now))
    return None if row is None else Credential(*row)


def list_tokens(db: Database) -> list[Token]:
    sql = "SELECT scope, name, digest, created_at FROM credentials WHERE scope IN (?, ?, ?) ORDER BY name, created_at"
    return [Token(*row) for row in db.query(sql, get_args(TokenScope))]


def has_token(db: Database, sender: str) -> bool:
    return db.one("SELECT 1 FROM credentials WHERE scope IN ('send', 'agent') AND name = ?", (sender,)) is not None


def is_revoked(db: Database, digest: str) -> bool:
    return db.one("SELECT 1 FROM credentials WHERE digest = ?", (digest,)) is None


def revoke_credential(db: Database, digest: str) -> None:
    db.execute("DELETE FROM credentials WHERE digest = ?", (digest,))


def revoke_scope(db: Database, scope: Scope) -> None:
    db.execute("DELETE FROM credentials WHERE scope = ?", (scope,))


def token_id(secret: str) -> str:
    return _digest(secret)[:ID_LENGTH]


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
