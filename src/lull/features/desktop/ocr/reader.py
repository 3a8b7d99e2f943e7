"""The loop that `lull serve` and `lull sensor` both run."""

import asyncio
import hashlib
from collections.abc import Callable

from lull.errors import BadInput, LullError
from lull.features.desktop.ocr.allowance import PictureAllowance
from lull.features.desktop.ocr.capture import capture, examine_capture
from lull.features.desktop.ocr.providers import recogniser
from lull.features.desktop.probes.platforms import read_window_now
from lull.features.desktop.probes.reading import ProbeReading
from lull.settings.home import Home
from lull.settings.ocr import OcrSettings
from lull.system.threads import in_thread
from lull.text import printable

SCREEN_CHARS = 4000
_SLOWER_AFTER_FAILURE = 4
_PICTURES_REMEMBERED = 4
"""More than one, as a blinking cursor makes two pictures of a window that has not changed."""


Target = Callable[[], ProbeReading | None]
"""The window that may be read now: none while the user is idle, or it is private, locked or paused."""


class ScreenReader:
    def __init__(
        self, settings: OcrSettings, home: Home, target: Target, allowance: PictureAllowance | None = None
    ) -> None:
        self._recognise = recogniser(settings, home, allowance or PictureAllowance())
        self._whole_screen = settings.whole_screen
        self._target = target
        self._text_by_picture: dict[bytes, str] = {}

    async def read(self) -> str:
        """The text of the window in front, or nothing if it may not be read."""
        before = self._target()
        if before is None:
            return ""
        picture = await capture(before.box, whole_screen=self._whole_screen, window=before.window)
        now, after = await in_thread(read_window_now), self._target()
        if not picture or after is None or {_identity(after), _identity(now or after)} != {_identity(before)}:
            return ""  # The picture may be of the other window, which may be private.
        digest = hashlib.sha256(picture).digest()
        if digest not in self._text_by_picture:
            lines = printable(await self._recognise(picture)).splitlines()
            recent = list(self._text_by_picture.items())[1 - _PICTURES_REMEMBERED :]
            text = "\n".join(filter(None, map(str.strip, lines)))[:SCREEN_CHARS]
            self._text_by_picture = dict([*recent, (digest, text)])
        return self._text_by_picture[digest] if self._target() else ""


def _identity(reading: ProbeReading) -> object:
    return reading.app, reading.title, reading.window


async def read_screen(
    settings: OcrSettings,
    home: Home,
    target: Target,
    on_text: Callable[[str], None],
    on_problem: Callable[[str | None], None],
    allowance: PictureAllowance | None = None,
) -> None:
    """Reports each change of text, and each problem. It ends only if the settings cannot work."""
    try:
        reader = ScreenReader(settings, home, target, allowance)
    except BadInput as error:
        on_problem(f"{error}.")
        return
    shown, working = "", False
    while True:
        pause = settings.interval
        try:
            text = await reader.read()
        except LullError as error:
            text, working, pause = "", False, settings.interval * _SLOWER_AFTER_FAILURE
            on_problem(f"{error}.")
        if text and not working:
            working = True
            on_problem(None)
        if text != shown:
            on_text(shown := text)
        await asyncio.sleep(pause)


async def examine(settings: OcrSettings, home: Home) -> None:
    """Raises LullError if reading cannot work. The provider gets a blank picture, not the screen."""
    from mss.tools import to_png

    recognise = recogniser(settings, home, PictureAllowance())
    await examine_capture(whole_screen=settings.whole_screen)
    await recognise(to_png(b"\xff" * 3 * 64 * 64, (64, 64)) or b"")
