"""The clients on /ws, and what they are sent besides their own deliveries."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from lull.core.events import SensorFailed
from lull.core.requests import ChannelKind
from lull.core.step import Step
from lull.features.clients.channel import ClientChannel
from lull.features.status.service import StatusService
from lull.runtime.confirmations import PopupMethod, Route
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.popup import Popup
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.store.values import read_value, write_value
from lull.text import one_line, sentence, shorten

DEBOUNCE = 0.1
SENSORS_RETURN_WITHIN = 10.0
HELLO_WITHIN = 2.0
"""A socket that has been silent for this long is taken to be one that only watches."""
DROPS_BEFORE_NOTICE = 2
PROBLEM_CHARS = 500

_SENSORS = "remote_sensors"


@dataclass(eq=False)
class Connection:
    name: str
    sees_all: bool
    """True for the owner. A device's token gets its own pop-ups and nothing else."""
    channel: ClientChannel = field(default_factory=ClientChannel)
    device: str | None = None
    """None until it says hello."""
    early_copies: list[dict[str, Any]] | None = field(default_factory=list)
    """Copies that wait to see whether it says hello. None once HELLO_WITHIN has passed."""
    wants_changes: bool = False
    method: PopupMethod | None = None
    problem: str | None = None
    """These two are what a sensor has said of its pop-ups."""


class ClientService(Service):
    """Attaches each socket as a channel, and tells cockpits which topics have changed."""

    part = Part.SENSORS

    def __init__(self, hub: Hub, delivery: DeliveryService, status: StatusService) -> None:
        self._hub = hub
        self._delivery = delivery
        self._status = status
        self._connections: set[Connection] = set()
        self._serial = count(1)
        self._stale: set[Topic] = set()
        self._presence: dict[str, str] = {}
        self._situation = hub.engine.situation
        self._sensors = set[str](read_value(hub.db, _SENSORS) or ())
        """The devices whose pop-ups a `lull sensor` has shown."""
        self._drops: Counter[str] = Counter()
        """For each device, how many of its sockets in a row closed with a delivery unconfirmed."""
        self._revoked: str | None = None
        self._popup_problems: dict[str, str] = {}
        hub.on_step.append(self._follow)
        hub.on_announce.append(self._announce)
        delivery.on_popup.append(self._copy)
        delivery.confirmations.on_change.append(self._report_popups)

    def connect(self, sees_all: bool) -> Connection:
        if max(self._drops.values(), default=0) < DROPS_BEFORE_NOTICE:
            self._hub.health.clear(Part.CLIENTS)
        self._send_presence()
        connection = Connection(f"client-{next(self._serial)}", sees_all)
        self._connections.add(connection)
        if sees_all:
            connection.channel.send(self._presence)
            asyncio.get_running_loop().call_later(HELLO_WITHIN, self._send_early_copies, connection)
        return connection

    def hello(self, connection: Connection, device: str, kind: ChannelKind | None) -> None:
        """`kind` is None for a client that cannot show anything just now."""
        connection.device = device
        if kind is None:
            self._delivery.detach(connection.name)
        else:
            self._delivery.attach(connection.name, device, kind, connection.channel, connection.method)
        self._report_popups()
        if kind == ChannelKind.DESKTOP and device not in self._sensors:
            self._remember_sensors({*self._sensors, device})

    def acknowledge(self, connection: Connection, delivery_id: str, seen: list[str] | None) -> None:
        if connection.channel.acknowledge(delivery_id, seen) and connection.device in self._drops:
            del self._drops[connection.device]
            self._hub.health.clear(Part.CLIENTS)

    def token_revoked(self, device: str) -> None:
        """The device's sensor is about to fall silent, which must not be taken for the user's leaving."""
        known = self._hub.engine.devices.get(device)
        if known and known.has_sensor:
            self._hub.tell(SensorFailed(device))
            self._revoked = device
            notice = f"The token of {device} was revoked, so Lull no longer sees that desktop. A new token restores it."
            self._hub.health.off(Part.SENSORS, notice)
        if device in self._sensors:
            self._remember_sensors(self._sensors - {device})

    async def run(self) -> None:
        """Wait for remote sensors. After a restart a cockpit reconnects first, and a user on a call would seem free."""
        devices = self._hub.engine.devices

        def missing() -> set[str]:
            return {name for name in self._sensors if name not in devices or not devices[name].has_sensor}

        with self._delivery.holding_back(), suppress(TimeoutError):
            async with asyncio.timeout(SENSORS_RETURN_WITHIN):
                while missing():
                    await asyncio.sleep(DEBOUNCE)
        if gone := missing():
            self._remember_sensors(self._sensors - gone)

    def forget(self, what: Forgotten) -> Plan:
        """It stores only the names of devices."""
        return ()

    def disconnect(self, connection: Connection) -> None:
        if connection.channel.stalled.is_set():
            notice = "A client stopped reading and was cut off. What it missed is still held: reconnect it."
            self._hub.health.problem(Part.CLIENTS, notice)
        elif connection.device and connection.channel.left_unconfirmed:
            self._count_drop(connection.device)
        self._connections.discard(connection)
        self._delivery.detach(connection.name)
        self._report_popups()

    def _report_popups(self) -> None:
        """A notice for each sensor whose pop-ups fail or wait for a test. Of the test, the sensor is told too."""
        problems = {}
        for connection in self._connections:
            if (device := connection.device) is None:
                continue
            route = connection.method and Route(device, connection.method)
            if connection.problem:
                problems[device] = sentence(one_line(shorten(connection.problem, PROBLEM_CHARS)))
            elif route and self._delivery.confirmations.lacks(route):
                problems[device] = route.problem
                if self._popup_problems.get(device) != route.problem:
                    connection.channel.send({"type": "error", "detail": route.problem})
        for device in self._popup_problems.keys() - problems.keys():
            self._hub.health.clear(Part.POPUPS_OF_SENSOR.of(device))
        for device, problem in problems.items():
            self._hub.health.problem(Part.POPUPS_OF_SENSOR.of(device), problem)
        self._popup_problems = problems

    def _remember_sensors(self, devices: set[str]) -> None:
        write_value(self._hub.db, _SENSORS, sorted(devices))
        self._sensors = devices

    def _count_drop(self, device: str) -> None:
        self._drops[device] += 1
        if self._drops[device] >= DROPS_BEFORE_NOTICE:
            notice = (
                f"A client on {device} keeps disconnecting before it confirms a delivery. The messages are still held,"
                " and Lull tries that client less and less often. Check its log, or close it."
            )
            self._hub.health.problem(Part.CLIENTS, notice)

    def _copy(self, popup: Popup) -> None:
        """Send a delivery to those who only watch. A new socket may be a channel whose hello is on its way."""
        for connection in self._connections:
            if connection.sees_all and connection.device is None:
                copy = {**popup.to_wire(), "copy": True}
                if connection.early_copies is None:
                    connection.channel.send(copy)
                else:
                    connection.early_copies.append(copy)

    def _send_early_copies(self, connection: Connection) -> None:
        copies, connection.early_copies = connection.early_copies or [], None
        if connection.device is None:
            for copy in copies:
                connection.channel.send(copy)

    def _follow(self, step: Step) -> None:
        if self._revoked and self._hub.engine.devices[self._revoked].has_sensor:
            self._revoked = None
            self._hub.health.clear(Part.SENSORS)
        if step.changes:
            self._announce(Topic.MESSAGES)
        old, new = self._situation, step.situation
        self._situation = new
        if (old.state, old.cause, old.desk) != (new.state, new.cause, new.desk) or step.ledger_changed:
            self._announce(Topic.STATE)
        if old.presenting != new.presenting:
            self._announce(Topic.PRESENTING)

    def _announce(self, topic: Topic) -> None:
        if self._connections:
            if not self._stale:
                asyncio.get_running_loop().call_later(DEBOUNCE, self._send_changes)
            self._stale.add(topic)

    def _send_changes(self) -> None:
        topics, self._stale = sorted(self._stale), set()
        for connection in self._connections:
            if connection.sees_all and connection.wants_changes:
                connection.channel.send({"type": "changed", "topics": topics})
        self._send_presence()

    def _send_presence(self) -> None:
        if self._presence != (presence := self._status.presence()):
            self._presence = presence
            for connection in self._connections:
                if connection.sees_all:
                    connection.channel.send(presence)
