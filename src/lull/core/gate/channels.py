"""Where a delivery goes: the open channels, and which of them the user can see."""

from dataclasses import dataclass

from lull.core.context.presence import Device, Presence
from lull.core.requests import ChannelKind
from lull.core.vocabulary import LOCAL_DEVICE, LONG_AGO, NEVER

FIRST_RETRY, LONGEST_RETRY = 5.0, 300.0


@dataclass(slots=True)
class Outlet:
    name: str
    device: str
    kind: ChannelKind
    failures: int = 0
    resting_until: float = LONG_AGO


class Outlets:
    def __init__(self, presence: Presence) -> None:
        self._presence = presence
        self._open: dict[str, Outlet] = {}

    def open(self, name: str, device: str, kind: ChannelKind) -> None:
        # Among equals the latest to open is chosen, so it goes first.
        self._open.pop(name, None)
        self._open = {name: Outlet(name, device, kind), **self._open}

    def close(self, name: str) -> None:
        self._open.pop(name, None)

    def worked(self, name: str) -> None:
        if outlet := self._open.get(name):
            outlet.failures = 0

    def failed(self, name: str, now: float) -> bool:
        """Rest the channel before it is tried again. True unless it was failing already."""
        outlet = self._open.get(name)
        if outlet is None:
            return True
        outlet.resting_until = now + min(LONGEST_RETRY, FIRST_RETRY * 2 ** min(outlet.failures, 10))
        outlet.failures += 1
        return outlet.failures == 1

    def end_rests(self) -> None:
        for outlet in self._open.values():
            outlet.resting_until = LONG_AGO

    def next_retry(self, now: float) -> float:
        return min((o.resting_until for o in self._open.values() if o.resting_until > now), default=NEVER)

    @property
    def has_phone(self) -> bool:
        return any(outlet.kind == ChannelKind.PHONE for outlet in self._open.values())

    def phone(self, now: float) -> Outlet | None:
        phones = (o for o in self._open.values() if o.kind == ChannelKind.PHONE and now >= o.resting_until)
        return next(phones, None)

    def screen(self, now: float) -> tuple[Outlet | None, bool]:
        """The best screen to pop up on, and whether the user can be taken to be in front of it."""
        desk = self._presence.desk
        best, best_rank = None, None
        for outlet in self._open.values():
            device = self._device_of(outlet)
            if outlet.kind == ChannelKind.PHONE or now < outlet.resting_until or (device and device.locked):
                continue
            watched = device is desk if desk else self._presence.blind
            is_guess = device is not None and device.name != outlet.device
            rank = (not watched, -device.input_at if device else NEVER, is_guess, outlet.kind)
            if best_rank is None or rank < best_rank:
                best, best_rank = outlet, rank
        return best, best_rank is not None and not best_rank[0]

    def _device_of(self, outlet: Outlet) -> Device | None:
        # A device that has never reported anything is taken to be this machine.
        devices = self._presence.devices
        return devices.get(outlet.device) or devices.get(LOCAL_DEVICE)
