"""Where a delivery goes: the open channels, and which of them the user can see."""

from dataclasses import dataclass

from lull.core.context.presence import Device, Presence
from lull.core.requests import ChannelKind
from lull.core.vocabulary import LOCAL_DEVICE, LONG_AGO, NEVER

FIRST_RETRY, LONGEST_RETRY = 5.0, 300.0
_NO_DROPS = (0, LONG_AGO)


@dataclass(slots=True)
class ChannelState:
    name: str
    device: str
    kind: ChannelKind
    unconfirmed: bool = False
    failures: int = 0
    retry_at: float = LONG_AGO


class OpenChannels:
    """Chooses among the open channels, and backs off from those that fail."""

    def __init__(self, presence: Presence) -> None:
        self._presence = presence
        self._open: dict[str, ChannelState] = {}
        self._drops: dict[tuple[str, ChannelKind], tuple[int, float]] = {}
        """How many channels of a device and kind in a row closed while failing, and when the next may be tried.

        A client that reconnects has a new name, and would otherwise escape its back-off.
        """

    def open(self, name: str, device: str, kind: ChannelKind, unconfirmed: bool = False) -> None:
        # Among equals the latest to open is chosen, so it goes first.
        self._open.pop(name, None)
        _, retry_at = self._drops.get((device, kind), _NO_DROPS)
        self._open = {name: ChannelState(name, device, kind, unconfirmed, retry_at=retry_at), **self._open}

    def close(self, name: str, now: float) -> None:
        channel = self._open.pop(name, None)
        if channel and channel.failures and channel.kind != ChannelKind.PHONE:
            drops, _ = self._drops.get((channel.device, channel.kind), _NO_DROPS)
            # One drop is only a reload of the page, and delays nothing.
            self._drops[channel.device, channel.kind] = (drops + 1, now + _backoff(drops - 1) if drops else LONG_AGO)

    def worked(self, name: str) -> None:
        if channel := self._open.get(name):
            channel.failures = 0
            self._drops.pop((channel.device, channel.kind), None)

    def failed(self, name: str, now: float) -> None:
        if channel := self._open.get(name):
            channel.retry_at = now + _backoff(channel.failures)
            channel.failures += 1

    def end_backoffs(self) -> None:
        self._drops.clear()
        for channel in self._open.values():
            channel.retry_at = LONG_AGO

    def next_retry(self, now: float) -> float:
        return min((c.retry_at for c in self._open.values() if c.retry_at > now), default=NEVER)

    @property
    def has_phone(self) -> bool:
        return any(channel.kind == ChannelKind.PHONE for channel in self._open.values())

    def is_unconfirmed(self, name: str) -> bool:
        return name in self._open and self._open[name].unconfirmed

    def phone(self, now: float) -> ChannelState | None:
        phones = (c for c in self._open.values() if c.kind == ChannelKind.PHONE and now >= c.retry_at)
        return next(phones, None)

    def screen(self, now: float, unconfirmed: bool = False) -> tuple[ChannelState | None, bool]:
        """The best screen to pop up on, and whether the user can be taken to be in front of it.

        It is among those that count or, with `unconfirmed`, among those that do not.
        """
        desk = self._presence.desk
        best, best_rank = None, None
        for channel in self._open.values():
            if channel.unconfirmed != unconfirmed:
                continue
            device = self._device_of(channel)
            if channel.kind == ChannelKind.PHONE or now < channel.retry_at or (device and device.locked):
                continue
            watched = device is desk if desk else self._presence.blind
            is_guess = device is not None and device.name != channel.device
            rank = (not watched, -device.input_at if device else NEVER, is_guess, channel.kind)
            if best_rank is None or rank < best_rank:
                best, best_rank = channel, rank
        return best, best_rank is not None and not best_rank[0]

    def _device_of(self, channel: ChannelState) -> Device | None:
        # A device that has never reported anything is taken to be this machine.
        devices = self._presence.devices
        return devices.get(channel.device) or devices.get(LOCAL_DEVICE)


def _backoff(earlier_failures: int) -> float:
    return min(LONGEST_RETRY, FIRST_RETRY * 2.0 ** min(earlier_failures, 10))
