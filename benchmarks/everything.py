"""What all of Lull's processes cost while it waits with everything on: python -m benchmarks.compare everything"""

import time
from collections.abc import Iterator
from pathlib import Path

from lull.features.agents.service import NAMED_WITHIN
from lull.features.github.service import ASKED_EVERY
from lull.settings.file import load_settings
from lull.settings.home import Home
from tests.support.everything import Everything, everything_on
from tests.support.servers import eventually

from . import harness
from .harness import Figure

WINDOW = ASKED_EVERY
"""All else that Lull polls comes round a whole number of times in it, but for CalDAV."""
SETTLES_FOR = NAMED_WITHIN
KEY_EVERY = 20


def everything(folder: Path) -> Iterator[Figure]:
    (home := Home.at(folder)).create()
    with everything_on(home) as scene:
        scene.start()
        with scene.open_tab(in_front=False):
            _leave_things_waiting(scene)
            time.sleep(SETTLES_FOR)
            ours, others = _processes(scene)
            asked = len(scene.github.server.asked)
            spent = _spent_while_typing(scene, ours | others)
            assert len(scene.github.server.asked) > asked
            _check_still_waiting(scene)

            shares = {name: seconds / WINDOW * 100 for name, seconds in spent.items()}
            every = load_settings(home).jobs.calendar_scan.every
            memory = {name: [harness.megabytes(pid, field) for field in ("Rss", "Pss")] for name, pid in ours.items()}
            shares["a CalDAV account"] = _seconds_to_read_caldav(scene) / every * 100

    caused = ", ".join(f"{name} {shares.pop(name):.3f}" for name in others)
    for name, share in shares.items():
        yield Figure(f"Everything on, CPU: {name}", share, "%")
    yield Figure("Everything on, CPU: the processes that stay", sum(shares[name] for name in ours), "%")
    yield Figure("Everything on, CPU in all", sum(shares.values()), "%", most=0.3, note=f"not Lull's: {caused}")
    memory["in all"] = [sum(column) for column in zip(*memory.values(), strict=True)]
    for name, (resident, proportional) in memory.items():
        yield Figure(f"Everything on, memory: {name}", resident, "MB", note=f"PSS {proportional:.1f}")


def _leave_things_waiting(scene: Everything) -> None:
    """The costliest way to be idle: Lull watches a run and a result's terminal, and the wrapper watches Lull."""
    api = scene.server.api
    api.put("/api/focus", json={"duration": "1h"}).raise_for_status()
    scene.start_agent("working", "UserPromptSubmit")
    scene.start_agent("done", "UserPromptSubmit", "Stop")
    scene.session.run("notify-send", "-a", "Slack", "Kim", "anyone for lunch?")
    for page in ("now", "plan", "inbox"):
        api.get(f"/cockpit/{page}").raise_for_status()


def _check_still_waiting(scene: Everything) -> None:
    api = scene.server.api
    held = {message["sender"] for message in api.get("/api/messages?status=held").json()["messages"]}
    runs = {run["state"] for run in api.get("/api/agents").json()["agents"]}
    assert held >= {"app:slack", "claude-code", "github"}, held
    assert (runs, scene.not_working()) == ({"running", "finished"}, [])
    assert api.get("/api/observer/state").json()["active_window"] == "Code — gate.py"
    assert scene.panel.shows("deep_work")


def _processes(scene: Everything) -> tuple[dict[str, int], dict[str, int]]:
    """Lull's lasting ones, and those of the user's that it asks things of."""
    wrapped = {harness.name_of(pid): pid for pid in harness.children(scene.wrapper.pid)}
    others = {"dunst": wrapped.pop("dunst"), "tmux": int(scene.tmux("display", "-p", "#{pid}"))}
    others |= {"session bus": scene.session.bus.pid, "X": scene.session.x_server.pid}
    ours = {"server": scene.server.process.pid, "wrapper": scene.wrapper.pid}
    return ours | {f"wrapper's {name}": pid for name, pid in wrapped.items()}, others


def _spent_while_typing(scene: Everything, processes: dict[str, int]) -> dict[str, float]:
    server = scene.server.process.pid

    def read() -> dict[str, float]:
        eventually(lambda: not harness.children(server))  # One that has not ended would be left out.
        lasting = {name: harness.own_seconds(pid) for name, pid in processes.items()}
        return lasting | {"gh, task and tmux": sum(map(harness.ended_seconds, (server, scene.wrapper.pid)))}

    before, began = read(), time.monotonic()
    while (left := began + WINDOW - time.monotonic()) > 0:
        scene.session.press_a_key()  # Lull does less for a user who is away.
        time.sleep(min(left, KEY_EVERY))
    return {name: seconds - before[name] for name, seconds in read().items()}


def _seconds_to_read_caldav(scene: Everything) -> float:
    """Events and tasks. A new interval has the tasks read at once, and the job reads the events."""
    server = scene.server
    before = harness.own_seconds(server.process.pid) + harness.ended_seconds(server.process.pid)
    scene.caldav.delete("/kim/work/room.ics").raise_for_status()
    server.api.patch("/api/settings", json={"jobs": {"calendar_scan": {"every": "1h"}}}).raise_for_status()
    server.api.post("/api/jobs/calendar_scan/run").raise_for_status()
    eventually(lambda: not harness.children(server.process.pid))
    seconds = harness.own_seconds(server.process.pid) + harness.ended_seconds(server.process.pid) - before
    assert "0 open tasks" in server.api.get("/api/observer/state").text
    return seconds
