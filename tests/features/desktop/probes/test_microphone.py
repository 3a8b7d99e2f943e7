from contextlib import aclosing

import pytest

from lull.errors import LullError
from lull.features.desktop.probes.activities import is_call
from lull.features.desktop.probes.microphone import watch_microphone
from lull.settings.desktop import DesktopSettings
from tests.support.desktops import needs_sound, sight_where
from tests.support.servers import eventually

PIPEWIRE = [pytest.mark.heavy, pytest.mark.needs("pipewire", "pipewire-pulse", "wireplumber")]


@needs_sound
@pytest.mark.parametrize("server", ["pulseaudio", pytest.param("pipewire", marks=PIPEWIRE)])
async def test_a_call_is_an_open_microphone_but_not_dictation_or_a_recording_of_the_speakers(session, server):
    session.start_sound() if server == "pulseaudio" else session.start_pipewire()
    async with aclosing(watch_microphone(3600)) as sights:
        assert (await anext(sights)).microphone_users == ()

        session.record("Visualiser", source="speakers.monitor")
        eventually(lambda: session.run("pactl", "list", "short", "source-outputs"))
        session.record("nerd-dictation")
        sight = await sight_where(sights, lambda sight: sight.microphone_users)
        assert [names[0] for names in sight.microphone_users] == ["nerd-dictation"]
        assert not is_call(sight, DesktopSettings())

        zoom = session.record("Zoom")
        sight = await sight_where(sights, lambda sight: is_call(sight, DesktopSettings()))
        assert not is_call(sight, DesktopSettings(not_calls=["zoom"]))
        session.stop(zoom)
        await sight_where(sights, lambda sight: not is_call(sight, DesktopSettings()))

        session.stop(session.sound)
        with pytest.raises(LullError, match="no sound server"):
            await sight_where(sights, lambda _: False)


async def test_without_a_sound_server_lull_says_that_calls_go_unnoticed(session):
    with pytest.raises(LullError, match="calls go unnoticed"):
        await anext(watch_microphone(1))
