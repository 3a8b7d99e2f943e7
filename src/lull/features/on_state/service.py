"""Tells the commands and webhooks under [[on_state]] of each change of state."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from lull.core.days import iso
from lull.core.step import Step
from lull.core.vocabulary import Mode, State
from lull.errors import LullError
from lull.features.on_state.command import run_command
from lull.features.on_state.do_not_disturb import DoNotDisturb
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import OneOf, Part
from lull.runtime.hub import Hub
from lull.runtime.service import Service
from lull.settings.outbound import OnStateSettings
from lull.system.http import call_webhook

FIRST_RETRY, LONGEST_RETRY = 5.0, 300.0
MOST_WAITING = 20
SENSOR_SLACK = 2.0
"""How much longer than its interval a sensor may take to report a change."""


class AvailabilityView(BaseModel):
    """The bare state, which is all that an agent, a command or a webhook learns of the user."""

    state: State
    mode: Mode
    good_time: bool
    at_break: bool = Field(description="The gate would let an ordinary message go now.")
    busy: bool = Field(description="In a meeting, a declared block or Focus mode.")
    reason: str
    next_good_time: str | None = Field(description="Null when no clock or calendar says when.")
    seconds_to_wait: int | None


def describe_availability(hub: Hub) -> AvailabilityView:
    engine = hub.engine
    good_time, at_break, busy, reason, opening = engine.availability()
    return AvailabilityView(
        state=engine.situation.state,
        mode=engine.mode,
        good_time=good_time,
        at_break=at_break,
        busy=busy,
        reason=reason,
        next_good_time=None if opening is None else iso(opening, hub.settings.zone),
        seconds_to_wait=None if opening is None else round(opening - engine.now),
    )


def hook_key(target: OnStateSettings, number: int) -> OneOf:
    """Its name in notices. Of a URL, which may be secret, only the host is shown."""
    return Part.STATE_HOOK.of(f"{number} ({urlsplit(target.url).hostname or 'command'})")


class StateHooks(Service):
    """Runs each command and webhook when the state, the mode or a focus block changes."""

    part = Part.STATE_HOOKS

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._hooks: list[_Hook] = []
        self._told: tuple[State, bool, float, Mode] | None = None
        self.do_not_disturb = DoNotDisturb(hub.db, hub.now)
        hub.on_step.append(self._follow)

    async def run(self) -> None:
        hub = self._hub
        while True:
            await self.do_not_disturb.is_known.wait()
            targets = hub.settings.on_state
            if not any(target.command for target in targets):
                self.do_not_disturb.hand_to_user()
            self._hooks = [_Hook(hub, target, number, self.do_not_disturb) for number, target in enumerate(targets, 1)]
            tasks = [hub.spawn(hook.key, hook.run()) for hook in self._hooks]
            self._told = None
            self._follow()
            while hub.settings.on_state == targets:
                await hub.settings_changed()
            for hook, task in zip(self._hooks, tasks, strict=True):
                task.cancel()
                hub.health.clear(hook.key)

    def forget(self, what: Forgotten) -> Plan:
        """It stores nothing about the user."""
        return ()

    def _follow(self, _: Step | None = None) -> None:
        if not self._hooks:
            return
        engine, before = self._hub.engine, self._told
        undisturbed = self.do_not_disturb.set_by_user
        in_block = engine.situation.in_block or undisturbed
        self._told = (engine.situation.state, in_block, engine.block_until, engine.mode)
        if self._told != before:
            news = describe_availability(self._hub).model_dump(mode="json") | {"previous_state": before and before[0]}
            news["busy"] = news["busy"] or undisturbed
            for hook in self._hooks:
                hook.tell(news)


class _Hook:
    """One command or webhook. It gets changes in order; after a failure, only the latest is retried."""

    def __init__(self, hub: Hub, target: OnStateSettings, number: int, do_not_disturb: DoNotDisturb) -> None:
        self._do_not_disturb = do_not_disturb
        self.key = hook_key(target, number)
        self._hub = hub
        self._target = target
        self._waiting: deque[dict[str, Any]] = deque(maxlen=MOST_WAITING)
        self._has_news = asyncio.Event()

    def tell(self, news: dict[str, Any]) -> None:
        wanted = self._target.states
        if not wanted or news["state"] in wanted or news["previous_state"] in (*wanted, None):
            self._waiting.append(news)
            self._has_news.set()

    async def run(self) -> None:
        pause = FIRST_RETRY
        while True:
            if not self._waiting:
                await self._has_news.wait()
            news = self._waiting.popleft()
            self._has_news.clear()
            try:
                await self._send(news)
            except LullError as error:
                self._hub.health.problem(self.key, f"{str(error).rstrip('.')}. Lull will try again.")
                if not self._waiting:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._has_news.wait(), pause)
                self._waiting = deque([self._waiting[-1] if self._waiting else news], MOST_WAITING)
                pause = min(LONGEST_RETRY, 2 * pause)
            else:
                self._hub.health.ok(self.key, f"Told the state: {news['state'].replace('_', ' ')}.")
                pause = FIRST_RETRY

    async def _send(self, news: dict[str, Any]) -> None:
        target = self._target
        if target.url:
            await call_webhook(target.url, news, target.headers)
        else:
            variables = {f"LULL_{name.upper()}": _as_variable(value) for name, value in news.items()}
            with self._do_not_disturb.telling_command(news["busy"], self._hub.settings.desktop.interval + SENSOR_SLACK):
                await run_command(target.command, json.dumps(news).encode(), variables, self._hub.home.config_dir)


def _as_variable(value: object) -> str:
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)
