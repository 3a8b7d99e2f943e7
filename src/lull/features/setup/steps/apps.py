"""Other apps' notifications."""

import asyncio
import sys

from lull.errors import LullError
from lull.features.apps.service import ONLY_ON_LINUX, OWN_SOUNDS
from lull.features.setup.steps.base import Answers, DoesNotApply, Finding, Outcome, SetupStep

_FOUND_WITHIN = 3.0
"""A page is waiting."""
_READY_WITHIN = 10.0


class AppsStep(SetupStep):
    name = "apps"
    title = "Other apps' notifications"
    about = (
        "Chat, mail and web pages wait for a break: the end of a meeting, a change of task, or your return to the "
        "desk. Calls, alarms and the app in front still show at once."
    )
    action = "Hold them"
    command = "lull apps on"

    async def find(self) -> Finding:
        if sys.platform != "linux":
            raise DoesNotApply(ONLY_ON_LINUX)
        from lull.features.apps.desktops import WRAPPED, find_server, what_is_missing
        from lull.system.dbus import connect

        try:
            async with asyncio.timeout(_FOUND_WITHIN), connect() as bus:
                server = await find_server(bus)
        except TimeoutError:
            raise LullError("The notification service does not answer. Restart it, or log in again") from None
        except LullError as error:
            raise DoesNotApply(str(error)) from error
        if (server.is_gated or server.will_be_gated) and self._host.settings.apps.enabled:
            return Finding("done", f"Lull sees each notification before {server.name or 'the desktop'} shows it.")
        if server.is_gnome:
            return Finding("to_do", "Found GNOME. Lull adds a Shell extension, which loads at your next login.")
        if server.is_plasma:
            return Finding("to_do", "Found Plasma. Lull adds one entry to its notification settings.")
        if server.name in WRAPPED:
            return Finding(
                "to_do", f"Found {server.name}, which shows your notifications. Lull restarts it behind itself."
            )
        if server.name:
            raise DoesNotApply(what_is_missing(server))
        return Finding("to_do", "No notification service is running yet. Lull asks the desktop to start its own.")

    async def run(self, answers: Answers) -> Outcome:
        from lull.features.apps.setup import prove, set_up

        result = await set_up()
        self._change_settings({"apps": {"enabled": True}})
        if not result.is_ready:
            return Outcome(" ".join(result.lines), "waiting")
        await prove(_READY_WITHIN)
        return Outcome(" ".join(["It works: Lull caught a test notification.", *result.lines, OWN_SOUNDS]))
