import asyncio

from lull.features.apps.backends.base import until_done
from lull.system.dbus import DAEMON, BusService, connect
from tests.support.desktops import needs_bus


@needs_bus
async def test_calls_that_arrive_as_a_connection_ends_start_nothing(session, caplog):
    session.start_bus()
    heard = []
    async with connect() as caller, connect() as bus, until_done(bus) as tasks:
        bus.connection.add_message_handler(lambda _: heard.append(tasks.create_task(asyncio.sleep(0))))
        service = BusService(bus.connection.unique_name, "/", "org.example.Test")
        caller.send(service, "Ping")
        await caller.call(DAEMON, "GetId")
        await bus.call(DAEMON, "GetId")
        assert heard
        caller.send(service, "Ping")
        session.run("gdbus", "wait", "--session", DAEMON.name)  # Blocks this loop while the call travels.
    await asyncio.sleep(0.05)
    assert not caplog.records
