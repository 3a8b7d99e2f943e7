"""A running ActivityWatch as a sensor. Its calls block, so they belong on a thread."""

import json
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from lull.core.events import Observed
from lull.core.vocabulary import LOCAL_DEVICE
from lull.errors import BadInput, LullError
from lull.features.activitywatch.events import (
    AFK,
    AFK_AFTER,
    LONGEST_AFK_GAP,
    STALE_AFTER,
    UNKNOWN_APP,
    UNKNOWN_GRACE,
    WINDOWS,
    Event,
    absences,
    host_of,
    is_lock_screen,
    parse_event,
)
from lull.settings.sources import ActivityWatchSettings
from lull.system.http import poll

TIMEOUT_SECONDS = 5.0
LATEST_EVENTS = 5

_SEES_NO_WINDOWS = (
    'ActivityWatch records the app in front as "unknown", so Lull cannot see what you are doing. '
    "On Wayland, use a window watcher that is made for it, such as awatcher"
)


class Buckets(NamedTuple):
    windows: str
    afk: str | None


class ActivityWatchServer:
    """Asks a running ActivityWatch for its latest events."""

    def __init__(self, settings: ActivityWatchSettings, key: str | None = None) -> None:
        self._settings = settings
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._buckets: Buckets | None = None

    def look(self, now: float) -> Observed:
        """What is in front now. Raises LullError, with the fix, if ActivityWatch cannot tell."""
        buckets, self._buckets = self._buckets or self._find_buckets(), None
        windows = self._latest(buckets.windows)
        idle = _idle_seconds(self._latest(buckets.afk), now) if buckets.afk else None
        window = max(windows, key=lambda event: (event.start, event.end), default=None)
        is_recording = window is not None and now - window.end <= STALE_AFTER
        if window and window.app == UNKNOWN_APP:
            known = (event for event in windows if event.app != UNKNOWN_APP and window.end - event.end <= UNKNOWN_GRACE)
            window = max(known, key=lambda event: event.end, default=None)
        if window and is_recording:
            # Once the AFK watcher has stopped, a change of window is the only sign of input.
            if idle is None and buckets.afk and now - window.start <= LONGEST_AFK_GAP:
                idle = max(0.0, now - window.start)
            report = Observed(LOCAL_DEVICE, window.app, window.title, idle, is_lock_screen(window.app))
        elif idle is not None and idle >= AFK_AFTER:
            report = Observed(LOCAL_DEVICE, "", "", idle)  # Behind some lock screens no window is recorded.
        elif is_recording:
            raise LullError(_SEES_NO_WINDOWS)
        else:
            raise LullError("ActivityWatch is recording no windows. Start aw-watcher-window from its tray menu")
        if idle is not None:  # Otherwise look again next time: the watcher may have started since.
            self._buckets = buckets
        return report

    def _find_buckets(self) -> Buckets:
        listing = self._get("buckets/", dict)
        found: dict[str, dict[str, str]] = {WINDOWS: {}, AFK: {}}
        described = [(name, bucket) for name, bucket in listing.items() if isinstance(bucket, dict)]
        for name, bucket in sorted(described, key=lambda item: _last_updated(item[1])):
            if bucket.get("type") in (WINDOWS, AFK):
                found[bucket["type"]][host_of(name, bucket)] = name
        hosts = list(found[WINDOWS])
        if not hosts:
            raise LullError("ActivityWatch has no window bucket. Start aw-watcher-window from its tray menu")
        host = self._settings.hostname or (hosts[0] if len(hosts) == 1 else self._get("info", dict).get("hostname"))
        if host not in hosts:
            raise LullError(f"Set activitywatch.hostname to one of ActivityWatch's hosts: {', '.join(hosts)}")
        return Buckets(found[WINDOWS][host], found[AFK].get(host))

    def _latest(self, bucket: str) -> list[Event]:
        events = self._get(f"buckets/{quote(bucket, safe='')}/events?limit={LATEST_EVENTS}", list)
        try:
            return [parse_event(event) for event in events]
        except BadInput as error:
            raise LullError(f"ActivityWatch sent an event that Lull cannot read: {error}") from error

    def _get(self, path: str, expected: type) -> Any:
        url = f"{self._api}/{path}"
        try:
            _, status, body, _ = poll(url, headers=self._headers, timeout=TIMEOUT_SECONDS)
        except LullError as error:
            raise LullError(f"ActivityWatch does not answer. Start it. If it is running: {error}") from error
        if status in (401, 403):
            raise LullError("ActivityWatch refused Lull. Enter its API key in the cockpit's settings")
        if status != 200:
            raise LullError(f"ActivityWatch answered {status}. Check activitywatch.url, or restart ActivityWatch")
        try:
            answer = json.loads(body)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, expected):
            raise LullError("The server at activitywatch.url does not answer as ActivityWatch does. Check it")
        return answer

    @property
    def _api(self) -> str:
        typed = self._settings.url.strip()
        with suppress(ValueError):
            url = urlsplit(typed if "://" in typed else f"http://{typed}")
            if url.scheme in ("http", "https") and url.hostname and url.port != 0:
                return f"{url.scheme}://{url.netloc}{url.path.rstrip('/').removesuffix('/api/0')}/api/0"
        raise BadInput("activitywatch.url: write an address like http://127.0.0.1:5600")


def _last_updated(bucket: dict[str, Any]) -> str:
    return str(bucket.get("last_updated") or bucket.get("created") or "")


def _idle_seconds(events: list[Event], now: float) -> float | None:
    """None if the watcher has stopped. While the user is active, the `not-afk` event ends at their last input."""
    newest = max(events, key=lambda event: (event.start, event.end), default=None)
    if newest is None or now - newest.end > LONGEST_AFK_GAP:
        return None
    return max(0.0, now - (absences(events)[-1][0] if newest.is_afk else newest.end))
