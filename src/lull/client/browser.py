"""Opening a page without waiting for the browser."""

import os
import subprocess
import sys

_OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.stdin.read()))"
TIMEOUT_SECONDS = 2.0


def open_in_browser(url: str) -> bool:
    """False if it is known to have failed. In a process of its own, as `webbrowser` waits for some browsers to exit."""
    if sys.platform == "linux" and not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")):
        return False  # A text browser would spend the link where nobody sees it.
    opener = subprocess.Popen(
        [sys.executable, "-I", "-c", _OPEN],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        opener.communicate(url.encode(), TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return True
    return opener.returncode == 0
