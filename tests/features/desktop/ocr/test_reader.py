import asyncio
import base64
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from lull.features.desktop import ocr
from lull.features.desktop.ocr import reader
from lull.features.desktop.ocr.capture import capture
from lull.features.desktop.ocr.providers import key_name
from lull.features.desktop.ocr.reader import ScreenReader, read_screen
from lull.features.desktop.probes.reading import ProbeReading
from lull.settings.ocr import OcrSettings
from lull.settings.secrets import write_secret
from tests.support.desktops import running
from tests.support.servers import soon
from tests.support.web_server import Answer, web_server

EDITOR = ProbeReading(app="Code", title="gate.py", box=(0, 0, 9, 9))


class Screen:
    """Its picture is its text, and the vision model answers with the picture."""

    def __init__(self, home, model):
        self.home, self.model = home, model
        self.window, self.picture, self.looks = EDITOR, b"def gate", 0
        self.texts, self.problems = [], []
        self.settings = OcrSettings(provider="openai-compatible", base_url=model.url, model="eyes", interval=0.002)

    def target(self):
        self.looks += 1
        return self.window

    async def capture(self, *_, **__):
        return self.picture

    def reading(self, **changes):
        settings = self.settings.model_copy(update=changes)
        return running(read_screen(settings, self.home, self.target, self.texts.append, self.problems.append))

    async def some_looks(self):
        enough = self.looks + 20
        await soon(lambda: self.looks > enough)


def transcribe(asked):
    url = json.loads(asked.body)["messages"][0]["content"][1]["image_url"]["url"]
    text = base64.b64decode(url.removeprefix("data:image/png;base64,")).decode()
    return Answer({"choices": [{"message": {"content": f"<think>Hm.</think>\n {text}\x1b\n\n"}}]})


@pytest.fixture
def screen(home, monkeypatch):
    monkeypatch.delenv("LULL_OCR_API_KEY", raising=False)
    with web_server(transcribe) as model:
        screen = Screen(home, model)
        monkeypatch.setattr("lull.features.desktop.ocr.reader.capture", lambda *box, **options: screen.capture())
        yield screen


async def test_an_unchanged_picture_or_a_blinking_cursor_is_not_read_again(screen):
    async with screen.reading():
        for picture in (b"def gate", b"def gate|", b"def gate"):
            screen.picture = picture
            await screen.some_looks()
    assert screen.texts == ["def gate", "def gate|", "def gate"]
    assert (len(screen.model.asked), screen.problems) == (2, [None])


async def test_a_switch_that_a_polling_sensor_has_yet_to_see_spoils_the_picture(screen, monkeypatch):
    in_front = replace(EDITOR, title="passwords.txt")
    monkeypatch.setattr(reader, "read_window_now", lambda: in_front)
    async with screen.reading():
        await screen.some_looks()
        assert not screen.model.asked
        in_front = EDITOR
        await soon(lambda: screen.texts)


async def test_nothing_is_read_while_no_window_may_be_and_the_old_text_goes(screen):
    async with screen.reading():
        await soon(lambda: screen.texts)
        screen.window, screen.picture = None, b"a password"
        await screen.some_looks()
    assert (screen.texts, len(screen.model.asked)) == (["def gate", ""], 1)


@pytest.mark.parametrize("field", ["title", "window"])
async def test_a_picture_taken_as_another_window_came_up_goes_nowhere(screen, field):
    async def capture_during_a_switch():
        screen.window = replace(EDITOR, **{field: f"Window {screen.looks}"})
        return b"a password"

    screen.capture = capture_during_a_switch
    async with screen.reading():
        await screen.some_looks()
    assert screen.model.asked == screen.texts == []


@pytest.mark.parametrize(("window", "text"), [("9", "window 9"), ("8", ""), (None, "")])
async def test_on_macos_only_the_window_that_was_judged_is_captured(screen, monkeypatch, window, text):
    apple = SimpleNamespace(capture_window=lambda number: {7: b"a password", 9: b"window 9"}.get(number, b""))
    monkeypatch.setattr(ocr, "apple", apple, raising=False)
    monkeypatch.setattr(reader, "capture", capture)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    assert await ScreenReader(screen.settings, screen.home, lambda: replace(EDITOR, window=window)).read() == text


async def test_a_refused_key_is_not_tried_again_but_a_new_one_is(screen):
    screen.model.answer = lambda a: transcribe(a) if a.headers["Authorization"] == "Bearer new" else Answer(status=401)
    write_secret(screen.home, key_name(screen.settings), "old")
    async with screen.reading():
        await screen.some_looks()
        assert "401" in screen.problems[-1]
        write_secret(screen.home, key_name(screen.settings), "new")
        await soon(lambda: screen.texts)
    assert (len(screen.model.asked), screen.problems[-1]) == (2, None)


async def test_openrouters_key_goes_to_no_other_server(screen, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "for OpenRouter")
    write_secret(screen.home, key_name(OcrSettings(provider="openrouter")), "for OpenRouter")
    async with screen.reading():
        await soon(lambda: screen.texts)
    assert "Authorization" not in screen.model.asked[0].headers


async def test_failed_calls_count_towards_the_days_allowance(screen):
    screen.model.answer = lambda _: Answer({"choices": []})
    async with screen.reading(daily_calls=3):
        await soon(lambda: "ocr.daily_calls" in "".join(screen.problems))
    assert "with no text" in screen.problems[0]
    assert len(screen.model.asked) == 3


@pytest.mark.parametrize(
    ("settings", "fix"),
    [({"provider": "openai-compatible"}, "needs base_url and model"), ({"provider": "apple-vision"}, "only on macOS")],
)
async def test_settings_that_cannot_work_end_the_loop_with_the_fix(screen, settings, fix, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Linux")
    async with asyncio.timeout(60):
        await read_screen(OcrSettings(**settings), screen.home, screen.target, print, screen.problems.append)
    assert fix in screen.problems[0]
