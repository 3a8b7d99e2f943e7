"""Runs every service's checks for `lull doctor`. None shows a pop-up, sends a message or changes anything."""

import asyncio
import os
from functools import partial

from lull.app import SERVICES
from lull.cli.service.systems import this_system
from lull.client.api import Client
from lull.client.claim import is_claimed
from lull.client.outbox import kept_files
from lull.errors import LullError
from lull.runtime.checks import Checkup, NotSetUp, attempt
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
    checks = [check for service in services for check in service.check(checkup)]
    checks.append(attempt(Part.LOGIN, partial(_check_login, home)))
    if is_elsewhere:
        told = [condition._replace(name=f"Server: {condition.name}") for condition in told]

    found = {each.name: each for conditions in await asyncio.gather(*checks) for each in conditions}
    for condition in told:
        if (tried := found.get(condition.name)) is None or (condition.level == "problem" != tried.level):
            found[condition.name] = condition
    return [server, *found.values()]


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
