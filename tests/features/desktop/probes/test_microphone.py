from contextlib import aclosing

import pytest

from lull.errors import LullError
from lull.features.desktop.probes.microphone import watch_microphone
from lull.features.desktop.probes.reporter import is_call
from lull.settings.desktop import DesktopSettings
from tests.support.desktops import needs_sound, reading_where
from tests.support.servers import eventually

PIPEWIRE = [pytest.mark.heavy, pytest.mark.needs("pipewire", "pipewire-pulse", "wireplumber")]


@needs_sound
@pytest.mark.parametrize("server", ["pulseaudio", pytest.param("pipewire", marks=PIPEWIRE)])
async def test_a_call_is_an_open_microphone_but_not_dictation_or_a_recording_of_the_speakers(session, server):
    session.start_sound() if server == "pulseaudio" else session.start_pipewire()
    async with aclosing(watch_microphone(3600)) as readings:
        assert (await anext(readings)).microphone_users == ()

        session.record("Visualiser", source="speakers.monitor")
        eventually(lambda: session.run("pactl", "list", "short", "source-outputs"))
        session.record("nerd-dictation")
        reading = await reading_where(readings, lambda reading: reading.microphone_users)
        assert [names[0] for names in reading.microphone_users] == ["nerd-dictation"]
        assert not is_call(reading, DesktopSettings())

        zoom = session.record("Zoom")
        reading = await reading_where(readings, lambda reading: is_call(reading, DesktopSettings()))
        assert not is_call(reading, DesktopSettings(not_calls=["zoom"]))
        session.stop(zoom)
        await reading_where(readings, lambda reading: not is_call(reading, DesktopSettings()))

        session.stop(session.sound)
        with pytest.raises(LullError, match="no sound server"):
            await reading_where(readings, lambda _: False)


async def test_without_a_sound_server_lull_says_that_calls_go_unnoticed(session):
    with pytest.raises(LullError, match="calls go unnoticed"):
        await anext(watch_microphone(1))
