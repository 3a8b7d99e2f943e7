"""Hands committed deliveries to their channels, and the channels' answers back to the core."""

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lull.core.gate.dispatch import PHONE_CONFIRMS_WITHIN
from lull.core.requests import ChannelKind, CloseChannel, Confirm, Fail, OpenChannel
from lull.core.step import Delivery, Step
from lull.errors import LullError
from lull.runtime.confirmations import ASK_FOR_TEST, Confirmations, PopupMethod, Route
from lull.runtime.digest import compose
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.popup import Channel, Popup
from lull.runtime.topics import Topic
from lull.store.messages import Message, find_message
from lull.store.unread import mark_seen
from lull.text import sentence

BUNDLES_REMEMBERED = 20
UPDATE_DELAY = 0.2
"""Debounce: a burst of withdrawals changes a pop-up once."""


@dataclass(slots=True)
class _SentBundle:
    delivery: Delivery
    open: set[str]
    """Its messages that the user may still need."""
    withdrawn: list[str] = field(default_factory=list)
    """Those that its channel has yet to hear of."""


class DeliveryService:
    """Holds the channels that are attached, and sends each delivery to the one that the engine chose."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self.channels: dict[str, Channel] = {}
        self.on_popup: list[Callable[[Popup], None]] = []
        """Called with every delivery as it is sent. These listeners confirm nothing."""
        self.where_you_were: Callable[[Delivery], str | None] = lambda _: None
        self.confirmations = Confirmations(hub.db)
        self.confirmations.on_change.append(self._follow_confirmations)
        self._routes: dict[str, tuple[Route, ChannelKind]] = {}
        """Of the channels that count only once confirmed."""
        self._phones: set[str] = set()
        self._holds = 0
        self._unopened: dict[str, OpenChannel] = {}
        self._bundles: deque[_SentBundle] = deque(maxlen=BUNDLES_REMEMBERED)
        hub.on_step.append(self._send_deliveries)

    @property
    def needs_test(self) -> bool:
        """Whether a channel that is attached waits for the user to confirm a test."""
        return any(map(self._is_unconfirmed, self._routes))

    def attach(
        self, name: str, device: str, kind: ChannelKind, channel: Channel, method: PopupMethod | None = None
    ) -> None:
        """Give `method` for a channel that cannot tell whether it shows anything."""
        self.channels[name] = channel
        self._routes.pop(name, None)
        if method:
            self._routes[name] = Route(device, method), kind
        if kind is ChannelKind.PHONE:
            self._phones.add(name)
        self._unopened[name] = OpenChannel(name, device, kind, self._is_unconfirmed(name))
        self._open_channels()

    @contextmanager
    def holding_back(self) -> Iterator[None]:
        """Deliver nothing during the block: channels that attach meanwhile are opened when it ends."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
        self._open_channels()

    def detach(self, name: str) -> None:
        self._unopened.pop(name, None)
        self._routes.pop(name, None)
        if self.channels.pop(name, None):
            self._hub.tell(CloseChannel(name))

    def retract(self, message_id: str) -> None:
        for bundle in self._bundles:
            bundle.open.discard(message_id)
        for channel in self.channels.values():
            channel.retract(message_id)

    def withdraw(self, message_id: str) -> None:
        """Retract it. A bundle that has it is first rewritten without it, or else it might close too early."""
        bundles = [bundle for bundle in self._bundles if message_id in bundle.open]
        if not bundles:
            self.retract(message_id)
        for bundle in bundles:
            bundle.open.remove(message_id)
            bundle.withdrawn.append(message_id)
            if len(bundle.withdrawn) == 1:
                self._hub.spawn(Part.DELIVERY, self._update(bundle))

    def _route_of(self, name: str) -> Route | None:
        return self._routes[name][0] if name in self._routes else None

    def _is_unconfirmed(self, name: str) -> bool:
        return self.confirmations.lacks(self._route_of(name))

    def _follow_confirmations(self) -> None:
        for name, (route, kind) in list(self._routes.items()):
            self.attach(name, route.device, kind, self.channels[name], route.method)

    def _open_channels(self) -> None:
        while self._unopened and not self._holds:
            self._hub.tell(self._unopened.pop(next(iter(self._unopened))))

    def _send_deliveries(self, step: Step) -> None:
        for delivery in step.deliveries:
            self._hub.spawn(Part.DELIVERY, self._send(delivery))

    async def _send(self, delivery: Delivery) -> None:
        hub, channel = self._hub, self.channels.get(delivery.channel)
        if channel is None:
            return  # The core took its messages back when the channel closed.
        if len(delivery.tickets) > 1:
            # A bundle that failed has these messages too.
            for earlier in self._bundles:
                earlier.open.difference_update(delivery.reasons)
            self._bundles.append(_SentBundle(delivery, {ticket.id for ticket in delivery.tickets}))
        try:
            popup = compose(delivery, hub.settings.gate.flood, self._load)
            for listener in self.on_popup:
                listener(popup)
            async with asyncio.timeout(max(PHONE_CONFIRMS_WITHIN, hub.settings.gate.confirm_within)):
                shown = await channel.show(self._with_context(popup, delivery))
        except TimeoutError:
            hub.tell(Fail(delivery.id, "The channel did not confirm it in time."))
        except LullError as error:
            hub.tell(Fail(delivery.id, sentence(str(error))))
        else:
            for test in (ticket for ticket in delivery.tickets if ticket.is_test):
                self.confirmations.note_test(test.id, self._route_of(delivery.channel))
            if hub.tell(Confirm(delivery.id)).confirmed and not delivery.hide_text:
                self._mark_seen(popup.quoted if shown is None else shown)

    async def _update(self, bundle: _SentBundle) -> None:
        await asyncio.sleep(UPDATE_DELAY)
        hub, delivery = self._hub, bundle.delivery
        withdrawn, bundle.withdrawn = bundle.withdrawn, []
        tickets = [ticket for ticket in delivery.tickets if ticket.id in bundle.open]
        try:
            if tickets and (channel := self.channels.get(delivery.channel)):
                hide_text = delivery.hide_text or hub.engine.situation.presenting
                rest = replace(delivery, tickets=tickets, hide_text=hide_text)
                on_seen = (lambda _: None) if hide_text or self._is_unconfirmed(delivery.channel) else self._mark_seen
                channel.update(self._with_context(compose(rest, hub.settings.gate.flood, self._load), rest), on_seen)
        finally:
            for id in withdrawn:
                self.retract(id)

    def _with_context(self, popup: Popup, delivery: Delivery) -> Popup:
        """Only for the screen in front of the user: not for the phone, a listener or an audience."""
        if self._is_unconfirmed(delivery.channel) and not delivery.tickets[0].is_test:
            return replace(popup, body=f"{popup.body}\n{ASK_FOR_TEST}")
        is_private = not delivery.hide_text and delivery.channel not in self._phones
        is_report = popup.total == 1 and popup.items[0].scheduled
        line = self.where_you_were(delivery) if is_private and not is_report else None
        return replace(popup, body=f"{line}\n{popup.body}", where_you_were=line) if line else popup

    def _mark_seen(self, ids: Collection[str]) -> None:
        mark_seen(self._hub.db, ids)
        self._hub.announce(Topic.MESSAGES)

    def _load(self, id: str) -> Message:
        message = find_message(self._hub.db, id)
        if message is None:
            raise LullError("A message in its bundle was removed while it was being sent")
        return message
