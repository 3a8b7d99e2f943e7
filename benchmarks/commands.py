"""The commands that run all day, timed as whole processes. Run: python -m benchmarks.commands"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from lull.settings.home import Home
from tests.support.servers import Server

RUNS = 40
TARGET_MS = 150
QUIET_HOOK_TARGET = 3.0
"""Times an empty Python."""
LULL = str(Path(sys.executable).with_name("lull"))
EVENT = {"session_id": "s", "cwd": "/code/api"}
PROMPT = {**EVENT, "hook_event_name": "Notification", "notification_type": "permission_prompt", "message": "May I?"}
TOOL_CALL = {**EVENT, "hook_event_name": "PostToolUse", "tool_response": "x" * 100_000}
TURN = {"type": "agent-turn-complete", "thread-id": "t", "last-assistant-message": "Done."}
COMMANDS = {
    "lull notify": (["notify", "build finished"], None),
    "hook, a prompt": (["hook", "claude-code"], PROMPT),
    "hook, a tool call": (["hook", "claude-code"], TOOL_CALL),
    "hook, Codex": (["hook", "codex", json.dumps(TURN)], None),
    "lull run -- true": (["run", "--", "true"], None),
    "lull status --format": (["status", "--format", "prompt"], None),
}


def measure(name: str, arguments: list[str], given: object) -> bool:
    wall, cpu = [], []
    for _ in range(RUNS + 1):
        began, spent = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([LULL, *arguments], input=json.dumps(given).encode(), capture_output=True, check=True)
        wall.append(1000 * (time.perf_counter() - began))
        cpu.append(1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - spent))
    wall, cpu = wall[1:], cpu[1:]  # The first run writes the bytecode.
    print(
        f"{name:36} median {median(wall):4.0f} ms   p95 {quantiles(wall, n=20)[-1]:4.0f} ms   CPU {median(cpu):4.0f} ms"
    )
    return median(wall) <= TARGET_MS


def compare_with_empty_python() -> bool:
    """In turns, so that both meet the same load."""
    commands = ([sys.executable, "-c", "pass"], [LULL, "hook", "claude-code"])
    walls: tuple[list[float], ...] = ([], [])
    for _ in range(RUNS):
        for command, wall in zip(commands, walls, strict=True):
            began = time.perf_counter()
            subprocess.run(command, input=json.dumps(TOOL_CALL).encode(), capture_output=True, check=True)
            wall.append(1000 * (time.perf_counter() - began))
    empty, hook = map(median, walls)
    print(f"A hook with nothing to report: {hook:.0f} ms, {hook / empty:.1f} x an empty Python's {empty:.0f} ms")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return hook <= QUIET_HOOK_TARGET * empty


def main() -> None:
    for name in ("PYTHONDONTWRITEBYTECODE", "LULL_URL", "LULL_TOKEN"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LULL_HOME"] = str(Path(folder, "home"))
        server = Server(Home.find()).start()
        try:
            met = [measure(name, *command) for name, command in COMMANDS.items()]
            met.append(compare_with_empty_python())
            # A hook exits 0 whatever happens, so only the server can say that it worked.
            assert len(server.api.get("/api/agents").json()["agents"]) == 2
        finally:
            server.stop()
        met += [measure(f"{name}, Lull down", *COMMANDS[name]) for name in ("lull notify", "hook, a prompt")]
    sys.exit(None if all(met) else f"A median is past {TARGET_MS} ms, or {QUIET_HOOK_TARGET} x an empty Python.")


if __name__ == "__main__":
    main()
