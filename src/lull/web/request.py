"""Helpers for routes. They are plain functions, as FastAPI's dependencies take longer than a route does."""

from pydantic import BaseModel, ConfigDict
from starlette.requests import HTTPConnection

from lull import limits
from lull.app import Lull
from lull.core.vocabulary import LOCAL_DEVICE
from lull.errors import Forbidden, TooLarge
from lull.store.credentials import Credential
from lull.web.guard import LOOPBACK_NAMES, Guard


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def lull_of(connection: HTTPConnection) -> Lull:
    lull: Lull = connection.app.state.lull
    return lull


def caller_of(connection: HTTPConnection) -> Credential:
    caller: Credential = connection.scope["caller"]
    return caller


def guard_of(connection: HTTPConnection) -> Guard:
    guard: Guard = connection.scope["guard"]
    return guard


def is_local(connection: HTTPConnection) -> bool:
    """A proxy on this machine connects from loopback too, but under another name."""
    client = connection.client
    return client is not None and client.host in LOOPBACK_NAMES and connection.url.hostname in LOOPBACK_NAMES


def device_of(connection: HTTPConnection, named: str | None) -> str:
    """The device that a report is about. A device's token speaks for that device alone."""
    caller = caller_of(connection)
    if caller.scope == "device" and named not in (None, caller.name):
        raise Forbidden(f"This token is bound to the device {caller.name!r}")
    device = caller.name if caller.scope == "device" else named or LOCAL_DEVICE
    known = lull_of(connection).hub.engine.devices
    if device not in known and len(known) >= limits.DEVICES:
        raise TooLarge(f"device: there are {limits.DEVICES} already, which is the limit")
    return device
