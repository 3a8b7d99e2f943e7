"""Shows the icon with pystray. Views come in and choices go out as lines of JSON, and `null` says that it is up.

It ends with its standard input, which the system closes however Lull ends.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

import pystray
from PIL import Image

from lull.features.tray.icon import Face, draw

SIZE = 64
LONGEST_TOOLTIP = 127
"""Windows takes no more."""


def main() -> None:
    if sys.platform == "darwin":
        from AppKit import NSApplication, NSApplicationActivationPolicyAccessory

        NSApplication.sharedApplication().setActivationPolicy_(NSApplicationActivationPolicyAccessory)  # No Dock icon.
    pystray.Icon("Lull").run(_follow)
    os._exit(1)  # pystray's loop has failed, and has logged why.


def _follow(icon: pystray.Icon) -> None:
    """Runs in a thread of pystray's."""

    def read_views() -> None:
        for line in sys.stdin.buffer:
            _on_ui_thread(_show, icon, json.loads(line))
        if sys.platform != "darwin":  # There the icon goes with the process.
            icon.visible = False

    _or_exit(read_views)
    os._exit(0)  # `icon.stop` would wait for an open menu to close.


def _show(icon: pystray.Icon, view: dict[str, Any]) -> None:
    icon.icon = Image.frombytes("RGBA", (SIZE, SIZE), draw(Face(*view["face"]), SIZE), "raw", "ARGB")
    icon.title = "\n".join(["Lull", *view["lines"]])[:LONGEST_TOOLTIP]
    icon.menu = _menu(view["menu"], view["default"])
    if not icon.visible:
        icon.visible = True
        _tell(None)


def _menu(entries: list[Any], default: list[str]) -> pystray.Menu:
    def item(label: str, action: list[str] | None, checked: bool | None, children: list[Any]) -> pystray.MenuItem:
        if not label:
            return pystray.Menu.SEPARATOR
        return pystray.MenuItem(
            label,
            _menu(children, default) if children else lambda: _tell(action),
            checked=None if checked is None else lambda _: checked,
            radio=checked is not None,
            default=action == default,
            enabled=bool(action or children),
        )

    return pystray.Menu(*(item(*entry) for entry in entries))


def _tell(action: list[str] | None) -> None:
    print(json.dumps(action), flush=True)


def _on_ui_thread(function: Callable[..., None], *arguments: object) -> None:
    if sys.platform == "darwin":
        from PyObjCTools.AppHelper import callLater

        # With a delay it also waits for an open menu to close, whose clicks pystray would map to the new entries.
        callLater(0.01, _or_exit, function, *arguments)
    else:
        function(*arguments)


def _or_exit(function: Callable[..., None], *arguments: object) -> None:
    """An icon that has stopped following Lull must not stay up."""
    try:
        function(*arguments)
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    main()
