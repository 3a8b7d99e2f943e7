"""Screen savers and logind are played by small services on a real bus."""

import os
from contextlib import aclosing

import pytest
from dbus_fast import PropertyAccess
from dbus_fast.service import ServiceInterface, dbus_property, method, signal

from lull.errors import LullError
from lull.features.desktop.probes import lock
from lull.system.dbus import connect
from tests.support.desktops import needs_bus, needs_x11, reading_where
from tests.support.servers import eventually


class ScreenSaver(ServiceInterface):
    active = False

    @method("GetActive")
    def get_active(self) -> "b":  # noqa: F821
        return self.active

    @signal("ActiveChanged")
    def switch(self, active) -> "b":  # noqa: F821
        self.active = active
        return active


class Login(ServiceInterface):
    locked, in_front = False, True

    @dbus_property(PropertyAccess.READ, "LockedHint")
    def locked_hint(self) -> "b":  # noqa: F821
        return self.locked

    @dbus_property(PropertyAccess.READ, "Active")
    def active(self) -> "b":  # noqa: F821
        return self.in_front

    def switch(self, locked, in_front):
        self.locked, self.in_front = locked, in_front
        self.emit_properties_changed({"LockedHint": locked, "Active": in_front})


@needs_bus
@pytest.mark.parametrize("desktop", ["freedesktop", "gnome"])
async def test_a_screen_saver_announces_the_lock(session, desktop):
    session.start_bus()
    saver = ScreenSaver(f"org.{desktop}.ScreenSaver")
    async with connect() as bus, aclosing(lock.watch_screen_savers(3600)) as readings:
        assert not (await anext(readings)).locked
        bus.connection.export(f"/org/{desktop}/ScreenSaver", saver)
        await bus.connection.request_name(saver.name)
        saver.switch(True)
        await reading_where(readings, lambda reading: reading.locked)
        saver.switch(False)
        await reading_where(readings, lambda reading: not reading.locked)

        session.stop(session.bus)
        with pytest.raises(LullError, match="D-Bus has gone away"):
            await reading_where(readings, lambda _: False)


@needs_bus
async def test_logind_announces_a_lock_and_a_switch_to_another_user(session):
    session.start_bus()
    assert not lock.has_system_bus()
    session.set("DBUS_SYSTEM_BUS_ADDRESS", os.environ["DBUS_SESSION_BUS_ADDRESS"])
    assert lock.has_system_bus()
    login = Login("org.freedesktop.login1.Session")
    async with connect() as bus, aclosing(lock.watch_login(3600)) as readings:
        assert not (await anext(readings)).locked
        bus.connection.export("/org/freedesktop/login1/session/auto", login)
        await bus.connection.request_name("org.freedesktop.login1")
        login.switch(locked=True, in_front=True)
        await reading_where(readings, lambda reading: reading.locked)
        login.switch(locked=False, in_front=True)
        await reading_where(readings, lambda reading: not reading.locked)
        login.switch(locked=False, in_front=False)
        await reading_where(readings, lambda reading: reading.locked)


@needs_x11
@pytest.mark.needs("i3lock")
def test_a_plain_locker_locks_its_own_display_for_as_long_as_it_runs(session):
    session.start_x11()
    readings = lock.watch_lockers(0.01)
    assert not next(readings).locked
    locker = session.start("i3lock", "--nofork")
    eventually(lambda: next(readings).locked)
    assert all(next(readings).locked for _ in range(3))
    locker.terminate()
    eventually(lambda: not next(readings).locked)

    session.start("i3lock", "--nofork")
    eventually(lambda: next(readings).locked)
    session.set("DISPLAY", "another")
    assert not next(readings).locked
