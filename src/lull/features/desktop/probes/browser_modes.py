"""On macOS, Chromium browsers leave the private mark out of the title, and tell only through AppleScript."""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

ANSWERS_WITHIN = 2.0
_ANSWER_HOLDS, _REFUSAL_HOLDS = 600.0, 30.0
_REMEMBERED = 64


class BrowserModes:
    """Asking starts a process, so the answer for each window is kept for a while."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str | None], tuple[str, float]] = {}
        self._waiting: dict[str, subprocess.Popen[str]] = {}
        """A first question waits behind the system's Automation prompt, which would go with it if it were killed."""

    def of(self, browser: str, window: str | None, is_still_in_front: Callable[[], bool]) -> str:
        """For the browser's front window: "normal", "incognito" or "unsure", or empty while it does not say."""
        if earlier := self._waiting.get(browser):
            if earlier.poll() is None:
                return ""
            self._waiting.pop(browser).communicate()  # Its answer may be about another window.
        mode, until = self._known.get((browser, window), ("", 0.0))
        if time.monotonic() < until:
            return mode
        script = f'tell application id "{browser}" to get mode of front window'
        question = subprocess.Popen(
            ["osascript", "-e", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        with suppress(subprocess.TimeoutExpired):
            mode = question.communicate(timeout=ANSWERS_WITHIN)[0].strip()
            if not is_still_in_front():
                return "unsure"  # The answer may be about the next window, and would hold for minutes.
            until = time.monotonic() + (_ANSWER_HOLDS if mode else _REFUSAL_HOLDS)
            self._known = dict([*self._known.items(), ((browser, window), (mode, until))][-_REMEMBERED:])
            return mode
        self._waiting[browser] = question
        return ""
