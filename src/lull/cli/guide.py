"""`lull setup` as a dialogue. The running Lull finds, runs and remembers the steps, and this asks and prints."""

import os
import shutil
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lull.cli.asking import TRIES, NoAnswer, agrees, ask
from lull.client.api import Client
from lull.client.claim import is_claimed, running_address
from lull.errors import BadInput, LullError
from lull.features.setup.login.launch import Launch, unpassed_keys
from lull.features.setup.login.systems import this_system
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.text import one_line

Step = dict[str, Any]

_STEP_ENDS_WITHIN = 300.0
_STARTS_WITHIN = 30.0
_POPUP_SHOWS_WITHIN, _NEXT_POPUP_WITHIN = 5.0, 65.0
_WIDEST = 100
_WORDS = {
    "done": "Done.",
    "failed": "That did not work.",
    "waiting": "Nearly done.",
    "unavailable": "Not here.",
    "skipped": "Skipped.",
}
_START_BY_HAND = "Start it in another terminal, with `./run` or `lull serve`, and then run `lull setup` again"
_ELSEWHERE = (
    "LULL_URL names a Lull on another machine, so run `lull setup` there. On this one, `lull sensor` reports the "
    "desktop to it, `lull apps on` holds other apps' notifications, and `lull hook install` connects coding agents"
)


def guide(home: Home, only: str | None) -> bool:
    """Offers every step that is left, or only the named one. Returns whether all that was tried worked."""
    if not is_claimed(home):
        if os.environ.get("LULL_URL"):
            raise LullError(_ELSEWHERE)
        _start_lull(home)
        only = None if only == "login" else only
    client = Client.find(_STEP_ENDS_WITHIN)
    if only:
        step = _look(client, only)
        _heading(step["title"])
        return _offer(client, step)

    _tell("Lull holds what can wait, and delivers it at a break in your work. Each step here can be skipped.")
    names = [step["name"] for step in client.get("/api/setup")["steps"]]
    failed = []
    for number, name in enumerate(names, 1):
        step = _look(client, name)  # Afresh, as the cockpit may be in use too.
        _heading(f"{number}/{len(names)}  {step['title']}")
        if step["progress"] == "done":
            _report(step)
        elif step["progress"] == "skipped":
            _tell(f"Skipped before. `lull setup {name}` offers it again.")
        elif not _offer(client, step):
            failed.append(name)
    print()
    if failed:
        _tell(f"To try again: {', '.join(f'`lull setup {name}`' for name in failed)}.")
    _tell("That is all. Work as usual: `lull inbox` lists what is waiting, and `lull setup --undo` takes Lull out.")
    return not failed


def _start_lull(home: Home) -> None:
    load_settings(home)  # A wrong setting is better seen here than in a log.
    system = this_system()
    if not system.can_start_now():
        raise LullError(f"Lull is not running. {_START_BY_HAND}")
    _tell("Lull is not running, and set-up needs it. It can run in the background, with no terminal to keep open.")
    if not agrees("Start it now, and at each login?", usual=True):
        raise LullError(_START_BY_HAND)
    home.create()
    for line in (*system.install(Launch.of_this_lull(["serve"])), *unpassed_keys()):
        _tell(line)
    if not _comes_true(lambda: bool(running_address(home)), _STARTS_WITHIN):
        raise LullError("Lull did not start. Its log, or `lull serve` in a terminal, says why")
    _tell("Lull is running.")
    print()


def _offer(client: Client, step: Step) -> bool:
    """False if it was tried and failed."""
    if step["progress"] == "unavailable":
        _report(step)
        return True
    _tell(step["about"])
    _tell(step["detail"])
    is_new = step["progress"] != "done"
    if not agrees("Set this up?" if is_new else "Run it again?", usual=True):
        if is_new:
            client.request("POST", f"{_path(step)}/skip")
            _tell(f"Skipped. `lull setup {step['name']}` offers it again.")
        return True
    for _ in range(TRIES):
        try:
            step = _DIALOGUES.get(step["name"], _fill_in)(client, step)
        except BadInput as error:
            _tell(f"{str(error).rstrip('.')}.")
            if agrees("Try again?", usual=True):
                continue
            client.request("POST", f"{_path(step)}/skip")
            _tell(f"Skipped. `lull setup {step['name']}` offers it again.")
            return True
        _report(step)
        return step["progress"] in ("done", "waiting")
    return False


def _fill_in(client: Client, step: Step) -> Step:
    choices = step["choices"]
    is_implied = len(choices) == 1 and choices[0]["is_on"] and not step["entries"]
    chosen = [each["value"] for each in choices if is_implied or agrees(f"{each['label']}?", each["is_on"])]
    typed = {entry["name"]: _type(entry) for entry in step["entries"]}
    for entry in step["entries"]:
        entry["value"] = entry["value"] and typed[entry["name"]]  # After a typo, Enter keeps the good answers.
    return dict(client.request("POST", _path(step), {"chosen": chosen, "typed": typed}))


def _type(entry: dict[str, Any]) -> str:
    if entry["value"]:
        return str(ask(f"{entry['label']} [{entry['value']}]") or entry["value"])
    text = ask(f"{entry['label']}, such as {entry['example']} (Enter for none)").strip("\"'")
    # The server has a working folder of its own.
    return str(Path(text).resolve()) if text and entry["is_path"] and text[0] != "~" and "\0" not in text else text


def _test_popup(client: Client, step: Step) -> Step:
    def was_sent() -> bool:
        return bool(_look(client, step["name"])["question"])

    client.request("POST", _path(step), {})
    if not _comes_true(was_sent, _POPUP_SHOWS_WITHIN):
        _tell(_look(client, step["name"])["detail"])
        if not (agrees("Wait a minute for it?", usual=True) and _comes_true(was_sent, _NEXT_POPUP_WITHIN)):
            return step | {"progress": "failed", "detail": "`lull doctor` finds what is in the way."}
    was_seen = agrees("A pop-up named “A test” was sent. Did you see it?", usual=None)
    client.request("POST", "/api/setup", {"step": "seen" if was_seen else "missed"})
    return _look(client, step["name"])


def _add_calendar(client: Client, step: Step) -> Step:
    from lull.cli.adding_calendar import add_calendar, ask_for_calendar

    if step["progress"] in ("to_do", "skipped") or agrees("Add another calendar?", usual=False):
        try:
            add_calendar(ask_for_calendar(ask), ask)
        except NoAnswer:
            raise
        except LullError as error:  # A server that does not answer is most often a mistyped one.
            raise BadInput(str(error)) from error
    return _fill_in(client, step)


_DIALOGUES = {"popup": _test_popup, "calendar": _add_calendar}


def _look(client: Client, name: str) -> Step:
    return dict(client.get(_path({"name": name})))


def _path(step: Step) -> str:
    return f"/api/setup/steps/{step['name']}"


def _comes_true(check: Callable[[], bool], within: float) -> bool:
    give_up = time.monotonic() + within
    while not (is_true := check()) and time.monotonic() < give_up:
        time.sleep(0.2)
    return is_true


def _report(step: Step) -> None:
    _tell(f"{_WORDS.get(step['progress'], '')} {step['detail']}".strip())


def _heading(title: str) -> None:
    print(f"\n{title}\n{'-' * len(title)}")


def _tell(text: str) -> None:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    print(textwrap.fill(one_line(text), width, break_long_words=False, break_on_hyphens=False), flush=True)
