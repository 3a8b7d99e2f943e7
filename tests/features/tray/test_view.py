from itertools import product

import pytest
from dbus_fast import DBusError

from lull.core.vocabulary import State
from lull.features.tray.dbusmenu import ExportedMenu
from lull.features.tray.icon import COLOURS, LARGEST_COUNT, Face, draw
from lull.features.tray.view import MenuAction, view_of

IDLE = {"user_state": "available", "interruption_mode": "balanced", "focus_until": None, "held": 0, "sources": []}


async def test_it_names_no_window_message_or_problem(live):
    await live.api.post("/api/observer/context", json={"app": "Secret", "title": "secret.py", "idle_seconds": 0})
    await live.api.put("/api/focus", json={"duration": "50m"})
    await live.send("secret", title="secret", sender="secret")
    state = await live.get("/api/observer/state")
    state |= {"current_event": "secret", "sources": [{"name": "secret", "level": "problem", "detail": "secret"}]}
    view = view_of(state)
    assert view.lines == (
        "Deep work, in Balanced mode",
        "Focus block until 10:50: all is held",
        "1 unread, 1 held for later",
        "1 problem: open Lull to see",
    )
    assert "secret" not in repr(view).lower()


def test_every_state_and_count_has_an_icon_of_its_own():
    faces = [view_of(IDLE | {"user_state": state}).face for state in State]
    faces += [view_of(IDLE | {"interruption_mode": "focus"}).face, Face("unreachable")]
    faces += [Face("away", unread=number) for number in range(1, LARGEST_COUNT + 1)]
    assert len({draw(face, 16) for face in faces}) == len(faces)
    assert draw(Face("away", unread=100_000), 16) == draw(Face("away", unread=LARGEST_COUNT), 16)


def test_every_tile_stands_out_from_its_sign_and_from_light_and_dark_panels():
    def luminance(colour):
        linear = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05

    for tile, other in product(COLOURS.values(), [(255, 255, 255), (240, 240, 240), (32, 32, 32)]):
        darker, lighter = sorted(map(luminance, (tile, other)))
        assert lighter / darker >= 3  # WCAG's least contrast for graphics.


def test_a_click_on_an_entry_that_has_gone_does_nothing_else():
    menu = ExportedMenu((chosen := []).append)
    menu.show(view_of(IDLE | {"focus_until": "2026-03-10T10:50:00+00:00"}).menu)
    (end,) = (id for id, entry in menu._entries.items() if entry.label == "End the focus block")
    menu.event(end, "hovered", None, 0)
    menu.event(end, "clicked", None, 0)
    menu.show(view_of(IDLE | {"held": 3}).menu)
    menu.event(end, "clicked", None, 0)
    assert chosen == [MenuAction("end_focus")]
    with pytest.raises(DBusError, match="no entry"):
        menu.layout(end, -1, [])
