"""The tray icon of the desktop that Lull runs on."""

import asyncio
from collections.abc import Iterator

from lull.core.requests import ChooseMode, DeclareBlock
from lull.core.step import Step
from lull.core.vocabulary import Mode
from lull.errors import LullError
from lull.features.desktop.session import open_page
from lull.features.status.service import StatusService
from lull.features.tray.tray import NOTHING_DELIVERED, Tray
from lull.features.tray.view import TOPICS, MenuAction, TrayView, view_of
from lull.runtime.checks import Check, Checkup, not_set_up
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Condition, Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.store.sessions import issue_link

_TURNED_OFF = "Turned off. Set tray = true under [desktop] to have it."


class TrayService(Service):
    part = Part.TRAY
    checks_this_machine = True

    def __init__(self, hub: Hub, inbox: Inbox, status: StatusService) -> None:
        self._hub, self._inbox, self._status = hub, inbox, status
        self._tray = Tray(self._read, self._choose, self._report)
        self._user = (hub.engine.situation.state, hub.engine.situation.in_block)
        hub.on_step.append(self._on_step)
        hub.on_announce.append(self._on_announce)

    async def run(self) -> None:
        from lull.features.tray.platforms import keep_showing

        while True:
            if not self._hub.settings.desktop.tray:
                self._hub.health.off(self.part, _TURNED_OFF)
                await self._until_setting_is(True)
            async with asyncio.TaskGroup() as tasks:
                showing = tasks.create_task(keep_showing(self._tray))
                await self._until_setting_is(False)
                showing.cancel()

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        """A running server may see another desktop session than this terminal does, so its own report is preferred."""
        from lull.features.tray.platforms import check_tray

        if all(condition.name != cls.part.label for condition in checkup.from_server):
            yield check_tray() if checkup.settings.desktop.tray else not_set_up(cls.part, _TURNED_OFF)

    def forget(self, what: Forgotten) -> Plan:
        """It stores nothing."""
        return ()

    async def _until_setting_is(self, wanted: bool) -> None:
        while self._hub.settings.desktop.tray != wanted:
            await self._hub.settings_changed()

    def _on_step(self, step: Step) -> None:
        before, self._user = self._user, (step.situation.state, step.situation.in_block)
        if step.has_records or self._user != before:
            self._tray.refresh()

    def _on_announce(self, topic: Topic) -> None:
        if topic in TOPICS:
            self._tray.refresh()

    async def _read(self) -> TrayView:
        return view_of(self._status.current_context())

    def _report(self, condition: Condition) -> None:
        self._hub.health.set(self.part, condition)

    def _choose(self, action: MenuAction) -> None:
        self._hub.health.clear(Part.TRAY_MENU)
        self._hub.spawn(Part.TRAY_MENU, self._act_on(action))

    async def _act_on(self, action: MenuAction) -> None:
        hub = self._hub
        hub.note_interaction()
        match action.kind:
            case "focus":
                await hub.apply(DeclareBlock(60 * int(action.value)))
            case "end_focus":
                await hub.apply(DeclareBlock(0))
            case "mode":
                await hub.apply(ChooseMode(Mode(action.value)))
            case "deliver":
                if not await self._inbox.show_everything():
                    await self._tray.note(NOTHING_DELIVERED)
            case "go":
                try:
                    await self._status.agents.go()
                except LullError as error:
                    await self._tray.note(str(error))
            case "cockpit":
                await open_page(hub.home.address.read_text() + issue_link(hub.db, hub.now()))
