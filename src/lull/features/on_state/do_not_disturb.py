"""Tells the user's own do-not-disturb from one that an [[on_state]] command switched on.

A command such as `dunstctl set-paused $LULL_BUSY` pauses the desktop's notifications. If Lull took that for the user's
wish, it would stay busy, and the command would never be told to end the pause. So:

- Do-not-disturb that comes on while a command is being told "busy", or just after, is the command's. Lull ignores it.
- If it is still on after the commands were told "not busy", it was the user's after all.
- While the user's own is on, commands are never told "not busy", which would switch it off.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lull.core.vocabulary import LONG_AGO, NEVER
from lull.store.database import Database
from lull.store.values import read_value, write_value

_SET_BY_COMMAND = "do_not_disturb_set_by_command"


class DoNotDisturb:
    """This desktop's do-not-disturb switch, and who turned it on."""

    def __init__(self, db: Database, now: Callable[[], float]) -> None:
        self._db, self._now = db, now
        self.set_by_user = False
        """As Lull's own sensor last read it. Unlike the engine, this remembers it through sleep and `lull pause`."""
        self.is_known = asyncio.Event()
        """Clear while the sensor is starting."""
        self.is_known.set()
        self._is_on: bool | None = None
        self._set_by_command = self._stored = bool(read_value(db, _SET_BY_COMMAND))
        self._running = {True: 0, False: 0}
        """How many commands are being told "busy", and how many "not busy"."""
        self._expected_until = LONG_AGO
        self._handed_over_at = NEVER

    def observe(self, is_on: bool, from_own_sensor: bool) -> bool:
        """Take a sensor's reading. Returns whether the user has do-not-disturb on."""
        now = self._now()
        if not is_on or (now >= self._handed_over_at and not any(self._running.values())):
            self._set_by_command = False
        if is_on and self._is_expected:
            self._set_by_command = True
        self._is_on = is_on
        self._store()
        is_users = is_on and not self._set_by_command
        self.set_by_user = is_users and from_own_sensor  # Another sensor may fall silent, and never take it back.
        return is_users

    def lose_sensor(self) -> None:
        self.set_by_user = False

    @contextmanager
    def awaiting_sensor(self) -> Iterator[None]:
        self.is_known.clear()
        try:
            yield
        finally:
            self.is_known.set()

    @contextmanager
    def telling_command(self, busy: bool, sensor_delay: float) -> Iterator[None]:
        """Wraps one run of a command. A sensor may see what it did up to `sensor_delay` seconds later."""
        self._running[busy] += 1
        if busy:
            self._handed_over_at = NEVER
        try:
            self._store()
            yield
        finally:
            self._running[busy] -= 1
            if busy:
                self._expected_until = self._now() + sensor_delay
        if not busy:
            self._handed_over_at = self._now() + sensor_delay

    def hand_to_user(self) -> None:
        """For when no command is left that could switch it off."""
        self._set_by_command = False
        self._store()

    @property
    def _is_expected(self) -> bool:
        """Whether a command may have switched it on since the last reading."""
        return not self._is_on and (self._running[True] > 0 or self._now() < self._expected_until)

    def _store(self) -> None:
        """A pause outlasts Lull, which may even be killed before its sensor has seen the pause."""
        if (by_command := self._set_by_command or self._is_expected) != self._stored:
            write_value(self._db, _SET_BY_COMMAND, by_command)
            self._stored = by_command
