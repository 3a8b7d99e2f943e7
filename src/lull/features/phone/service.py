"""The phone as a channel, and the heartbeat by which an outside monitor notices that Lull is down."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from lull.core.requests import ChannelKind
from lull.core.vocabulary import NEVER, Status
from lull.errors import BadInput, LullError
from lull.features.phone.worker import PhoneNote
from lull.runtime.checks import Check, Checkup, NotSetUp, attempt
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.popup import OnSeen, Popup
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY
from lull.settings.secrets import read_secret, write_secret
from lull.store.credentials import issue_credential, revoke_scope
from lull.store.messages import open_tickets
from lull.system.http import call_webhook
from lull.system.processes import run_module
from lull.text import count

TIMEOUT_SECONDS = 90.0
BUTTONS_WORK_FOR = DAY
MUST_BE_AWAKE = "Lull reaches your phone only while it runs and this computer is awake. A shut laptop sends nothing."


class PhoneService(Service):
    """The channel to the phone, through Apprise."""

    part = Part.PHONE

    def __init__(self, hub: Hub, delivery: DeliveryService, inbox: Inbox) -> None:
        self._hub = hub
        self._delivery = delivery
        self._inbox = inbox
        self._heartbeat_changed = asyncio.Event()

    @property
    def service(self) -> str | None:
        """The name of the phone's service, if one is set up."""
        home = self._hub.home
        return read_secret(home, "phone") and (read_secret(home, "phone_service") or "Apprise")

    @property
    def has_heartbeat(self) -> bool:
        return read_secret(self._hub.home, "heartbeat") is not None

    async def set_up(self, url: str | None) -> None:
        """Check an Apprise address, sending nothing, and keep it. None forgets the phone."""
        try:
            service = await _apprise(url, None) if url else None
        except LullError as error:
            raise BadInput(f"url: {str(error).removeprefix('Sending to the phone failed: ')}") from error
        write_secret(self._hub.home, "phone", url)
        write_secret(self._hub.home, "phone_service", service)
        revoke_scope(self._hub.db, "reply")
        self._attach()
        self._hub.announce(Topic.PHONE)

    def set_heartbeat(self, url: str | None) -> None:
        write_secret(self._hub.home, "heartbeat", url)
        self._heartbeat_changed.set()
        self._hub.announce(Topic.PHONE)

    async def test(self) -> None:
        await self._send(PhoneNote("Lull", "This is a test. Urgent messages come here when you are at no desk.", 3))

    async def acknowledge(self, until: float | None = None) -> int:
        """Stop the repeats of messages that arrived by `until`. Returns how many there were."""
        hub = self._hub
        hub.commit()
        shown = (ticket for ticket in open_tickets(hub.db) if ticket.status == Status.DELIVERED)
        ids = [t.id for t in shown if t.sender in hub.settings.break_through and t.created_at <= (until or NEVER)]
        await self._inbox.mark_read(*ids)
        return len(ids)

    async def show(self, popup: Popup) -> Sequence[str]:
        quoted = () if self._hub.settings.phone.without_text else popup.quoted
        questions = popup.questions_without_buttons() if self._can_answer else []
        if len(questions) < popup.total:  # Else the bundle would only ring once more to say the same.
            await self._send(self._note(popup))
        for question in questions:
            await self._send(self._note(question))
        return quoted

    def update(self, popup: Popup, on_seen: OnSeen) -> None:
        """Apprise cannot change a notification."""

    def retract(self, message_id: str) -> None:
        """Apprise cannot take a notification back."""

    async def run(self) -> None:
        self._attach()
        while True:
            self._heartbeat_changed.clear()
            await self._send_heartbeat()
            pause = self._hub.settings.phone.heartbeat_every if self.has_heartbeat else None
            with suppress(TimeoutError):
                await asyncio.wait_for(self._heartbeat_changed.wait(), pause)

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        def is_set_up() -> str:
            if not read_secret(checkup.home, "phone"):
                raise NotSetUp("To get urgent messages when you are away from the desk, run `lull phone set`")
            return "Set up. `lull phone test` sends a message to it."

        yield attempt(cls.part, is_set_up)

    def forget(self, what: Forgotten) -> Plan:
        """It stores only its addresses."""
        return ()

    @property
    def _can_answer(self) -> bool:
        """Whether a question gets buttons, which only ntfy has."""
        settings = self._hub.settings.phone
        return self.service == "ntfy" and bool(settings.lull_url) and not settings.without_text

    def _attach(self) -> None:
        if service := self.service:
            self._delivery.attach("phone", "phone", ChannelKind.PHONE, self)
            self._hub.health.ok(self.part, f"Urgent messages go through {service} when you are at no desk.")
        else:
            self._delivery.detach("phone")
            self._hub.health.off(
                self.part, "Not set up. To get urgent messages when you are away from the desk, run `lull phone set`."
            )

    async def _send(self, note: PhoneNote) -> None:
        url = read_secret(self._hub.home, "phone")
        if url is None:
            raise BadInput("No phone is set up. `lull phone set` sets one up")
        try:
            service = await _apprise(url, note)
        except LullError as error:
            self._hub.health.problem(self.part, f"{error}. The next message or test that gets through clears this.")
            raise
        self._hub.health.ok(self.part, f"Urgent messages go through {service} when you are at no desk.")

    async def _send_heartbeat(self) -> None:
        health = self._hub.health
        if not (url := read_secret(self._hub.home, "heartbeat")):
            return health.clear(Part.HEARTBEAT)
        try:
            await call_webhook(url)
        except LullError as error:
            return health.problem(Part.HEARTBEAT, f"{error}. Your monitor will take Lull to be down.")
        return health.ok(Part.HEARTBEAT, "Your monitor is hearing from Lull.")

    def _note(self, popup: Popup) -> PhoneNote:
        settings = self._hub.settings.phone
        cockpit = settings.lull_url or None
        if settings.without_text:
            is_briefing = popup.total == 1 and popup.items[0].scheduled
            body = "Your briefing is ready." if is_briefing else f"{count(popup.total, 'message')} for you in Lull."
            return PhoneNote("Lull", body, popup.urgency, cockpit, self._buttons(popup))
        own_link = popup.items[0].url if popup.total == 1 else None
        link = own_link if own_link and own_link.lower().startswith(("https://", "http://")) else cockpit
        return PhoneNote(popup.title, popup.body, popup.urgency, link, self._buttons(popup))

    def _buttons(self, popup: Popup) -> list[dict[str, Any]]:
        """Their token passes through the phone's service, so it can do nothing but press them."""
        hub, settings = self._hub, self._hub.settings.phone
        question = None if settings.without_text else popup.question
        replies: dict[str, dict[str, object]] = {}
        if question:
            replies = {choice: {"choice": choice} for choice in question.choices}
        elif any(self._inbox.get(item.id).sender in hub.settings.break_through for item in popup.items):
            replies = {"Acknowledge": {"until": hub.now()}}
        if not (replies and settings.lull_url):
            return []
        token = issue_credential(hub.db, "reply", question.id if question else "", hub.now(), BUTTONS_WORK_FOR)
        request = {
            "action": "http",
            "url": f"{settings.lull_url.rstrip('/')}/api/phone/reply",
            "headers": {"Authorization": f"Bearer {token}"},
            "clear": True,
        }
        return [{**request, "label": label, "body": json.dumps(body)} for label, body in replies.items()]


async def _apprise(url: str, note: PhoneNote | None) -> str:
    """Returns the service's name."""
    job = json.dumps({"url": url, "note": note and asdict(note)}).encode()
    printed = await run_module("lull.features.phone.worker", job, timeout=TIMEOUT_SECONDS, name="Sending to the phone")
    return printed.decode(errors="replace").strip()
