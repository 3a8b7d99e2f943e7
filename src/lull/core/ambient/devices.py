"""What each device has said about itself, and how it has moved."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from lull.core.ambient.geohash import ACROSS_A_CORNER_METRES, CELL_CHARS, metres_between
from lull.core.ambient.places import Fingerprint
from lull.core.events import Telemetry
from lull.core.vocabulary import LONG_AGO
from lull.settings.ambient import AmbientSettings
from lull.settings.schema import Settings
from lull.times.instants import moment_at

T = TypeVar("T")


@dataclass(slots=True)
class Signals:
    """What both a desktop's sensor and a browser tab can report."""

    network: str | None = None
    battery_level: float | None = None
    charging: bool | None = None
    rate: float | None = None
    heard_at: float = LONG_AGO

    def take(self, report: Telemetry, now: float) -> None:
        self.network = _first(report.network, self.network)
        self.battery_level = _first(report.battery_level, self.battery_level)
        self.charging = _first(report.charging, self.charging)
        self.rate = _first(report.interactions_per_minute, self.rate)
        self.heard_at = now


@dataclass(slots=True)
class Journey:
    cell: str | None = None
    previous_cell: str | None = None
    located_at: float = LONG_AGO
    hopped_at: float = LONG_AGO
    hops: int = 0
    """In a row, each soon after the last."""
    far_hop_at: float = LONG_AGO
    far_hop_metres: float = 0.0

    def reach(self, cell: str, now: float, settings: AmbientSettings) -> None:
        self.located_at = now
        if cell == self.cell:
            return
        metres = metres_between(self.cell, cell) if self.cell else 0.0
        # A fix on the border of two cells wavers between them while the device lies still.
        wavers = cell == self.previous_cell and metres < ACROSS_A_CORNER_METRES
        self.previous_cell, self.cell = self.cell, cell
        if metres > settings.far_hop_metres:
            self.far_hop_at, self.far_hop_metres = now, metres
        elif metres > settings.hop_metres and not wavers:
            self.hops = self.hops + 1 if now - self.hopped_at <= settings.hops_within else 1
            self.hopped_at = now

    def commuting_until(self, settings: AmbientSettings) -> float:
        return self.hopped_at + settings.commuting_lasts if self.hops >= 2 else LONG_AGO

    def traveling_until(self, settings: AmbientSettings) -> float:
        return self.far_hop_at + settings.traveling_lasts


class DeviceContext:
    """One device. Where its sensor and its tab report the same signal, the sensor wins."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.device_class: str | None = None
        self.zone: ZoneInfo | None = None
        self.zone_changed_at = LONG_AGO
        self.visible: bool | None = None
        self.battery_level: float | None = None
        self.rate: float | None = None
        self.rate_is_sensed = False
        self.fingerprint = Fingerprint()
        self.corrected_place: str | None = None
        """The id of a corrected place that it has not left, though its fingerprint no longer leads there."""
        self.journey = Journey()
        self._tab = Signals()
        self._sensor = Signals()
        self._cell: str | None = None

    @property
    def heard_at(self) -> float:
        return max(self._tab.heard_at, self._sensor.heard_at)

    def take(self, report: Telemetry, now: float, settings: Settings) -> None:
        (self._sensor if report.from_sensor else self._tab).take(report, now)
        self.device_class = _first(report.device_class, self.device_class)
        self.visible = _first(report.visible, self.visible)
        if report.timezone:
            self._enter_zone(ZoneInfo(report.timezone), now)
        if report.geohash == "":
            self._cell, self.journey = None, Journey()
        elif report.geohash:
            self._cell = report.geohash[:CELL_CHARS]
            self.journey.reach(self._cell, now, settings.ambient)
        self._merge(now, settings)

    def _enter_zone(self, zone: ZoneInfo, now: float) -> None:
        if self.zone and _offset(self.zone, now) != _offset(zone, now):
            self.zone_changed_at = now
        self.zone = zone

    def _merge(self, now: float, settings: Settings) -> None:
        tab, states = self._tab, settings.states
        # A sensor reports on change, so only long silence beside a tab in use means that it has stopped.
        sensor = self._sensor if now - self._sensor.heard_at < states.away_after or not tab.rate else tab
        network = _first(sensor.network, tab.network)
        self.battery_level = _first(sensor.battery_level, tab.battery_level)
        self.rate_is_sensed = sensor is not tab and sensor.rate is not None
        # A hidden tab sees no input, however much there is.
        self.rate = sensor.rate if self.rate_is_sensed else None if self.visible is False else tab.rate

        # Only a tab knows the location, and a laptop moves on with its tab closed.
        if network != self.fingerprint.network and now - self.journey.located_at > states.silent_after:
            self._cell = None
        zone = (self.zone or settings.zone).key
        fingerprint = Fingerprint(network, zone, _first(sensor.charging, tab.charging), self._cell)
        if fingerprint != self.fingerprint:
            self.fingerprint = fingerprint


def _first(preferred: T | None, otherwise: T | None) -> T | None:
    return otherwise if preferred is None else preferred


def _offset(zone: ZoneInfo, now: float) -> timedelta | None:
    return moment_at(now, zone).utcoffset()
