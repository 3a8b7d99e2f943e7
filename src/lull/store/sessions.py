"""One-time sign-in links, and the browser sessions that they are traded for."""

from lull.settings.fields import DAY, MINUTE
from lull.store.credentials import find_credential, issue_credential, revoke_credential
from lull.store.database import Database

LINK_LIFETIME = 5 * MINUTE
SESSION_LIFETIME = 366 * DAY

_LINK, _BROWSER = "sign-in link", "browser"


def issue_link(db: Database, now: float, lifetime: float = LINK_LIFETIME) -> str:
    """Make a one-time sign-in link, and return its path."""
    db.execute("DELETE FROM credentials WHERE scope = 'session' AND expires_at <= ?", (now,))
    return f"/sign-in/{issue_credential(db, 'session', _LINK, now, lifetime)}"


def redeem_link(db: Database, code: str, now: float) -> str | None:
    """A new session's cookie, unless the link is unknown, used or too old."""
    link = find_credential(db, code, now)
    if link is None or (link.scope, link.name) != ("session", _LINK):
        return None
    with db.transaction():
        revoke_credential(db, link.digest)
        return issue_credential(db, "session", _BROWSER, now, SESSION_LIFETIME)


def count_sessions(db: Database, now: float) -> int:
    sql = "SELECT count(*) FROM credentials WHERE scope = 'session' AND name = ? AND expires_at > ?"
    return int(db.value(sql, (_BROWSER, now)))


def revoke_sessions(db: Database) -> None:
    db.execute("DELETE FROM credentials WHERE scope = 'session'")
