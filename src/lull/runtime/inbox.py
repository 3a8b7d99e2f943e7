"""Every action on a message. Each call returns once it is on disk."""

import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from lull.core.days import iso
from lull.core.draft import DEFAULT_SENDER, LULL, LULLS_IDS, Draft
from lull.core.gate.lifecycle import MessageEvent, allows
from lull.core.requests import (
    DISMISSED,
    READ,
    WITHDRAWN,
    Dismiss,
    HoldAgain,
    MarkRead,
    ShowEverything,
    Snooze,
    Submit,
    Undismiss,
    Withdraw,
)
from lull.core.ticket import PromptKind, ReportKind
from lull.core.vocabulary import NEVER, Status
from lull.errors import BadInput, NotFound
from lull.runtime.delivery import DeliveryService
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.store import messages
from lull.store.credentials import has_token
from lull.store.messages import Message
from lull.store.unread import Selection, mark_seen, mark_unread, newest_ids, open_ids, read_all, unread_again

AGE_ERROR = 0.5
"""A remote outbox gives a message's age, which is off by the time that the request took."""
UNDO_STEPS = 20
UNDO_WITHIN = 600.0
POPUPS_CLOSED = 500
"""Of all that is marked as read at once, only so many of the newest can still be on screen."""


@dataclass(slots=True)
class _MarkedRead:
    """What it takes to undo one `mark_all_read`."""

    at: float
    numbers: Sequence[int]
    were_held: list[str]
    handled: set[str] = field(default_factory=set)
    """Messages that have been acted on since, which the undo leaves as they are."""


class Inbox:
    """Turns what senders and the user do to messages into requests to the engine."""

    def __init__(self, hub: Hub, delivery: DeliveryService) -> None:
        self._hub = hub
        self._delivery = delivery
        self._arriving: set[str] = set()
        self._undoable: deque[_MarkedRead] = deque(maxlen=UNDO_STEPS)
        self.on_answer: list[Callable[[Message], None]] = []
        self.openers: list[Callable[[Message], Awaitable[bool]]] = []
        """Each takes the user to where a message came from, or returns False if it cannot."""

    def get(self, id: str) -> Message:
        message = messages.find_message(self._hub.db, id)
        if message is None:
            raise NotFound(f"There is no message {id!r}. `lull inbox` lists them")
        return message

    def locate(self, sender: str, id: str) -> tuple[str, Message | None]:
        """The id under which a sender's message is stored, and the message if there is one.

        The owner, Lull and each token's sender have ids of their own, so that none can swallow another's message
        by using its id first. If another sender has the id, one derived from it is used.
        """
        while True:
            if id in self._arriving:
                self._hub.commit()
            holder = messages.find_message(self._hub.db, id)
            claimant = holder.sender if holder else (LULL if id.startswith(LULLS_IDS) else sender)
            if claimant == sender or (self._is_the_owners(claimant) and self._is_the_owners(sender)):
                return id, holder
            id = sha256(f"{sender}\0{id}".encode()).hexdigest()[:24]

    def reason(self, message: Message) -> str:
        """Why it is held at this moment, or why it ended."""
        return self._hub.engine.why_held(message.id) or message.history[-1].reason

    def view(self, message: Message, for_owner: bool = False) -> dict[str, Any]:
        """The message as the API gives it. The words of its rule are for the owner alone."""
        zone = self._hub.settings.zone
        view = {name: getattr(message, name) for name in _AS_STORED}
        view.update((name, (at := getattr(message, name)) and iso(at, zone)) for name in _INSTANTS)
        view["rule"] = message.rule if for_owner else None
        view["reason"] = self.reason(message)
        view["history"] = [{"at": iso(at, zone), "status": to, "reason": why} for at, to, why in message.history]
        return view

    async def submit(
        self,
        draft: Draft,
        *,
        scheduled: ReportKind | None = None,
        not_before: float | None = None,
        after_meeting: bool = False,
        at_break: bool = False,
        sent_at: float | None = None,
        delayed: bool = False,
        is_timer: bool = False,
        prompt: PromptKind | None = None,
    ) -> Message:
        """Hand a message to the gate. An `id` that is known already returns the first message."""
        hub, id = self._hub, secrets.token_hex(6)
        if draft.id:
            id, first = self.locate(draft.sender or DEFAULT_SENDER, draft.id)
            if first:
                return first
        request = Submit(id, draft, scheduled, not_before, after_meeting, at_break, sent_at, delayed, is_timer)
        request.prompt = prompt
        self._check_overtaken(request)
        self._arriving.add(id)
        try:
            await hub.apply(request)
        finally:
            self._arriving.discard(id)
        return self.get(id)

    async def withdraw(self, *ids: str, reason: str = WITHDRAWN) -> None:
        await self._hub.apply(*(Withdraw(id, reason) for id in ids))
        with self._hub.db.transaction():
            messages.close_questions(self._hub.db, ids)
            mark_seen(self._hub.db, ids)
        self._hub.announce(Topic.MESSAGES)
        self._note_handled(ids)
        for id in ids:
            self._delivery.withdraw(id)

    async def withdraw_key(self, sender: str, key: str) -> None:
        self._hub.commit()
        await self.withdraw(*messages.ids_with_key(self._hub.db, sender, key))

    async def mark_read(self, *ids: str, reason: str = READ) -> None:
        await self._hub.apply(*(MarkRead(id, reason) for id in ids))
        self._seen(ids, self._hub.now())

    async def mark_all_read(self, selection: Selection) -> int:
        """Returns how many were unread. One that waits for a chosen time still pops up then."""
        hub, now = self._hub, self._hub.now()
        hub.commit()
        held = hub.engine.held
        ended = [id for id in open_ids(hub.db, selection) if id not in held or not held[id].awaits_its_time(now)]
        were_held, newest = [id for id in ended if id in held], newest_ids(hub.db, selection, POPUPS_CLOSED)
        if numbers := read_all(hub.db, selection, now):
            self._undoable.append(_MarkedRead(now, numbers, were_held))
        await hub.apply(*map(MarkRead, ended))
        hub.note_interaction()
        hub.announce(Topic.MESSAGES)
        self.retract(newest)
        return len(numbers)

    async def undo_mark_all_read(self) -> int:
        """Take back the latest one. Returns how many messages are unread again."""
        hub = self._hub
        hub.commit()
        self._drop_old_undos()
        if not self._undoable:
            raise BadInput("There is nothing to undo. Marking as read can be undone for ten minutes")
        marked = self._undoable[-1]
        restored = unread_again(hub.db, marked.numbers, marked.at, but=marked.handled)
        self._undoable.pop()
        tickets = (messages.find_ticket(hub.db, id) for id in marked.were_held if id not in marked.handled)
        await hub.apply(*[HoldAgain(ticket) for ticket in tickets if ticket])
        await hub.apply(hub.match_rules(marked.were_held))  # The rules may have changed meanwhile.
        hub.announce(Topic.MESSAGES)
        return restored

    async def open(self, id: str) -> bool:
        """Take the user to where it came from, which counts as reading it. False if nothing here can."""
        message = self.get(id)
        for opener in self.openers:
            if await opener(message):
                await self.mark_read(id)
                return True
        return False

    async def dismiss(self, *ids: str) -> None:
        await self._hub.apply(*map(Dismiss, ids))
        self._seen(ids, self._hub.now())

    async def undismiss(self, id: str) -> None:
        hub = self._hub
        hub.commit()
        ticket = messages.find_ticket(hub.db, id)
        if ticket is None or self.get(id).history[-1].reason != DISMISSED:
            raise BadInput(f"The message {id} does not stand dismissed, so there is nothing to undo")
        await hub.apply(Undismiss(ticket), hub.match_rules([id]))
        if id in hub.engine.held:
            mark_unread(hub.db, id)
        hub.note_interaction()
        hub.announce(Topic.MESSAGES)

    async def snooze(
        self, ids: Sequence[str], duration: float | None = None, after_meeting: bool = False, *, is_timer: bool = True
    ) -> None:
        hub = self._hub
        hub.commit()
        until = None if after_meeting else hub.now() + (duration or hub.settings.gate.snooze)
        tickets = [ticket for id in ids if (ticket := messages.find_ticket(hub.db, id))]
        if ended := next((t for t in tickets if not allows(t.status, MessageEvent.SNOOZED)), None):
            raise BadInput(f"The message {ended.id} cannot be snoozed, as it is {ended.status}")
        # One that was delivered in time must not be held again only to end as expired.
        current = [t for t in tickets if not (t.own_expiry and (t.expires_at or NEVER) <= hub.now())]
        if tickets and not current:
            raise BadInput("That cannot be snoozed, as it is out of date")
        ids = [ticket.id for ticket in current]
        await hub.apply(*(Snooze(ticket, until, is_timer) for ticket in current))
        await hub.apply(hub.match_rules(ids))  # The rules may have changed since it was delivered.
        self._seen(ids, None)

    async def answer(self, id: str, choice: str) -> None:
        message = self.get(id)
        if not message.choices or (message.expires_at or NEVER) < self._hub.now():
            raise BadInput(f"The message {id} is not, or is no longer, a question")
        if choice not in message.choices:
            raise BadInput(f"choice: it must be one of {message.choices}")
        if message.status not in (Status.HELD, Status.DELIVERED):
            raise BadInput(f"The message {id} can no longer be answered, as it is {message.status}")
        if message.answer not in (None, choice):
            raise BadInput(f"The message {id} has been answered already, with {message.answer!r}")
        messages.set_answer(self._hub.db, id, choice)
        await self.mark_read(id)
        if message.answer is None:
            for listener in tuple(self.on_answer):
                listener(self.get(id))

    async def answer_test(self, id: str, seen: bool) -> None:
        """Whether the user saw this test message, which confirms the channel that took it or takes that back."""
        self._delivery.confirmations.answer(id, seen)
        if (test := self._hub.engine.held.get(id)) and test.tried:
            await (
                self.mark_read(id, reason="You saw it.") if seen else self.withdraw(id, reason="You did not see it.")
            )

    async def show_everything(self) -> int:
        """Pop up all that is held and not snoozed, whatever the state. Returns how many were sent."""
        self._hub.note_interaction()
        step = self._hub.tell(ShowEverything())
        await self._hub.committed()
        return max((len(delivery.tickets) for delivery in step.deliveries), default=0)

    def in_delivery(self, delivery_id: str) -> list[str]:
        self._hub.commit()
        ids = messages.ids_in_delivery(self._hub.db, delivery_id)
        if not ids:
            raise NotFound(f"No message stands delivered by {delivery_id!r}")
        return ids

    def _check_overtaken(self, request: Submit) -> None:
        """Mark a message from an outbox as replaced, if one that was sent later with its key has arrived first."""
        hub, draft = self._hub, request.draft
        if request.sent_at is None or draft.key is None:
            return
        hub.commit()
        newer = messages.latest_with_key(hub.db, draft.sender or DEFAULT_SENDER, draft.key, request.sent_at, hub.now())
        if newer is None:
            return
        was_kept_too = newer.history[0].at > newer.created_at + 0.01
        if was_kept_too and newer.created_at < request.sent_at + AGE_ERROR:
            request.sent_at = newer.created_at  # Too close to tell, and an outbox is emptied in order.
        else:
            request.replaced_by = newer.id

    def _is_the_owners(self, sender: str) -> bool:
        return sender != LULL and not has_token(self._hub.db, sender)

    def _seen(self, ids: Sequence[str], read_at: float | None) -> None:
        with self._hub.db.transaction():
            messages.set_read(self._hub.db, ids, read_at)
            if read_at is not None:
                mark_seen(self._hub.db, ids)
        self._note_handled(ids)
        self._hub.note_interaction()
        self._hub.announce(Topic.MESSAGES)
        self.retract(ids)

    def _note_handled(self, ids: Sequence[str]) -> None:
        self._drop_old_undos()
        for marked in self._undoable:
            marked.handled.update(ids)

    def _drop_old_undos(self) -> None:
        while self._undoable and self._undoable[0].at < self._hub.now() - UNDO_WITHIN:
            self._undoable.popleft()

    def retract(self, ids: Sequence[str]) -> None:
        """Take them off every screen."""
        for id in ids:
            self._delivery.retract(id)


_INSTANTS = ("created_at", "delivered_at", "expires_at", "read_at")
_AS_STORED = [name for name in Message.__dataclass_fields__ if name not in (*_INSTANTS, "seq", "rule", "history")]
