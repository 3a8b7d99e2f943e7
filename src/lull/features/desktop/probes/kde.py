"""KDE: KWin names windows only to its own scripts, so Lull loads one that reports back."""

import asyncio
import json
import os
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files

from dbus_fast import Message

from lull.errors import LullError
from lull.features.desktop.probes.reading import Readings, parse_window
from lull.system.dbus import Bus, BusRefused, BusService, connect

SCRIPTING = BusService("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting")
_REPORTS = "org.kde.kwin.Lull"


async def watch_windows(every: float) -> Readings:
    async with _running("kwin_script.js", f"lull-{os.getpid()}") as script:
        while await script.bus.call(SCRIPTING, "isScriptLoaded", "s", script.name):
            yield parse_window(script.report)
            await script.bus.wait(every)
        raise LullError("KWin has dropped Lull's script, which is being loaded again.")


async def run_script_once(file_name: str, **constants: object) -> str:
    """Returns its first report."""
    async with _running(file_name, f"lull-{secrets.token_hex(4)}", **constants) as script:
        return script.report


@dataclass(slots=True)
class _Script:
    bus: Bus
    name: str
    report: str = ""
    """The latest."""

    def take_report(self, message: Message) -> Message | None:
        if (message.interface, message.member, message.signature) != (_REPORTS, "Report", "s"):
            return None
        self.report = message.body[0]
        self.bus.news.set()
        return Message.new_method_return(message)


@asynccontextmanager
async def _running(file_name: str, name: str, **constants: object) -> AsyncIterator[_Script]:
    """Enters once the script has reported."""
    async with connect() as bus:
        script = _Script(bus, name)
        bus.connection.add_message_handler(script.take_report)
        await bus.follow(SCRIPTING.name)
        try:
            with tempfile.NamedTemporaryFile(
                "w", prefix="lull-", suffix=".js", dir=os.environ.get("XDG_RUNTIME_DIR")
            ) as file:
                for constant, value in {"LULL": bus.connection.unique_name, **constants}.items():
                    file.write(f"const {constant} = {json.dumps(value)};\n")
                file.write((files(__package__) / file_name).read_text())
                file.flush()
                await bus.call(SCRIPTING, "unloadScript", "s", name)
                await bus.call(SCRIPTING, "loadScript", "ss", file.name, name)
                await bus.call(SCRIPTING, "start")
                while not script.report:  # KWin loads the script asynchronously.
                    await bus.wait(None)
            yield script
        except BusRefused as error:
            raise LullError("KWin does not answer. Start Lull in your Plasma session.") from error
        finally:
            await _unload(bus, name)


async def _unload(bus: Bus, script: str) -> None:
    with suppress(LullError, TimeoutError):  # If KWin has exited, the script is gone too.
        async with asyncio.timeout(1):
            await bus.call(SCRIPTING, "unloadScript", "s", script)
