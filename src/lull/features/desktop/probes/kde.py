"""KDE: KWin names windows only to its own scripts, so Lull loads one that reports back."""

import asyncio
import json
import os
import tempfile
from contextlib import suppress
from importlib.resources import files

from dbus_fast import Message

from lull.errors import LullError
from lull.features.desktop.probes.reading import ProbeReading, Readings, parse_window
from lull.system.dbus import Bus, BusRefused, BusService, connect

SCRIPTING = BusService("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting")
_REPORTS = "org.kde.kwin.Lull"


async def watch_windows(every: float) -> Readings:
    front: ProbeReading | None = None
    script = f"lull-{os.getpid()}"

    def take_report(message: Message) -> Message | None:
        nonlocal front
        if (message.interface, message.member, message.signature) != (_REPORTS, "Report", "s"):
            return None
        front = parse_window(message.body[0])
        bus.news.set()
        return Message.new_method_return(message)

    async with connect() as bus:
        bus.connection.add_message_handler(take_report)
        await bus.follow(SCRIPTING.name)
        try:
            with tempfile.NamedTemporaryFile(
                "w", prefix="lull-", suffix=".js", dir=os.environ.get("XDG_RUNTIME_DIR")
            ) as file:
                file.write(f"const LULL = {json.dumps(bus.connection.unique_name)};\n")
                file.write((files(__package__) / "kwin_script.js").read_text())
                file.flush()
                await bus.call(SCRIPTING, "unloadScript", "s", script)
                await bus.call(SCRIPTING, "loadScript", "ss", file.name, script)
                await bus.call(SCRIPTING, "start")
                while front is None:  # KWin loads the script asynchronously.
                    await bus.wait(every)
            while await bus.call(SCRIPTING, "isScriptLoaded", "s", script):
                yield front
                await bus.wait(every)
            raise LullError("KWin has dropped Lull's script, which is being loaded again.")
        except BusRefused as error:
            raise LullError("KWin does not answer. Start Lull in your Plasma session.") from error
        finally:
            await _unload(bus, script)


async def _unload(bus: Bus, script: str) -> None:
    with suppress(LullError, TimeoutError):  # If KWin has exited, the script is gone too.
        async with asyncio.timeout(1):
            await bus.call(SCRIPTING, "unloadScript", "s", script)
