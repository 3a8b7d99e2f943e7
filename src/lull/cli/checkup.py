"""Runs every service's checks for `lull doctor`. None shows a pop-up, sends a message or changes anything."""

import asyncio
import os
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path

from lull.app import SERVICES
from lull.client.api import Client
from lull.client.claim import is_claimed
from lull.client.outbox import kept_files
from lull.errors import LullError
from lull.features.setup.login.systems import this_system
from lull.runtime.checks import Check, Checkup, NotSetUp, attempt, judged
from lull.runtime.health import Condition, Part
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.text import count


async def check_up(home: Home, settings: Settings) -> list[Condition]:
    """Try everything afresh, and add what only the running server knows."""
    server, told = await asyncio.to_thread(_ask_server, home)
    is_elsewhere = bool(os.environ.get("LULL_URL")) and not is_claimed(home)
    checkup = Checkup(home, settings, () if is_elsewhere else told)
    services = [service for service in SERVICES if service.checks_this_machine or not is_elsewhere]
    checks = [_run_checks(service.part, partial(service.check, checkup)) for service in services]
    checks.append(_run_checks(Part.LOGIN, lambda: [attempt(Part.LOGIN, partial(_check_login, home))]))
    if is_elsewhere:
        told = [condition._replace(name=f"Server: {condition.name}") for condition in told]

    found: dict[str, Condition] = {}
    for condition in chain(*await asyncio.gather(*checks), told):
        if (tried := found.get(condition.name)) is None or (condition.level == "problem" != tried.level):
            found[condition.name] = condition
    return [server, *found.values()]


async def _run_checks(part: Part, checks: Callable[[], Iterable[Check]]) -> list[Condition]:
    """A check that raises becomes a problem of this part, and the others still count."""
    running, failures = [], []
    try:
        for check in checks():
            running.append(asyncio.create_task(check))
    except Exception as error:  # noqa: BLE001
        failures.append(_failed(part, error))
    outcomes = await asyncio.gather(*running, return_exceptions=True)
    found = ([_failed(part, outcome)] if isinstance(outcome, BaseException) else outcome for outcome in outcomes)
    return list(chain(*found, failures))


def _failed(part: Part, error: BaseException) -> Condition:
    if isinstance(error, LullError):
        return judged(part, str(error))
    # Not the error's text, which may quote a secret address.
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return judged(part, f"Its check failed with {cause}, a bug in Lull. Please report this line")


def _ask_server(home: Home) -> tuple[Condition, list[Condition]]:
    if not (os.environ.get("LULL_URL") or is_claimed(home)):
        waiting = len(list(kept_files(home)))
        kept = f" It has {count(waiting, 'message')} to take up then." if waiting else ""
        return Condition(Part.SERVER.label, "off", f"Lull is not running. Start it with `lull serve`.{kept}"), []
    try:
        client = Client.find()
        told = [Condition(**fields) for fields in client.get("/api/observer/state")["sources"]]
    except LullError as error:
        return Condition(
            Part.SERVER.label, "problem", f"{error}. Check LULL_URL and LULL_TOKEN, or start Lull again."
        ), []
    return Condition(Part.SERVER.label, "ok", f"Running at {client.url}."), told


def _check_login(home: Home) -> str:
    if not (entry := this_system().entry(home)).exists():
        raise NotSetUp("`lull service install` starts Lull at each login")
    if not is_claimed(home):
        fix = "Run `lull service install` again, as you must after moving or upgrading Python"
        raise LullError(f"It is set up in {entry}, but Lull is not running. {fix}")
    return f"Set up in {entry}."
