"""A running Lull with a scripted model."""

import json
import re
from datetime import UTC, datetime

import pytest

from lull.settings.jobs import JOB_NAMES
from tests.support.model_server import ModelServer
from tests.support.servers import running_lull


@pytest.fixture
def model():
    with ModelServer() as model:
        yield model


@pytest.fixture
async def with_model(home, model):
    write_config(home, model)
    async with running_lull(home) as live:
        yield live


def write_config(home, model, more="", jobs=()):
    """Only the jobs that are named run by themselves, so that no other takes a reply from the script."""
    llm = f'[llm]\nbase_url = "{model.url}"\nmain_model = "large"\ncheap_model = "small"\n{more}'
    others = "".join(f"[jobs.{name}]\nenabled = false\n" for name in JOB_NAMES if name not in jobs)
    home.config.write_text(f'timezone = "UTC"\nquiet_hours = ""\n{llm}{others}')


def configure(live, section="llm", **values):
    live.hub.edit_settings(lambda document: document.setdefault(section, {}).update(values))


async def post(live, path, **body):
    answer = await live.api.post(path, json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


async def chat(live, text):
    """The last line of the stream: the stored reply under "message", or an "error"."""
    answer = await live.api.post("/api/chat", json={"text": text})
    assert answer.status_code == 200, answer.text
    return json.loads(answer.text.splitlines()[-1])


async def use_calendar(live, *events):
    """Each event is a title and its start; it lasts half an hour."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number, (title, start) in enumerate(events):
        begins = f"DTSTART:{datetime.fromtimestamp(start, UTC):%Y%m%dT%H%M%SZ}"
        lines += ["BEGIN:VEVENT", f"UID:{number}", f"SUMMARY:{title}", begins, "DURATION:PT30M", "END:VEVENT"]
    live.hub.home.resolve("work.ics").write_text("\r\n".join([*lines, "END:VCALENDAR"]))
    live.hub.edit_settings(lambda document: document.update(calendars=[{"url": "work.ics"}]))
    await live.lull.calendars.scan()


def data_in(message):
    """What a message of a request holds as quoted data."""
    return json.loads(re.findall(r"<data>([\[{\"].*)</data>", message["content"])[-1])


def notice(live, name="Model"):
    condition = live.conditions.get(name)
    return condition.detail if condition and condition.level == "problem" else None
