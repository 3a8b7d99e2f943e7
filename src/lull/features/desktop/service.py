"""This machine's desktop, and the privacy and pause that every desktop's reports pass through."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lull.core.clock_changes import SetBack
from lull.core.events import Observed, SensorFailed
from lull.core.gate.feedback import Rating
from lull.core.requests import ChannelKind
from lull.core.vocabulary import LOCAL_DEVICE
from lull.errors import LullError
from lull.features.agents.service import AgentService
from lull.features.desktop.desktop_entries import is_installed_work_app
from lull.features.desktop.ocr.allowance import PictureAllowance
from lull.features.desktop.popups.buttons import Press
from lull.features.desktop.popups.channel import DesktopChannel
from lull.features.desktop.privacy import Privacy
from lull.features.desktop.probes.platforms import TIMEOUT_SECONDS
from lull.features.desktop.probes.reporter import SensorReport
from lull.features.desktop.session import DesktopSession, open_page
from lull.features.on_state.do_not_disturb import DoNotDisturb
from lull.features.timing.service import TimingService
from lull.runtime.checks import Check, Checkup
from lull.runtime.confirmations import Route
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import HealthKey, Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.schema import Settings
from lull.store.sessions import issue_link
from lull.store.values import read_value, write_value
from lull.text import sentence

_BLIND = "Lull cannot see the desktop, so the clock and the calendar decide"
_CHANNEL = "desktop"
_PICTURES = "vision_pictures"


class DesktopService(Service):
    """Runs this machine's desktop session, and filters every desktop's reports for privacy."""

    part = Part.DESKTOP
    checks_this_machine = True

    def __init__(
        self,
        hub: Hub,
        delivery: DeliveryService,
        inbox: Inbox,
        timing: TimingService,
        agents: AgentService,
        do_not_disturb: DoNotDisturb,
    ) -> None:
        self._hub, self._delivery, self._inbox, self._timing = hub, delivery, inbox, timing
        self._agents = agents
        self._do_not_disturb = do_not_disturb
        self._privacy = Privacy()
        self._paused_until: float = read_value(hub.db, "paused_until") or 0.0
        self._pause_began: float = read_value(hub.db, "pause_began") or 0.0
        self._set_back: SetBack | None = None
        hub.on_step.append(lambda _: self._follow_clock())
        self._session: DesktopSession | None = None
        self._notices: dict[HealthKey, str | None] = {}
        delivery.confirmations.on_change.append(self._follow_confirmations)
        hub.on_settings.append(lambda _: self._filter_again())

    @property
    def settings(self) -> Settings:
        return self._hub.settings

    @property
    def paused(self) -> bool:
        return self._hub.now() < self._paused_until

    @property
    def paused_until(self) -> float | None:
        return self._paused_until if self.paused else None

    @property
    def is_watching(self) -> bool:
        """False under `--no-desktop`."""
        return self._session is not None

    @property
    def sees_windows(self) -> bool:
        return self.sees_input and self._session is not None and self._session.sensor.reading.app is not None

    @property
    def sees_input(self) -> bool:
        return self._session is not None and self._session.sensor.reading.last_input is not None

    def pause(self, duration: float) -> None:
        """Keep only idle time and lock from all reports, for that many seconds. Zero ends a pause."""
        until = self._hub.now() + duration if duration else 0.0
        self._store_pause(self._hub.now(), until)
        self._filter_again()
        self._hub.announce(Topic.SETTINGS)

    def observe(self, report: Observed, screen_text: str | None = None) -> None:
        """Pass any device's report to the engine, with what is private left out."""
        if report.device == LOCAL_DEVICE and report.do_not_disturb is not None:
            is_users = self._do_not_disturb.observe(report.do_not_disturb, from_own_sensor=self.sees_input)
            report = replace(report, do_not_disturb=is_users)
        report = self._privacy.filter(self.settings.privacy, report, screen_text, paused=self.paused)
        self._hub.tell(replace(report, is_work_app=report.is_work_app or is_installed_work_app(report.app or "")))

    def screen_text(self, device: str) -> str | None:
        return self._privacy.screen_text(device)

    async def run(self) -> None:
        while True:
            self._session = DesktopSession(self, self._hub.home, self._pictures())
            tasks = [asyncio.create_task(job) for job in (self._watch(self._session), self._session_settings_changed())]
            try:
                # Until the first look Lull is blind, and would hand all that it holds to any channel.
                with self._delivery.holding_back(), self._do_not_disturb.awaiting_sensor(), suppress(TimeoutError):
                    await asyncio.wait_for(self._session.has_looked.wait(), TIMEOUT_SECONDS)
                await next(asyncio.as_completed(tasks))
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            self._privacy.forget_text(LOCAL_DEVICE)
            while self._notices:
                self._hub.health.clear(self._notices.popitem()[0])

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        from lull.features.desktop.checks import desktop_checks

        return desktop_checks(checkup)

    def forget(self, what: Forgotten) -> Plan:
        """What it sees is stored in the timeline, and screen text is never stored."""
        return ()

    def _pictures(self) -> PictureAllowance:
        db = self._hub.db
        since, spent = read_value(db, _PICTURES) or (0.0, 0)
        return PictureAllowance(since, spent, partial(write_value, db, _PICTURES))

    async def _watch(self, session: DesktopSession) -> None:
        try:
            await session.run()
        except LullError as error:
            self._do_not_disturb.lose_sensor()
            self._hub.health.problem(self.part, f"{_BLIND}: {error}")
            session.has_looked.set()
            await asyncio.Event().wait()

    async def _session_settings_changed(self) -> None:
        def relevant() -> object:
            return self.settings.desktop, self.settings.ocr, self.settings.states

        before = relevant()
        while relevant() == before:
            await self._hub.settings_changed()

    def _store_pause(self, began: float, until: float) -> None:
        with self._hub.db.transaction():
            write_value(self._hub.db, "pause_began", began)
            write_value(self._hub.db, "paused_until", until)
        self._pause_began, self._paused_until = began, until

    def _follow_clock(self) -> None:
        """A pause that began while the clock was ahead keeps its length."""
        set_back = self._hub.engine.latest_set_back
        if set_back is not self._set_back:
            if set_back and self._paused_until and set_back.affects(self._pause_began):
                self._store_pause(self._pause_began - set_back.by, self._paused_until - set_back.by)
            self._set_back = set_back

    def _filter_again(self) -> None:
        """Applies a new privacy rule or a pause to the windows that are in front now."""
        hub = self._hub
        for device in list(hub.engine.devices.values()):
            # Skip silent sensors: a report would make them look alive.
            if hub.now() < device.sensed_at + self.settings.states.silent_after:
                self.observe(Observed(device.name))
        if self._session:
            self._session.sensor.report_again()

    def report(self, report: SensorReport, screen_text: str | None) -> None:
        if self._paused_until and not self.paused:
            self.pause(0)  # The pause has run out. This makes the sensor report everything again.
        if isinstance(report, Observed):
            if self.settings.activitywatch.enabled and not self.sees_windows:
                report = replace(report, app=None, title=None)  # ActivityWatch reports those.
            self.observe(report, screen_text)
            self._hub.health.ok(self.part, "Paused." if self.paused else "Lull sees this desktop.")
        elif isinstance(report, SensorFailed):
            self._do_not_disturb.lose_sensor()
            self._hub.tell(report)
            self._hub.health.problem(self.part, f"{_BLIND}.")
        elif not self.paused:
            self._hub.tell(report)

    def offer(self, channel: DesktopChannel | None) -> None:
        if channel:
            self._delivery.attach(_CHANNEL, LOCAL_DEVICE, ChannelKind.DESKTOP, channel, channel.method)
        else:
            self._delivery.detach(_CHANNEL)

    def notice(self, key: HealthKey, problem: str | None) -> None:
        self._notices[key] = problem
        if key is Part.POPUPS and not problem:
            problem = self._missing_confirmation()
        if problem:
            self._hub.health.problem(key, sentence(problem))
        else:
            self._hub.health.ok(key)

    def _missing_confirmation(self) -> str | None:
        method = self._session.channel.method if self._session else None
        route = method and Route(LOCAL_DEVICE, method)
        return route.problem if route and self._delivery.confirmations.lacks(route) else None

    def _follow_confirmations(self) -> None:
        if Part.POPUPS in self._notices:
            self.notice(Part.POPUPS, self._notices[Part.POPUPS])

    def press(self, press: Press) -> None:
        self._hub.health.clear(Part.POPUP_BUTTONS)
        self._hub.spawn(Part.POPUP_BUTTONS, self._act_on(press))

    def can_go_to(self, message_id: str) -> bool:
        return self._agents.has_terminal(message_id)

    async def _say_if_refused(self, action: Awaitable[object], title: str) -> None:
        """The pop-up has closed at the press, so another says why nothing happened."""
        try:
            await action
        except LullError as error:
            if self._session is None:
                raise
            await self._session.channel.remark(title, sentence(str(error)))

    async def _act_on(self, press: Press) -> None:
        inbox, ids = self._inbox, press.message_ids
        match press.kind:
            case "answer":
                await self._say_if_refused(inbox.answer(ids[0], press.value), "Lull did not take your answer")
            case "go":
                await self._say_if_refused(self._agents.go(ids[0]), "Lull cannot go there")
            case "snooze":
                await inbox.snooze(inbox.in_delivery(press.delivery_id))
            case "rate":
                self._timing.rate_all(ids, Rating(press.value))
            case "open" if press.value:
                await inbox.mark_read(*ids)
                await open_page(press.value)
            case "open_app" if await inbox.open(ids[0]):
                pass
            case "open" | "open_app":
                hub = self._hub
                await open_page(hub.home.address.read_text() + issue_link(hub.db, hub.now()))
