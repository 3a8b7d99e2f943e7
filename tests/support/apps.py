"""Other apps and their desktops, for the tests of the gate on notifications."""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from shutil import which

from lull.features.apps.notification import Notification
from lull.system.dbus import NOTIFICATIONS
from tests.support.desktops import DUNST_CONFIG, PROMPT
from tests.support.servers import LULL, PLAIN_CONFIG, eventually

ENABLED = f"{PLAIN_CONFIG}{PROMPT}[apps]\nenabled = true\n"
BACKEND = "org.lull_guardian.Backend"
ROOM_FOR_A_BURST = '<limit name="max_replies_per_connection">50000</limit>'
"""As a session's own bus has."""
PAGE = b"""<title>A chat</title><script>
const clicked = [], open = {};
function tell(title, options) {
  return new Promise((shown) => {
    open[title] = new Notification(title, options);
    Object.assign(open[title], { onshow: shown, onclick: () => clicked.push(title) });
  }).then(() => true);
}</script>"""


def notification(app="Slack", title="Kim", body="anyone for lunch?", ref="run-1", actions=(), icon="", **hints):
    hints = {name.replace("_", "-"): value for name, value in hints.items()}
    return Notification(ref=ref, app=app, title=title, body=body, actions=actions, icon=icon, hints=hints)


def from_page(body="anyone for lunch?", site="chat.example.com", **more):
    """As Chromium sends it to dunst."""
    actions = [*more.pop("actions", ()), "default", "Activate", "settings", "Settings"]
    body = f'<a href="https://{site}/">{site}</a>\n\n{body}'
    return notification("Chromium", body=body, actions=actions, desktop_entry="chromium", **more)


class FakeDesktop:
    def __init__(self):
        self.calls = []
        self.listens = True

    async def click(self, ref):
        self.calls.append(("click", ref))
        return self.listens

    async def launch(self, key, name):
        self.calls.append(("launch", key.target, name))
        return True

    def settle(self, ref):
        self.calls.append(("settle", ref))

    def close(self, ref):
        self.calls.append(("close", ref))


class Dunst:
    name = "dunst"

    def __init__(self, session):
        self.session = session
        chooser, config = session.folder / "choose", session.folder / "dunstrc"
        chooser.write_text(f"#!/bin/sh\ngrep -F -f {session.folder}/button | head -n 1\n")
        chooser.chmod(0o700)
        config.write_text(DUNST_CONFIG.format(chooser=chooser))
        self.command = ["dunst", "-config", str(config)]

    def banners(self):
        return self.session.popups_on_screen()

    def press(self, action):
        (self.session.folder / "button").write_text(f",{action}]")
        self.session.run("dunstctl", "context")

    def clear(self):
        self.session.run("dunstctl", "close-all")


class Mako:
    name = "mako"

    def __init__(self, session):
        self.session = session
        session.start_sway()
        self.command = ["mako", "--ignore-timeout", "1"]

    def banners(self):
        return len(json.loads(self.session.run("makoctl", "list"))["data"][0])

    def press(self, action):
        self.session.run("makoctl", "invoke", action)

    def clear(self):
        self.session.run("makoctl", "dismiss", "--all")


def wrap(session, command):
    process = session.start(*LULL, "apps", "wrap", "--", *command)
    session.await_service(BACKEND)
    return process


def await_gate(server):
    eventually(lambda: server.api.get("/api/apps").json()["working"])


def stored(server, status=None):
    messages = server.api.get("/api/messages", params={"status": status, "limit": 1000}).json()["messages"]
    return [
        each for each in reversed(messages) if each["sender"].startswith("app:") and each["sender"] != "app:lull test"
    ]


def start_block(server):
    server.api.put("/api/focus", json={"duration": "1h"}).raise_for_status()


def send_and_listen(session, *arguments):
    """A notify-send that waits, and prints the action that was chosen."""
    return session.start("notify-send", "-A", "default=Open", *arguments, stdout=subprocess.PIPE, text=True)


class _PageServer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_):
        pass


@contextmanager
def chat_page():
    """In a Chromium with a window, as a headless one shows no notifications."""
    from playwright.sync_api import sync_playwright

    with ThreadingHTTPServer(("127.0.0.1", 0), _PageServer) as site, sync_playwright() as playwright:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        address = f"http://localhost:{site.server_port}"
        browser = playwright.chromium.launch_persistent_context(
            f"{os.environ['HOME']}/profile", executable_path=which("chromium"), headless=False, timeout=120_000
        )
        try:
            browser.grant_permissions(["notifications"], origin=address)
            (page := browser.pages[0]).goto(address)
            yield page
        finally:
            browser.close()
            site.shutdown()


def a_block_holds_all_and_clicks_get_through(session, desktop, server):
    with chat_page() as page:
        start_block(server)
        mail = send_and_listen(session, "-a", "Mail", "Sam", "the <b>report</b> &amp; more")
        page.evaluate("tell('Kim', {body: 'lunch <b>?', tag: 'kim'})")
        eventually(lambda: len(stored(server, "held")) == 2)
        page.evaluate("tell('Kim', {body: 'lunch at <1 & 2?', tag: 'kim', requireInteraction: true})")
        eventually(lambda: len(stored(server)) == 3)
        page.evaluate("tell('Ads', {body: 'never mind', requireInteraction: true})")
        eventually(lambda: len(stored(server, "held")) == 3)
        session.run("notify-send", "-a", "Slack", "-u", "critical", "Not so critical")
        slack = eventually(lambda: stored(server, "held")[3:])
        assert desktop.banners() == 0
        server.api.post(f"/api/messages/{slack[0]['id']}/dismiss")
        page.evaluate("open.Ads.close()")
        assert eventually(lambda: stored(server, "withdrawn"))[0]["content"] == "never mind"
        held = {m["sender"]: (m["title"], m["content"], m["urgency"]) for m in stored(server, "held")}
        assert held == {"app:mail": ("Sam", "the report & more", 3), "app:localhost": ("Kim", "lunch at <1 & 2?", 3)}
        assert desktop.banners() == 0

        session.run("notify-send", "-u", "critical", "-t", "600000", "-a", "Power", "Battery low")
        eventually(lambda: desktop.banners() == 1)
        desktop.clear()
        eventually(lambda: desktop.banners() == 0)

        server.api.delete("/api/focus")
        delivered = eventually(lambda: len(found := stored(server, "delivered")) == 2 and found)
        assert len({message["delivery_id"] for message in delivered}) == 1
        eventually(lambda: desktop.banners() == 1)
        ids = {message["sender"]: message["id"] for message in delivered}
        desktop.press(f"open-{ids['app:localhost']}")
        page.wait_for_function("clicked.includes('Kim')", polling=50)
        assert server.api.post(f"/api/messages/{ids['app:mail']}/open").json()["opened"]
        assert mail.communicate(timeout=60)[0].split()[0] == "default"
        eventually(lambda: desktop.banners() == 0)


def it_fails_open(session, desktop, server, how):
    start_block(server)
    session.run("notify-send", "-t", "600000", "held before the failure")
    eventually(lambda: stored(server, "held"))
    assert desktop.banners() == 0
    os.kill(server.process.pid, how)
    try:
        eventually(lambda: desktop.banners() == 1)
        desktop.clear()
        eventually(lambda: desktop.banners() == 0)
        session.run("notify-send", "-t", "600000", "sent after it")
        eventually(lambda: desktop.banners() == 1)
        desktop.clear()
    finally:
        os.kill(server.process.pid, signal.SIGCONT)
    if how == signal.SIGKILL:
        server.stop(kill=True)
        server.start(desktop=True)
    await_gate(server)
    eventually(lambda: server.api.post("/api/apps/test").is_success or desktop.clear())
    (kept,) = eventually(lambda: len(held := stored(server, "held")) == 1 and held)
    assert kept["content"] == "held before the failure"
    server.api.post(f"/api/messages/{kept['id']}/dismiss")
    eventually(lambda: desktop.banners() == 0)


def ask_bus(session, method, *arguments):
    where = ("--dest", "org.freedesktop.DBus", "--object-path", "/")
    return session.run(
        "gdbus", "call", "--session", *where, "-m", f"org.freedesktop.DBus.{method}", *arguments, check=False
    )


def daemon_pid(session, name=NOTIFICATIONS.name):
    answer = ask_bus(session, "GetConnectionUnixProcessID", name)
    return int(answer.split()[1].strip(",)")) if answer else None
