"""`lull sensor` on a real desktop, for a real server that has none."""

import signal

import pytest

from tests.support.desktops import PROMPT, needs_dunst, needs_x11
from tests.support.ports import reserved_port
from tests.support.servers import LULL, PLAIN_CONFIG, TIMEOUT_SECONDS, eventually, run_lull

pytestmark = [needs_x11, needs_dunst]


@pytest.fixture
def desktop(session):
    session.start_x11()
    session.start_bus()
    session.start_dunst()
    session.work_in("Code", "gate.py")
    return session


def state(server):
    return server.api.get("/api/observer/state").json()


def test_it_waits_for_its_lull_outlives_a_restart_and_stops_cleanly(desktop, server):
    port = reserved_port()
    sensor = desktop.start(*LULL, "sensor", "--url", f"http://127.0.0.1:{port}", "--interval", "0.5", "--verbose")
    eventually(lambda: "Trying again" in desktop.log)
    for _ in range(2):
        server.start(port=port)
        eventually(lambda: state(server)["active_window"] == "Code — gate.py")
        server.stop(kill=True)
    sensor.send_signal(signal.SIGTERM)
    assert sensor.wait(TIMEOUT_SECONDS) == 0
    assert "Traceback" not in desktop.log


def test_it_shows_pop_ups_passes_on_presses_and_keeps_private_windows_to_itself(desktop, server):
    server.home.config.write_text(PLAIN_CONFIG + PROMPT)
    server.start("--host", "127.0.0.2")  # To the sensor, another machine.
    token = server.api.post("/api/tokens", json={"scope": "device", "name": "laptop"}).json()["token"]
    desktop.start("env", f"LULL_TOKEN={token}", *LULL, "sensor", "--url", server.url, "--verbose")
    eventually(lambda: state(server)["device"] == "laptop")

    def pop_up(content, **fields):
        id = server.api.post("/api/messages", json={"content": content, "urgency": 5, **fields}).json()["id"]
        eventually(lambda: server.api.get(f"/api/messages/{id}").json()["status"] == "delivered")
        eventually(desktop.popups_on_screen)
        return f"/api/messages/{id}"

    question = pop_up("Run it?", choices=["Allow", "Deny"])
    desktop.press_button("Allow")
    eventually(lambda: server.api.get(question).json()["answer"] == "Allow" and not desktop.popups_on_screen())
    server.api.delete(pop_up("Never mind"))
    eventually(lambda: not desktop.popups_on_screen())
    reminder = pop_up("Stand up")
    desktop.press_button("Snooze")
    eventually(lambda: server.api.get(reminder).json()["status"] == "held")
    pop_up("Disk at 71%", sender="cron")
    desktop.press_button("Not useful")
    eventually(lambda: "cron" in server.api.get("/api/timing").text)

    server.api.put("/api/settings/interruption-mode", json={"mode": "focus"}).raise_for_status()
    posts = [{"content": f"retry {number}", "sender": "flaky"} for number in range(12)]
    ids = [server.api.post("/api/messages", json=post).json()["id"] for post in posts]
    server.api.post("/api/show-everything")
    eventually(lambda: state(server)["unread"] == 11)
    server.api.delete(f"/api/messages/{ids[-1]}")
    eventually(lambda: state(server)["unread"] == 10)
    assert desktop.past_popups()[-1]["body"] == "• flaky (11): retry 10"

    desktop.work_in("KeePassXC", "Bank")
    eventually(lambda: state(server)["active_window"] is None)
    assert "gate.py" in desktop.log
    assert "Bank" not in desktop.log

    desktop.stop(desktop.x_server)
    eventually(lambda: not state(server)["sees_desktop"])


@pytest.mark.needs("tesseract")
def test_it_reads_the_screen_prints_none_of_it_and_stops_on_ctrl_c(desktop, server):
    server.start()
    page = ("xterm", "-fa", "DejaVu Sans Mono", "-fs", "20", "-geometry", "30x4", "-T", "Notes", "-hold")
    desktop.start(*page, "-e", "echo", "quarterly planning notes")
    sensor = desktop.start(*LULL, "sensor", "--ocr", "--ocr-provider", "tesseract", "--ocr-interval", "0.3", "-v")
    eventually(lambda: "planning" in (state(server)["screen_context"] or ""))
    sensor.send_signal(signal.SIGINT)
    assert sensor.wait(TIMEOUT_SECONDS) == 0
    assert "planning" not in desktop.log
    assert "Traceback" not in desktop.log


def test_a_refused_token_ends_it_with_the_reason(desktop, server):
    server.start()
    done = run_lull("sensor", env={"LULL_TOKEN": "tk_wrong"})
    assert (done.returncode, "valid token" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--interval", "0"], 2, "--interval"),
        (["--idle-timeout", "soon"], 2, "--idle-timeout"),
        (["--ocr", "--ocr-provider", "eyes"], 2, "--ocr-provider"),
        (["--url", "studio"], 2, "not Lull's address"),
        ([], 1, "DISPLAY"),
    ],
)
def test_what_waiting_cannot_mend_is_refused_in_one_line(arguments, status, cause):
    done = run_lull("sensor", *arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (status, True)
