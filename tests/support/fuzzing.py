"""Schemathesis over every route, with everything on. Made-up input names commands, files and hosts, so this runs only
in the sandbox that `sandboxed` makes: python -m tests.support.fuzzing EXAMPLES
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.web.cockpit.catalogue import PARTS
from lull.web.cockpit.parts import Page
from lull.web.rule_form import rule_ids
from tests.support.everything import everything_on
from tests.support.model_server import ModelServer

ROOT = Path(__file__).parents[2]
SWITCH_THINGS_OFF = "^/api/(forget$|settings$|setup|pause|calendars|apps$|model$)"
"""These go last, so that the other routes meet a Lull that has everything on."""


def sandboxed(*command):
    """With no network but its own loopback, none of this machine's processes, and of its files only the programs."""
    programs = {ROOT, sys.prefix, sys.base_prefix, *filter(None, sys.path), "/usr", "/etc", "/bin", "/lib", "/lib64"}
    mounts = [word for path in sorted(map(str, programs)) for word in ("--ro-bind-try", path, path)]
    private = ["--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    private += ["--uid", "65534", "--gid", "65534"]  # As root, xterm gives its terminal to a group that is not there.
    environment = ["--clearenv", "--setenv", "PATH", f"{Path(sys.executable).parent}:/usr/bin:/bin"]
    return ["bwrap", *private, *mounts, *environment, "--chdir", ROOT, *command]


def run_schemathesis(server, description, folder, *options, config=""):
    (folder / "openapi.json").write_text(json.dumps(description))
    (folder / "schemathesis.toml").write_text(config)
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", server.url, *options]
    command += ["--header", f"Authorization: Bearer {server.token}", "--checks", "not_a_server_error"]
    command += ["--suppress-health-check", "all", "--warnings", "off", "--request-timeout", "60"]
    return subprocess.run(command, cwd=folder, env={**os.environ, "no_proxy": "*"}).returncode == 0


def fill(everything, model):
    """Something for each route to act on. Returns the ids, by the part of a path that comes before them."""
    api = everything.server.api

    def post(path, **body):
        return api.post(path, json=body).raise_for_status().json()

    api.put("/api/model", json={"base_url": model.url, "main_model": "large"}).raise_for_status()
    everything.start_agent("running", "UserPromptSubmit")
    everything.start_agent("finished", "Stop")
    everything.session.run("notify-send", "-a", "Slack", "Kim", "lunch?")
    for urgency in range(1, 6):
        post("/api/messages", content=f"Urgency {urgency}", urgency=urgency, choices=["Yes", "No"])
    post("/api/show-everything")
    goals = [post("/api/goals", title=f"Goal {number}", target=10)["id"] for number in range(5)]
    messages = api.get("/api/messages").json()["messages"]
    tasks = json.loads(everything.session.run(sys.executable, "-m", "lull", "tasks", "--json"))["tasks"]
    keys = [f"goal-{goals[0]}", *(f"task-{task['id']}" for task in tasks[:4])]
    return {
        "messages": [message["id"] for message in messages],
        "deliveries": [message["delivery_id"] for message in messages if message["delivery_id"]],
        "goals": list(map(str, goals)),
        "progress": [1, 2, 3],
        "memories": [post("/api/memories", text=f"Note {number}")["id"] for number in range(5)],
        "rules": rule_ids(load_settings(everything.home).rules),
        "jobs": [job["name"] for job in api.get("/api/jobs").json()["jobs"]],
        "calendars": ["work"],
        "places": ["here"],
        **dict.fromkeys(("picks", "block", "open"), keys),
    }


def sharpened(description, ids):
    """As published, nearly every id would be a 404, and nearly every patch of the settings an unknown key."""
    for path, operations in description["paths"].items():
        for parameter in (each for operation in operations.values() for each in operation.get("parameters", ())):
            before, found, _ = path.partition(f"/{{{parameter['name']}}}")
            if found and (real := ids.get(before.rpartition("/")[2])):
                parameter["schema"] = {"anyOf": [{"enum": real}, parameter["schema"]]}
    settings = Settings.model_json_schema(ref_template="#/components/schemas/Setting{model}")
    description["components"]["schemas"] |= {f"Setting{name}": part for name, part in settings.pop("$defs").items()}
    body = description["paths"]["/api/settings"]["patch"]["requestBody"]["content"]["application/json"]
    body["schema"] = settings | {"maxProperties": 2}
    return description


@contextmanager
def denying_approvals(api):
    """A request for approval is answered only when the user has decided."""
    done = threading.Event()

    def deny():
        while not done.wait(1):
            for run in api.get("/api/agents").json()["agents"]:
                if run["state"] == "blocked":
                    api.post(f"/api/messages/{run['message_id']}/answer", json={"choice": "Deny"})

    threading.Thread(target=deny, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def failing_pages(api):
    """The cockpit is not in the description, but it has to show whatever the routes have stored."""
    pages = [f"/cockpit/{part.name}" for part in PARTS if isinstance(part, Page)]
    return [page for page in pages if api.get(page).is_server_error]


def main(examples, *options):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "This is not the sandbox"
    # 503 is Lull's answer, with the cause, when it cannot reach an address that it was given.
    config = '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "3xx", "4xx", "503"]\n'
    folder = Path(tempfile.mkdtemp())
    (home := Home.at(folder / "home")).create()
    with everything_on(home) as everything, ModelServer() as model:
        everything.start()
        server, failures = everything.server, []
        description = sharpened(server.api.get("/openapi.json").json(), fill(everything, model))
        with denying_approvals(server.api):
            for which in ("--exclude-path-regex", "--include-path-regex"):
                depth = ("--max-examples", examples, "--phases", "examples,coverage,fuzzing", *options)
                if not run_schemathesis(server, description, folder, which, SWITCH_THINGS_OFF, *depth, config=config):
                    failures.append(which)
                failures += failing_pages(server.api)
        print(server.log)
        assert not failures, failures
        assert "Traceback" not in server.log


if __name__ == "__main__":
    main(*sys.argv[1:])
