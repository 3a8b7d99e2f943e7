"""Lull as a stranger installs it: outside the checkout, and with nothing else in the environment."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters
from websockets.sync.client import connect

from tests.support import servers
from tests.support.browser import PAGES

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def build_wheel(folder):
    run("uv", "build", "--quiet", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def install(folder, monkeypatch, *what):
    """From now on `server` and `lull` run what was installed. Returns its environment."""
    venv = folder / "venv"
    run("uv", "venv", "--quiet", "--python", sys.executable, venv)
    run("uv", "pip", "install", "--quiet", "--python", venv, *what)
    monkeypatch.chdir(folder)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setattr(servers, "LULL", [str(venv / "bin/lull")])
    return venv


def lull(*arguments, **options):
    done = servers.run_lull(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_holding_and_delivery(server):
    def status(message):
        return server.api.get(f"/api/messages/{message['id']}").json()["status"]

    headers = {"Authorization": f"Bearer {server.token}"}
    with connect(server.url.replace("http", "ws") + "/ws", additional_headers=headers, proxy=None) as socket:
        socket.send(json.dumps({"type": "hello", "device": "laptop", "can_show": True}))
        lull("focus", "50m")
        sent = json.loads(lull("notify", "It is **installed**", "--json"))
        assert status(sent) == "held"
        assert "focus block" in lull("status").lower()
        assert "It is installed" in lull("inbox")
        lull("focus", "off")
        while (shown := json.loads(socket.recv(servers.TIMEOUT_SECONDS)))["type"] != "proactive":
            pass
        assert shown["content"] == "It is **installed**"
        socket.send(json.dumps({"type": "ack", "delivery_id": shown["delivery_id"]}))
        servers.eventually(lambda: status(sent) == "delivered")


def check_cockpit(server):
    pages = "".join(server.api.get(f"/cockpit/{name}").raise_for_status().text for name in PAGES)
    files = set(re.findall(r'"(/static/[^"]+)"', pages))
    assert {Path(file.partition("#")[0]).suffix for file in files} >= {".css", ".js", ".svg"}
    assert {server.api.get(file).status_code for file in files} == {200}


def check_setup(server):
    assert "Done. Working 08:00-16:00" in lull("setup", "hours", input="y\n8am-4pm\n\n\n")
    assert "08:00-16:00" in server.home.config.read_text()


def check_mcp(server):
    async def notify():
        async with Client(StdioServerParameters(command=servers.LULL[0], args=["mcp"], env=home)) as client:
            return await client.call_tool("notify", {"message": "From an agent"})

    home = {"LULL_HOME": str(server.home.data_dir)}
    sent = asyncio.run(notify()).structured_content
    assert server.api.get(f"/api/messages/{sent['id']}").json()["content"] == "From an agent"
