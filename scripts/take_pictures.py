"""Takes docs/bundle.png and docs/cockpit.png: python -m scripts.take_pictures [bundle] [cockpit]

Both show the real program with invented messages. Needs the programs of .ci/run, and the font Inter.
"""

import asyncio
import shutil
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageGrab
from playwright.async_api import async_playwright

from lull.settings.home import Home
from lull.store.sessions import issue_link
from lull.web.demo.stage import staged
from lull.web.server import listening
from scripts.write_reference import DOCS
from tests.support import apps
from tests.support.desktops import Session, login
from tests.support.servers import Server, eventually

DUNST = """[global]
font = Inter 15
markup = full
format = "<b>%s</b>\\n%b"
width = 900
height = 700
offset = 20x20
scale = 1
padding = 24
horizontal_padding = 28
line_height = 9
frame_width = 2
frame_color = "#5b55d6"
icon_position = off
show_indicators = no
[urgency_normal]
background = "#1f1e2b"
foreground = "#f1f0f7"
timeout = 600
[urgency_critical]
background = "#1f1e2b"
foreground = "#f1f0f7"
frame_color = "#5b55d6"
"""
NOTIFICATIONS = [
    ("Slack", "#random", "Lunch is at 12:30 today"),
    *(("Slack", "#deploys", f"staging is on build {number}") for number in range(811, 817)),
    ("Slack", "Priya", "Can you look at the checkout bug before the release?"),
    ("Thunderbird", "Weekly metrics", "Sign-ups are up 4% on last week"),
    ("Thunderbird", "Your invoice", "It is attached as a PDF"),
    ("Thunderbird", "Sam", "Does Thursday suit you for the design review?"),
]
RUNS = [
    ("codex", "finished", "api", "Speed up search", "Added two indexes. All 214 tests pass."),
    ("claude-code", "blocked", "shop", "Fix the checkout", "May I run npm run migrate?"),
]


def calendar_with_a_meeting_now() -> str:
    start, end = (f"{datetime.now(UTC) + timedelta(minutes=minutes):%Y%m%dT%H%M%SZ}" for minutes in (-20, 10))
    event = f"BEGIN:VEVENT\nUID:1\nSUMMARY:Planning\nDTSTART:{start}\nDTEND:{end}\nEND:VEVENT"
    return f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n"


def send_during_the_meeting(session: Session, server: Server) -> None:
    eventually(lambda: server.api.get("/api/observer/state").json()["user_state"] == "in_meeting")
    apps.await_gate(server)
    for app, title, body in NOTIFICATIONS:
        session.run("notify-send", "--app-name", app, title, body)
    for agent, event, project, task, text in RUNS:
        report = {"agent": agent, "run": project, "event": event, "project": project, "task": task, "text": text}
        server.api.post("/api/agents", json=report).raise_for_status()
    server.api.post("/api/messages", json={"sender": "ci", "content": "main passed in 4m 40s"}).raise_for_status()
    eventually(lambda: len(apps.stored(server, "held")) == len(NOTIFICATIONS))


def take_bundle() -> None:
    """Other apps notify through dunst during a meeting. The picture is the pop-up that comes when it ends."""
    with login() as session:
        (home := Home.at(session.folder / "home")).create()
        home.config.write_text(f'{apps.ENABLED}[[calendars]]\nurl = "work.ics"\n')
        home.resolve("work.ics").write_text(calendar_with_a_meeting_now())
        (config := session.folder / "dunstrc").write_text(DUNST)
        session.start_x11()
        session.start_bus()
        apps.wrap(session, ["dunst", "-config", config])
        server = Server(home)
        try:
            send_during_the_meeting(session, server.start(desktop=True))
            session.press_a_key()
            server.api.delete("/api/meeting").raise_for_status()
            eventually(session.popups_on_screen)
            time.sleep(1)  # dunst counts a pop-up before it has drawn it.
            screen = ImageGrab.grab()
        finally:
            server.stop()
    save(screen.crop(screen.getbbox()), "bundle.png")


async def take_cockpit() -> None:
    """The first page of `lull demo`, as it opens."""
    with TemporaryDirectory() as folder:
        async with (
            staged(Home.at(Path(folder))) as demo,
            listening(demo.lull, "127.0.0.1", 0) as url,
            async_playwright() as playwright,
        ):
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = await browser.new_page(viewport={"width": 1280, "height": 900}, device_scale_factor=1.25)
            await page.goto(url + issue_link(demo.lull.hub.db, demo.lull.hub.now()))
            await page.wait_for_selector("body[data-connected]")
            await page.screenshot(path=(shot := Path(folder, "shot.png")), animations="disabled")
            await browser.close()
        with closing(Image.open(shot)) as picture:
            save(picture, "cockpit.png")


def save(picture: Image.Image, name: str) -> None:
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        DOCS / name, optimize=True
    )


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["bundle", "cockpit"]
    if "cockpit" in wanted:
        asyncio.run(take_cockpit())
    if "bundle" in wanted:
        take_bundle()
