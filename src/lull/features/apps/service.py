"""Turns other apps' notifications into messages, and keeps the two in step."""

import asyncio
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Literal, NamedTuple

from lull import limits
from lull.core.draft import APP_SENDER, is_from_app
from lull.core.requests import Withdraw
from lull.core.step import Step
from lull.core.vocabulary import LOCAL_DEVICE, Status
from lull.errors import LullError
from lull.features.apps import store
from lull.features.apps.ends import DesktopEnd, GateEnd
from lull.features.apps.notification import TEST_APP, AppKey, Notification
from lull.features.apps.rules import FrontWindow, as_sender, is_in_front, is_named, why_it_passes
from lull.features.apps.store import SeenApp, TakenMessage
from lull.features.desktop.service import DesktopService
from lull.runtime.checks import Check, Checkup, not_set_up
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenApp, Plan, app_quotes, counted
from lull.runtime.health import Condition, Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.popup import Popup
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import HOUR
from lull.settings.patch import apply_patch
from lull.store.messages import Message
from lull.text import sentence

ONLY_ON_LINUX = "Lull can hold other apps' notifications only on Linux. The manual has a recipe for a Focus on macOS."
TURNED_OFF = "`lull apps on` has chat, mail and web pages wait for a break too."
OWN_SOUNDS = "An app that plays its own sound, such as Slack or Signal, must be muted in its own settings."
WORKING = "Other apps' notifications wait for a break."
_OWN_POPUPS = 3

Treatment = Literal["let_through", "hold", "digest_only"]


class ListedApp(NamedTuple):
    seen: SeenApp
    treatment: Treatment


class AppService(Service):
    """Takes notifications from this machine's desktop and from those of sensors."""

    part = Part.APPS
    checks_this_machine = True

    def __init__(self, hub: Hub, delivery: DeliveryService, inbox: Inbox, desktop: DesktopService) -> None:
        self._hub, self._inbox, self._desktop = hub, inbox, desktop
        self._desktops: dict[DesktopEnd, str] = {}
        """Each one's device."""
        self._open: dict[str, TakenMessage] = {}
        """By `ref`, the latest message of each notification that its app has not closed."""
        self._front = FrontWindow()
        self._own_popups: deque[Popup] = deque(maxlen=_OWN_POPUPS)
        delivery.on_popup.append(self._own_popups.append)
        hub.on_step.append(self._follow)
        inbox.openers.append(self._open_in_app)

    async def can_deliver(self) -> bool:
        return not self._hub.health.of(Part.STORAGE)

    @contextmanager
    def attached(self, desktop: DesktopEnd, device: str) -> Iterator[GateEnd]:
        if not self._desktops:
            self._hub.commit()
            taken = store.unsettled(self._hub.db, limits.OPEN_NOTIFICATIONS)
            self._open = {AppKey.parse(message.key).ref: message for message in taken}
        self._desktops[desktop] = device
        try:
            yield _GateForDevice(self, device)
        finally:
            del self._desktops[desktop]

    async def offer(self, notification: Notification, device: str = LOCAL_DEVICE) -> bool:
        hub, ref = self._hub, notification.ref
        seen = hub.engine.devices.get(device)
        is_fresh = seen is not None and hub.now() < seen.sensed_at + hub.settings.states.silent_after
        front = FrontWindow(seen.app or "", seen.title or "") if seen and is_fresh else None
        if self._desktop.paused or self._is_own(notification) or why_it_passes(notification, hub.settings, front):
            return False
        earlier = self._open.pop(ref, None)  # Or its replacement would be taken for its end.
        try:
            message = await self._inbox.submit(notification.to_draft())
        except LullError:  # The hub has given notice, and the desktop shows it.
            if earlier:
                self._open[ref] = earlier
            return False
        self._open[ref] = TakenMessage(message.id, message.sender, message.key or "")
        if len(self._open) > limits.OPEN_NOTIFICATIONS:
            del self._open[next(iter(self._open))]
        self._tell_desktops(ref, message.status)
        return True

    async def closed(self, ref: str) -> None:
        if message := self._open.pop(ref, None):
            self._withdraw([message], "Its app closed it.")

    def listed(self) -> list[ListedApp]:
        """The apps whose notifications are stored, and those that the user has a choice for."""
        settings = self._hub.settings
        let_through = set(map(as_sender, settings.apps.let_through))
        chosen = let_through | {sender for sender in settings.senders if sender.startswith(APP_SENDER)}
        apps = {sender: SeenApp(sender) for sender in chosen} | {a.sender: a for a in store.seen_apps(self._hub.db)}
        if (test := as_sender(TEST_APP)) not in chosen:  # It is no app, and to let it through would fail the test.
            apps.pop(test, None)

        def treatment(sender: str) -> Treatment:
            rule = settings.senders.get(sender)
            return "let_through" if sender in let_through else "digest_only" if rule and rule.digest_only else "hold"

        return [ListedApp(apps[sender], treatment(sender)) for sender in sorted(apps)]

    def choose(self, name: str, treatment: Treatment) -> None:
        settings, sender = self._hub.settings, as_sender(name)
        others = [each for each in settings.apps.let_through if as_sender(each) != sender]
        names = [*others, sender.removeprefix(APP_SENDER)] if treatment == "let_through" else others
        patch: dict[str, object] = {"apps": {"let_through": names or None}}
        if treatment == "digest_only":
            patch["senders"] = {sender: {"digest_only": True}}
        elif rule := settings.senders.get(sender):
            has_more = bool(rule.model_fields_set - {"digest_only"})
            patch["senders"] = {sender: {"digest_only": None} if has_more else None}
        self._hub.edit_settings(lambda document: apply_patch(document, patch))

    async def run(self) -> None:
        hub, link = self._hub, None
        try:
            while True:
                if store.prune(hub.db, hub.retention.now() - hub.settings.apps.keep):
                    hub.announce(Topic.MESSAGES)
                if why_off := self._why_off():
                    if link:
                        link.cancel()
                    link = None
                    hub.health.off(self.part, why_off)
                elif link is None or link.done():
                    link = hub.spawn(self.part, self._link_this_desktop())
                with suppress(TimeoutError):
                    async with asyncio.timeout(HOUR):
                        await hub.settings_changed()
        finally:
            if link:
                link.cancel()

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        if sys.platform != "linux":
            yield not_set_up(cls.part, ONLY_ON_LINUX)
        elif not checkup.settings.apps.enabled:
            yield not_set_up(cls.part, TURNED_OFF)
        elif not any(each.name == cls.part.label and each.level != "off" for each in checkup.from_server):
            yield _examine_this_desktop()

    def forget(self, what: Forgotten) -> Plan:
        """A period's messages go with all others."""
        if not isinstance(what, ForgottenApp):
            return ()
        taken = store.all_taken(self._hub.db)
        ids = [each.id for each in taken if is_named(each.sender, AppKey.parse(each.key), what.name)]
        return [Erasure(counted(len(ids), "notification"), partial(self._erase, ids), app_quotes(what))] if ids else ()

    def _erase(self, ids: list[str]) -> None:
        for id in ids:
            self._hub.tell(Withdraw(id, "You made Lull forget it."))
        self._hub.commit()
        store.delete(self._hub.db, ids)
        self._inbox.retract(ids)

    def _is_own(self, notification: Notification) -> bool:
        """A hidden cockpit shows pop-ups through its browser. Taking those would deliver them for ever."""
        said = (notification.title.split(), notification.text.split())
        own = next((each for each in self._own_popups if (each.title.split(), each.body.split()) == said), None)
        if own and notification.is_from_browser:
            self._own_popups.remove(own)
            return True
        return False

    def _why_off(self) -> str | None:
        if not self._hub.settings.apps.enabled:
            return TURNED_OFF if sys.platform == "linux" else ONLY_ON_LINUX
        if not self._desktop.is_watching:
            return "This Lull has no desktop. Run `lull apps on` where `lull sensor` runs."
        return None if sys.platform == "linux" else ONLY_ON_LINUX

    async def _link_this_desktop(self) -> None:
        from lull.features.apps.link import BusLink

        link = BusLink(self, self._notice)
        with self.attached(link, LOCAL_DEVICE):
            await link.run()

    def _notice(self, problem: str | None) -> None:
        if problem:
            self._hub.health.problem(self.part, sentence(problem))
        else:
            self._hub.health.ok(self.part, WORKING)

    def _follow(self, step: Step) -> None:
        if not self._open:
            self._front = FrontWindow(step.situation.app or "", step.situation.title or "")
            return
        for ticket, status, reason, _ in step.changes:
            if reason and ticket.key and is_from_app(ticket.sender, ticket.key):
                ref = AppKey.parse(ticket.key).ref
                if ref in self._open and self._open[ref].id == ticket.id:
                    self._tell_desktops(ref, status)
        before, self._front = self._front, FrontWindow(step.situation.app or "", step.situation.title or "")
        if self._front != before and self._front.app:
            self._withdraw_those_in_front(before)

    def _withdraw_those_in_front(self, before: FrontWindow) -> None:
        brought: dict[tuple[str, str], bool] = {}
        seen = []
        for ref, message in list(self._open.items()):
            key = AppKey.parse(message.key)
            if (app := (message.sender, key.target)) not in brought:
                brought[app] = is_in_front(app[0], key, self._front) and not is_in_front(app[0], key, before)
            if brought[app]:
                seen.append(message)
                self._tell_desktops(ref, Status.WITHDRAWN)
        if seen:
            self._withdraw(seen, "You brought its app to the front.")

    def _withdraw(self, messages: list[TakenMessage], reason: str) -> None:
        self._hub.spawn(Part.STORAGE, self._inbox.withdraw(*(message.id for message in messages), reason=reason))

    def _tell_desktops(self, ref: str, status: Status) -> None:
        if status == Status.DELIVERED:
            for desktop in self._desktops:
                desktop.settle(ref)
        elif status != Status.HELD:
            del self._open[ref]
            for desktop in self._desktops:
                desktop.close(ref)

    async def _open_in_app(self, message: Message) -> bool:
        if not (message.key and is_from_app(message.sender, message.key)):
            return False
        key, desk = AppKey.parse(message.key), self._hub.engine.situation.desk
        desktops = sorted(self._desktops, key=lambda desktop: self._desktops[desktop] != desk)
        self._open.pop(key.ref, None)
        for desktop in desktops:
            if await desktop.click(key.ref):
                return True
        return bool(desktops) and await desktops[0].launch(key, message.sender.removeprefix(APP_SENDER))


class _GateForDevice(NamedTuple):
    service: AppService
    device: str

    async def can_deliver(self) -> bool:
        return await self.service.can_deliver()

    async def offer(self, notification: Notification) -> bool:
        return await self.service.offer(notification, self.device)

    async def closed(self, ref: str) -> None:
        await self.service.closed(ref)


async def _examine_this_desktop() -> list[Condition]:
    from lull.features.apps.setup import examine

    try:
        problem = await examine()
    except LullError as error:
        problem = str(error)
    label = AppService.part.label
    return [Condition(label, "problem", sentence(problem)) if problem else Condition(label, "ok", WORKING)]
