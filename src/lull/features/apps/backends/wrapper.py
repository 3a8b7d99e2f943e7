"""`lull apps wrap`: runs a notification daemon behind the proxy, and leaves it running plainly if that fails."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from dbus_fast import Message

from lull.errors import BadInput, LullError
from lull.features.apps.backends.base import until_done
from lull.features.apps.backends.protocol import BACKEND
from lull.features.apps.backends.proxy import Proxy
from lull.system.dbus import NOTIFICATIONS, Bus, connect

_STARTS_WITHIN = 20.0
_STOPS_WITHIN = 3.0
_HEARTBEAT_EVERY = 3.0
_BUS_CONFIG = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
<limit name="max_replies_per_connection">50000</limit></busconfig>"""
_GUARD = """
wrapper=$1 others=$2; shift 2
while :; do read -r -t 8; status=$?; [ $status = 0 ] || break; done
[ $status -le 128 ] || kill -KILL "$wrapper"
kill $others; sleep 0.1; exec "$@"
"""
"""If the heartbeat ends or pauses, this starts the daemon plainly. A second Python would double the memory."""


def wrap(command: Sequence[str]) -> None:
    if not shutil.which(command[0]):
        raise BadInput(f"{command[0]} is not installed, or is not on PATH")
    try:
        if not asyncio.run(_Wrapper(command).run()):
            return
    except Exception as error:  # noqa: BLE001 (whatever it was, the user must still have notifications)
        cause = str(error).rstrip(".") if isinstance(error, LullError) else f"The wrapper failed with {error!r}"
        print(f"lull: {cause}. Starting {command[0]} without Lull.", file=sys.stderr)
    os.execvp(command[0], list(command))


class _Wrapper:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._cleanup = AsyncExitStack()
        self._ending = asyncio.Event()
        self._hands_back = False

    async def run(self) -> bool:
        """Whether the daemon is to go on without the wrapper."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._ending.set)
        async with self._cleanup as cleanup:
            bus = await cleanup.enter_async_context(connect())
            bus_daemon, address = self._start_bus()
            private = await cleanup.enter_async_context(connect(address=address))
            async with until_done(bus, private) as tasks:
                proxy = Proxy(bus, private, tasks)
                await proxy.serve_daemon()
                daemon = self._start(self._command, env={**os.environ, "DBUS_SESSION_BUS_ADDRESS": address})
                await self._await_daemon(daemon, private)
                bus.connection.add_message_handler(self._hear_leave)
                if not await proxy.serve_apps():
                    print("lull: Another notification daemon runs. This takes over when it ends.", file=sys.stderr)
                await self._keep_beating(bus, [bus_daemon, daemon])
        return self._hands_back

    def _start_bus(self) -> tuple["subprocess.Popen[bytes]", str]:
        """It has no service files, so that nothing else is started on it, and admits only this user."""
        config = os.memfd_create("bus.conf")
        try:
            Path(path := f"/proc/self/fd/{config}").write_text(_BUS_CONFIG)
            command = ("dbus-daemon", "--nofork", "--print-address", f"--config-file={path}")
            process = self._start(command, stdout=subprocess.PIPE, pass_fds=[config])
        finally:
            os.close(config)
        assert process.stdout
        if not (address := process.stdout.readline().decode().strip()):
            raise LullError("dbus-daemon did not start")
        return process, address

    def _start(self, command: Sequence[str], **options: object) -> "subprocess.Popen[bytes]":
        try:
            process: subprocess.Popen[bytes] = subprocess.Popen(command, **options)  # type: ignore[call-overload]
        except FileNotFoundError as error:
            raise LullError(f"{command[0]} is not installed") from error
        self._cleanup.callback(_stop, process)
        return process

    async def _await_daemon(self, daemon: "subprocess.Popen[bytes]", private: Bus) -> None:
        await private.follow(NOTIFICATIONS.name)
        give_up = asyncio.get_running_loop().time() + _STARTS_WITHIN
        while NOTIFICATIONS.name not in await private.running():
            if daemon.poll() is not None or asyncio.get_running_loop().time() > give_up:
                raise LullError(f"{self._command[0]} did not become the notification service")
            await private.wait(0.2)

    async def _keep_beating(self, bus: Bus, children: Sequence["subprocess.Popen[bytes]"]) -> None:
        """Returns when told to end, or when the daemon or the session has ended."""
        pids = (str(os.getpid()), " ".join(str(child.pid) for child in children))
        command = ("bash", "-c", _GUARD, "lull-guard", *pids, *self._command)
        guard = self._start(command, stdin=subprocess.PIPE, bufsize=0)
        assert guard.stdin
        while not self._ending.is_set() and bus.connection.connected and all(c.poll() is None for c in children):
            with suppress(BrokenPipeError):  # Someone ended the guard, which is no reason to stop.
                guard.stdin.write(b"\n")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), _HEARTBEAT_EVERY)

    def _hear_leave(self, message: Message) -> Message | None:
        if (message.interface, message.member) != (BACKEND.interface, "Leave"):
            return None
        self._hands_back = True
        self._ending.set()
        return Message.new_method_return(message)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(_STOPS_WITHIN)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
