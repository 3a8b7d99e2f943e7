"""Where a delivery goes: the open channels, and which of them the user can see."""

from dataclasses import dataclass

from lull.core.context.presence import Device, Presence
from lull.core.requests import ChannelKind
from lull.core.vocabulary import LOCAL_DEVICE, LONG_AGO, NEVER

FIRST_RETRY, LONGEST_RETRY = 5.0, 300.0


@dataclass(slots=True)
class ChannelState:
    name: str
    device: str
    kind: ChannelKind
    failures: int = 0
    retry_at: float = LONG_AGO


class OpenChannels:
    """Chooses among the open channels, and backs off from those that fail."""

    def __init__(self, presence: Presence) -> None:
        self._presence = presence
        self._open: dict[str, ChannelState] = {}

    def open(self, name: str, device: str, kind: ChannelKind) -> None:
        # Among equals the latest to open is chosen, so it goes first.
        self._open.pop(name, None)
        self._open = {name: ChannelState(name, device, kind), **self._open}

    def close(self, name: str) -> None:
        self._open.pop(name, None)

    def worked(self, name: str) -> None:
        if channel := self._open.get(name):
            channel.failures = 0

    def failed(self, name: str, now: float) -> bool:
        """Back off before the channel is tried again. True unless it was failing already."""
        channel = self._open.get(name)
        if channel is None:
            return True
        channel.retry_at = now + min(LONGEST_RETRY, FIRST_RETRY * 2 ** min(channel.failures, 10))
        channel.failures += 1
        return channel.failures == 1

    def end_backoffs(self) -> None:
        for channel in self._open.values():
            channel.retry_at = LONG_AGO

    def next_retry(self, now: float) -> float:
        return min((c.retry_at for c in self._open.values() if c.retry_at > now), default=NEVER)

    @property
    def has_phone(self) -> bool:
        return any(channel.kind == ChannelKind.PHONE for channel in self._open.values())

    def phone(self, now: float) -> ChannelState | None:
        phones = (c for c in self._open.values() if c.kind == ChannelKind.PHONE and now >= c.retry_at)
        return next(phones, None)

    def screen(self, now: float) -> tuple[ChannelState | None, bool]:
        """The best screen to pop up on, and whether the user can be taken to be in front of it."""
        desk = self._presence.desk
        best, best_rank = None, None
        for channel in self._open.values():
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
