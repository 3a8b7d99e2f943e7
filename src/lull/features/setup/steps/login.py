"""Starting at login."""

import sys

from lull.errors import LullError
from lull.features.setup.login.launch import Launch, unpassed_keys, was_started_at_login
from lull.features.setup.login.systems import this_system
from lull.features.setup.steps.base import Answers, Finding, Outcome, SetupStep
from lull.system.processes import run_program
from lull.system.threads import in_thread

_STARTS_WITHIN = 60.0
_RUNNING = "Lull starts at each login, and is running as that service now."


class LoginStep(SetupStep):
    name = "login"
    title = "Start at login"
    about = "Lull then runs in the background whenever you are logged in, with no terminal to keep open."
    action = "Start at login"
    command = "lull service install"

    async def find(self) -> Finding:
        if not this_system().entry(self._host.home).exists():
            return Finding("to_do", "Until then, Lull runs only when you start it.")
        return Finding("done", _RUNNING if was_started_at_login() else "Lull starts by itself at your next login.")

    async def run(self, answers: Answers) -> Outcome:
        """This Lull keeps running, so the proof is that what a login will run does start."""
        launch = Launch.of_this_lull(sys.argv[1:])
        trial = [str(launch.python), *launch._replace(arguments=("--version",)).python_arguments]
        try:
            await run_program(trial, timeout=_STARTS_WITHIN, name=str(launch.python))
        except LullError as error:
            raise LullError(f"A login could not start Lull, as {error}. Install Lull again") from error
        said = await in_thread(this_system().install, launch, False)
        by_hand = "Lull tried that command, and it works. This Lull was started by hand, so leave its terminal open."
        return Outcome(" ".join([*said, _RUNNING if was_started_at_login() else by_hand, *unpassed_keys()]))
