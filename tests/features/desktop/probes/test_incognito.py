import os

import pytest

from lull.features.desktop.privacy import is_private
from lull.features.desktop.probes.incognito import IncognitoWindows
from lull.features.desktop.probes.platforms import find_probes
from lull.features.desktop.probes.reading import ProbeReading
from lull.features.desktop.probes.sensor import DesktopSensor
from lull.settings.desktop import DesktopSettings, PrivacySettings
from tests.support.desktops import needs_x11, running
from tests.support.servers import soon


def test_a_window_that_opened_on_a_private_tab_stays_private_and_its_neighbour_does_not():
    windows = IncognitoWindows()

    def private(window, page):
        reading = windows.mark(ProbeReading("chrome.exe", f"{page} - Google Chrome", window))
        return is_private(PrivacySettings(), reading.app, reading.title)

    assert private("1", "Nouvel onglet de navigation privée")
    assert private("2", "new incognito tab - Search")
    assert not private("2", "News")
    assert private("1", "Clinic")


@pytest.mark.heavy
@needs_x11
@pytest.mark.needs("chromium")
@pytest.mark.parametrize("opened", ["by its shortcut", "from the command line"])
async def test_chromiums_own_private_windows_are_left_out(session, opened):
    session.start_x11()
    (page := session.folder / "page.html").write_text("<title>Clinic</title>")
    flags = ["--no-first-run", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={session.folder}/profile"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + ["--incognito"] * (opened == "from the command line")
    sensor = DesktopSensor(DesktopSettings(), print, print)

    async def shows(title):
        await soon(lambda: (sensor.reading.title or "").lower().startswith(title))
        return is_private(PrivacySettings(), sensor.reading.app, sensor.reading.title)

    async with running(sensor.run(await find_probes(DesktopSettings()))):
        session.start("chromium", *flags, page.as_uri())
        if opened == "by its shortcut":
            assert not await shows("clinic")
            session.run("xdotool", "key", "ctrl+shift+n")
            assert await shows("new incognito tab")
            session.run("xdotool", "type", f"{page.as_uri()}\n")
        assert await shows("clinic")
