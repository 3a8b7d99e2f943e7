"""The checks of `lull doctor`. None shows a pop-up, sends a message or changes anything."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from lull.cli.service.launch import this_system
from lull.client import reports
from lull.client.api import Client
from lull.client.claim import is_claimed
from lull.client.outbox import kept_files
from lull.errors import LullError
from lull.features.activitywatch import service as activitywatch
from lull.features.activitywatch.server import ActivityWatchServer
from lull.features.agents import hook_files
from lull.features.agents.service import HOOKS
from lull.features.calendars.reading import near
from lull.features.calendars.service import NO_CALENDAR
from lull.features.calendars.setup import configured
from lull.features.calendars.source import Source, describe
from lull.features.calendars.worker import read_in_process
from lull.features.desktop.ocr import reader
from lull.features.desktop.ocr.providers import provider_of
from lull.features.desktop.popups import channel as popups
from lull.features.desktop.probes import platforms
from lull.features.desktop.session import POPUPS, SCREEN_TEXT
from lull.features.git.reflog import Repository
from lull.features.git.service import NO_REPO
from lull.features.phone.service import PHONE
from lull.runtime.health import Condition
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.settings.secrets import read_secret
from lull.system import http as fetch
from lull.system.threads import in_thread
from lull.text import count, sentence

_TIMEOUT_SECONDS = 20.0

Checking = Coroutine[Any, Any, list[Condition]]


class NotSetUp(LullError):
    """No fault. It says how to set the thing up."""


async def check_up(home: Home, settings: Settings) -> list[Condition]:
    """Everything is tried afresh, but what a running server holds open only that server can tell of."""
    server, told = await asyncio.to_thread(_ask_server, home)
    by_server = {condition.name: condition for condition in told}
    checks = [_tried("Home", partial(_home, home)), _tried("Start at login", partial(_service, home))]
    is_elsewhere = bool(os.environ.get("LULL_URL")) and not is_claimed(home)
    if is_elsewhere or not told:
        checks += [_desktop(settings), _popups(settings)]
    if is_elsewhere:
        told = [condition._replace(name=f"Server: {condition.name}") for condition in told]
    else:
        checks += [*_sources(home, settings), _tried("Model", partial(_model, settings))]
        checks.append(_tried(PHONE, partial(_phone, home)))
    if SCREEN_TEXT not in by_server or is_elsewhere:
        checks.append(_screen_text(home, settings))
    checks.append(_tried(HOOKS, partial(_hooks, home)))

    found = {each.name: each for conditions in await asyncio.gather(*checks) for each in conditions}
    for condition in told:
        if (tried := found.get(condition.name)) is None or (condition.level == "problem" != tried.level):
            found[condition.name] = condition
    return [server, *found.values()]


def _ask_server(home: Home) -> tuple[Condition, list[Condition]]:
    if not (os.environ.get("LULL_URL") or is_claimed(home)):
        waiting = len(list(kept_files(home)))
        kept = f" It has {count(waiting, 'message')} to take up then." if waiting else ""
        return Condition("Server", "off", f"Lull is not running. Start it with `lull serve`.{kept}"), []
    try:
        client = Client.find()
        told = [Condition(**fields) for fields in client.get("/api/observer/state")["sources"]]
    except LullError as error:
        return Condition("Server", "problem", f"{error}. Check LULL_URL and LULL_TOKEN, or start Lull again."), []
    return Condition("Server", "ok", f"Running at {client.url}."), told


async def _tried(name: str, check: Callable[[], str]) -> list[Condition]:
    """`check` blocks, and says how the thing works or raises why it does not."""
    try:
        return [Condition(name, "ok", await asyncio.wait_for(in_thread(check), _TIMEOUT_SECONDS))]
    except TimeoutError:
        return [Condition(name, "problem", "It does not answer. Check its disk or its server.")]
    except (LullError, OSError) as error:
        return [Condition(name, "off" if isinstance(error, NotSetUp) else "problem", sentence(str(error)))]


def _judged(name: str, problem: str | None, working: str = "Working.") -> Condition:
    return Condition(name, "problem", sentence(problem)) if problem else Condition(name, "ok", working)


def _home(home: Home) -> str:
    existing = next(folder for folder in (home.data_dir, *home.data_dir.parents) if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise LullError(f"{existing} is no folder that Lull can write in. Make it one, or set LULL_HOME")
    for file in (home.token, home.secrets):
        if os.name == "posix" and file.exists() and file.stat().st_mode & 0o077:
            raise LullError(f"Others can read {file}. Run `chmod 600 '{file}'`")
    if home.database.exists():
        try:
            with closing(sqlite3.connect(f"{home.database.absolute().as_uri()}?mode=ro", uri=True)) as db:
                db.execute("SELECT count(*) FROM sqlite_master")
        except sqlite3.DatabaseError as error:
            raise LullError(f"{home.database} cannot be read ({error}). `lull restore` puts a backup back") from error
    return f"Data is in {home.data_dir}."


def _service(home: Home) -> str:
    if not (entry := this_system().entry(home)).exists():
        raise NotSetUp("`lull service install` starts Lull at each login")
    if not is_claimed(home):
        fix = "Run `lull service install` again, as you must after moving or upgrading Python"
        raise LullError(f"It is set up in {entry}, but Lull is not running. {fix}")
    return f"Set up in {entry}."


async def _desktop(settings: Settings) -> list[Condition]:
    problems = await platforms.examine(settings.desktop)
    return [_judged("Desktop" if name == "desktop" else f"Desktop ({name})", said) for name, said in problems.items()]


async def _popups(settings: Settings) -> list[Condition]:
    if not settings.desktop.popups:
        return [Condition(POPUPS, "off", "Turned off. Set popups = true under [desktop] to have them.")]
    return [_judged(POPUPS, await popups.examine())]


async def _screen_text(home: Home, settings: Settings) -> list[Condition]:
    if not settings.ocr.enabled:
        return [Condition(SCREEN_TEXT, "off", "Set enabled = true under [ocr] to let the assistant read the screen.")]
    try:
        await reader.examine(settings.ocr, home)
    except LullError as error:
        return [_judged(SCREEN_TEXT, str(error))]
    return [Condition(SCREEN_TEXT, "ok", f"Read by {provider_of(settings.ocr)}.")]


def _sources(home: Home, settings: Settings) -> Iterator[Checking]:
    yield _calendars(home, settings)
    for path in settings.git.repos:
        yield _tried(f"Git {path}", partial(_repo, home, path))
    if not settings.git.repos:
        yield asyncio.sleep(0, [Condition("Git", "off", NO_REPO)])
    yield _tried(activitywatch.NAME, partial(_activitywatch, home, settings))


async def _calendars(home: Home, settings: Settings) -> list[Condition]:
    async def check(source: Source) -> Condition:
        try:
            reading = await read_in_process(source, near(time.time(), settings.zone, settings.me))
        except LullError as error:
            return Condition(source.label, "problem", source.said_of_it(str(error)))
        return Condition(source.label, "problem" if reading.past_limit else "ok", describe(source, reading))

    try:
        return await asyncio.gather(*map(check, configured(home, settings))) or [
            Condition("Calendars", "off", NO_CALENDAR)
        ]
    except LullError as error:
        return [_judged("Calendars", str(error))]


def _repo(home: Home, path: str) -> str:
    return f"On {Repository(home.resolve(path)).branch}."


def _activitywatch(home: Home, settings: Settings) -> str:
    if not settings.activitywatch.enabled:
        raise NotSetUp("If you run ActivityWatch, Lull can follow it: set enabled = true under [activitywatch]")
    ActivityWatchServer(settings.activitywatch, read_secret(home, activitywatch.SECRET)).look(time.time())
    return "It answers."


def _model(settings: Settings) -> str:
    """Only the list of models is asked for, which costs nothing."""
    llm = settings.llm
    if not llm.base_url:
        raise NotSetUp("Only chat and free-form advice need one. Set base_url and main_model under [llm]")
    response = fetch.request(f"{llm.base_url}/models", headers={}, timeout=10)
    if response.status not in (200, 401, 403):
        raise LullError(f"{response.summary}. Check base_url under [llm]: it usually ends in /v1")
    return f"Its server answers. `lull model test` makes a call to {llm.main}."


def _phone(home: Home) -> str:
    if not read_secret(home, "phone"):
        raise NotSetUp("`lull phone set` has urgent messages follow you from the desk")
    return "Set up. `lull phone test` sends a message to it."


def _hooks(home: Home) -> str:
    if problem := reports.read_problem(home):
        raise LullError(problem)
    present = [agent for agent in ("claude-code", "codex") if hook_files.is_present(agent)]
    missing = [agent for agent in present if hook_files.plan(agent, installing=True)]
    if missing or not present:
        names = " and ".join(reports.AGENT_NAMES[agent] for agent in missing) or "Claude Code and Codex"
        raise NotSetUp(f"`lull hook install` has {names} report to Lull")
    return f"In place for {' and '.join(reports.AGENT_NAMES[agent] for agent in present)}."
