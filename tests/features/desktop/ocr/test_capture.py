"""Real windows, read by the real tesseract."""

import re
import signal
import sys

import pytest

from lull.errors import LullError
from lull.features.desktop.ocr.capture import capture
from lull.features.desktop.ocr.reader import ScreenReader, examine
from lull.features.desktop.probes.reading import ProbeReading
from lull.settings.ocr import OcrSettings
from tests.support.desktops import needs_bus, needs_x11
from tests.support.servers import PLAIN_CONFIG, eventually

pytestmark = pytest.mark.needs("tesseract")

READ_THE_SCREEN = """
import asyncio
from lull.features.desktop.probes.reading import ProbeReading
from lull.features.desktop.ocr.reader import ScreenReader
from lull.settings.home import Home
from lull.settings.ocr import OcrSettings

async def main():
    reader = ScreenReader(OcrSettings(), Home.find(), lambda: ProbeReading(app="Code", box=(-50, -50, 5000, 5000)))
    while "budget" not in (text := await reader.read()):
        await asyncio.sleep(0.2)
    print(text)

asyncio.run(main())
"""


def showing(text):
    return "sh", "-c", f"printf '\\n  {text}\\n'; sleep 600"


def open_xterm(session, app, text, place):
    style = "-fa", "DejaVu Sans Mono", "-fs", "14", "-geometry", f"40x5{place}"
    session.start("xterm", "-class", app, "-T", "notes", *style, "-e", *showing(text))
    window = eventually(lambda: session.run("xdotool", "search", "--onlyvisible", "--class", app, check=False))
    session.run("xdotool", "windowactivate", "--sync", window.split()[-1])
    session.press_a_key()


@needs_x11
@needs_bus
def test_lull_reads_the_window_in_front_but_no_private_one_and_stores_nothing(session, server, home):
    def state():
        return server.api.get("/api/observer/state").json()

    home.config.write_text(f"{PLAIN_CONFIG}[ocr]\nenabled = true\ninterval = 0.2\n")
    session.start_x11()
    session.start_bus()
    open_xterm(session, "KeePassXC", "correct horse battery", "+0+0")
    open_xterm(session, "Code", "Quarterly budget review", "+0+400")
    server.start(desktop=True)
    eventually(lambda: "Quarterly budget review" in (state()["screen_context"] or ""))
    assert "horse" not in state()["screen_context"]

    session.run("wmctrl", "-x", "-a", "KeePassXC")
    eventually(lambda: not state()["screen_context"])
    server.stop()
    assert not any(b"Quarterly" in file.read_bytes() for file in home.data_dir.rglob("*") if file.is_file())


@needs_x11
@pytest.mark.needs("strace")
def test_reading_the_screen_opens_no_file_for_writing(session):
    session.start_x11()
    open_xterm(session, "Code", "Quarterly budget review", "+0+0")
    trace = session.folder / "trace"
    strace = "strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=open,openat,openat2,creat,execve"
    assert "Quarterly budget review" in session.run(*strace, sys.executable, "-B", "-c", READ_THE_SCREEN)
    calls = trace.read_text().splitlines()
    assert any("traineddata" in call for call in calls), "tesseract itself was traced"
    assert [call for call in calls if re.search(r"O_WRONLY|O_RDWR|creat\(", call) and '"/dev/null"' not in call] == []


@pytest.mark.needs("sway", "foot", "grim", "setpriv")
async def test_on_sway_the_focused_window_is_read_and_not_the_one_beside_it(session, home, monkeypatch):
    session.start_sway()
    for app, text in (("vault", "correct horse battery"), ("code", "Quarterly budget review")):
        session.start("foot", "-a", app, "-f", "DejaVu Sans Mono:size=14", *showing(text))
        eventually(lambda app=app: f'"app_id": "{app}"' in session.run("swaymsg", "-r", "-t", "get_tree"))
    reader = ScreenReader(OcrSettings(), home, lambda: ProbeReading(app="code"))
    while "Quarterly budget review" not in (text := await reader.read()):
        pass
    assert "horse" not in text

    monkeypatch.delenv("SWAYSOCK")
    with pytest.raises(LullError, match="whole_screen = true"):
        await capture(None, whole_screen=False)
    assert "horse" in await ScreenReader(OcrSettings(whole_screen=True), home, lambda: ProbeReading(app="code")).read()


@needs_x11
async def test_what_is_missing_is_named_with_its_fix(session, home, monkeypatch):
    with pytest.raises(LullError, match="no screen to read"):
        await examine(OcrSettings(), home)
    session.start_x11(window_manager=False)
    session.x_server.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as hasty, pytest.raises(LullError, match="display does not answer"):  # noqa: PT012
        hasty.setattr("lull.features.desktop.ocr.capture.TIMEOUT_SECONDS", 0.1)
        await examine(OcrSettings(), home)
    session.x_server.send_signal(signal.SIGCONT)
    await examine(OcrSettings(), home)
    with pytest.raises(LullError, match="Is its data for 'tlh' installed"):
        await examine(OcrSettings(languages="tlh"), home)
    session.set("PATH", str(session.folder))
    with pytest.raises(LullError, match="apt install tesseract-ocr"):
        await examine(OcrSettings(), home)
    session.stop(session.x_server)
    with pytest.raises(LullError, match="cannot be captured"):
        await examine(OcrSettings(), home)
