"""What a live sensor and its desktop would have told the engine, and when."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from lull.core.engine import Event
from lull.core.events import Observed, SensorFailed
from lull.core.requests import ChannelKind, CloseChannel, OpenChannel
from lull.features.activitywatch.events import UNKNOWN_APP, is_lock_screen
from lull.features.desktop.desktop_entries import is_installed_work_app
from lull.features.desktop.privacy import is_private, may_read
from lull.replay.export import RecordedSpan, Recording
from lull.settings.schema import Settings

HEARTBEAT = 30.0

Timed = tuple[float, Event]
Redact = Callable[[str, str], tuple[str, str]]


def sensors(recording: Recording, settings: Settings) -> list[Iterator[Timed]]:
    """One stream of events for each device."""
    by_device: dict[str, list[RecordedSpan]] = defaultdict(list)
    for span in recording.spans:
        by_device[span.device].append(span)
    redact = privacy_filter(settings)
    return [_sensor(device, spans, redact, settings) for device, spans in by_device.items()]


def privacy_filter(settings: Settings) -> Redact:
    """A window's app and title as the privacy rules let Lull know them."""

    @cache
    def redact(app: str, title: str) -> tuple[str, str]:
        if app == UNKNOWN_APP:
            return "", ""
        if may_read(settings.privacy, app, title):
            return app, title
        return ("" if is_private(settings.privacy, app, title) else app), ""

    return redact


def _sensor(device: str, spans: list[RecordedSpan], redact: Redact, settings: Settings) -> Iterator[Timed]:
    heartbeat = min(HEARTBEAT, settings.states.silent_after / 2, settings.states.at_desk_for / 2)
    # Once the user is away, further reports change nothing, so they are left out for speed.
    longest_idle = settings.states.away_after + heartbeat
    opened, closed = OpenChannel(device, device, ChannelKind.DESKTOP), CloseChannel(device)
    was_present, is_listed = False, cache(is_installed_work_app)
    for span, following in zip(spans, [*spans[1:], None], strict=True):
        now, end, _, app, title, idle_since = span
        is_blind, is_locked = app == UNKNOWN_APP, is_lock_screen(app)
        app, title = redact(app, title)
        falls_silent = following is None or following.start > end
        if idle_since is None:
            busy = (
                SensorFailed(device)
                if is_blind
                else Observed(device, app, title, 0.0, locked=False, is_work_app=is_listed(app))
            )
            yield now, busy
            if not was_present:
                yield now, opened
            while (now := now + heartbeat) < end:
                yield now, busy
            was_present = not falls_silent and following is not None and following.idle_since is None
            if not was_present:
                yield end, closed
            if is_blind and not was_present:
                yield end, Observed(device, "", "", 0.0)  # A sensor must be back for its silence to mean absence.
            elif falls_silent and (following is None or following.start > now):  # `now` is the next heartbeat.
                yield end, busy
            continue
        if is_locked:
            yield now, Observed(device, app, title, now - idle_since, locked=True)
            continue  # Silence after this is an absence too.
        while now < min(end, idle_since + longest_idle):
            yield now, Observed(device, app, title, now - idle_since, locked=False)
            now += heartbeat
        if falls_silent and end < idle_since + longest_idle:
            yield end, Observed(device, app, title, end - idle_since, locked=False)
