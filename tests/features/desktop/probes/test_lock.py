"""Screen savers and logind are played by small services on a real bus."""

import os
from contextlib import aclosing

import pytest
from dbus_fast import PropertyAccess
from dbus_fast.service import ServiceInterface, dbus_property, method, signal

from lull.errors import LullError
from lull.features.desktop.probes import lock
from lull.system.dbus import connect
from tests.support.desktops import needs_bus, needs_x11, sight_where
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
    async with connect() as bus, aclosing(lock.watch_screen_savers(3600)) as sights:
        assert not (await anext(sights)).locked
        bus.connection.export(f"/org/{desktop}/ScreenSaver", saver)
        await bus.connection.request_name(saver.name)
        saver.switch(True)
        await sight_where(sights, lambda sight: sight.locked)
        saver.switch(False)
        await sight_where(sights, lambda sight: not sight.locked)

        session.stop(session.bus)
        with pytest.raises(LullError, match="D-Bus has gone away"):
            await sight_where(sights, lambda _: False)


@needs_bus
async def test_logind_announces_a_lock_and_a_switch_to_another_user(session):
    session.start_bus()
    assert not lock.has_system_bus()
    session.set("DBUS_SYSTEM_BUS_ADDRESS", os.environ["DBUS_SESSION_BUS_ADDRESS"])
    assert lock.has_system_bus()
    login = Login("org.freedesktop.login1.Session")
    async with connect() as bus, aclosing(lock.watch_login(3600)) as sights:
        assert not (await anext(sights)).locked
        bus.connection.export("/org/freedesktop/login1/session/auto", login)
        await bus.connection.request_name("org.freedesktop.login1")
        login.switch(locked=True, in_front=True)
        await sight_where(sights, lambda sight: sight.locked)
        login.switch(locked=False, in_front=True)
        await sight_where(sights, lambda sight: not sight.locked)
        login.switch(locked=False, in_front=False)
        await sight_where(sights, lambda sight: sight.locked)


@needs_x11
@pytest.mark.needs("i3lock")
def test_a_plain_locker_locks_its_own_display_for_as_long_as_it_runs(session):
    session.start_x11()
    sights = lock.watch_lockers(0.01)
    assert not next(sights).locked
    locker = session.start("i3lock", "--nofork")
    eventually(lambda: next(sights).locked)
    assert all(next(sights).locked for _ in range(3))
    locker.terminate()
    eventually(lambda: not next(sights).locked)

    session.start("i3lock", "--nofork")
    eventually(lambda: next(sights).locked)
    session.set("DISPLAY", "another")
    assert not next(sights).locked
