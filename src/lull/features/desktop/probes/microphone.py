"""Who is recording, from PulseAudio or PipeWire."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lull.errors import LullError
from lull.features.desktop.probes import pulse
from lull.features.desktop.probes.reading import ProbeReading, Readings

_RECORDINGS = 0x8
_NAMES = ("application.name", "application.process.binary", "application.id")


class _Recording(NamedTuple):
    source: int
    resampler: str | None
    properties: dict[str, str]
    paused: bool

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.properties[key] for key in _NAMES if key in self.properties)

    @property
    def is_listening(self) -> bool:
        level_meter = self.resampler == "peaks" or self.properties.get("stream.monitor") == "true"
        # The server's own streams, such as its echo canceller's, name no app or run only for other streams.
        plumbing = not self.names or self.properties.get("node.passive") == "true"
        return not (self.paused or level_meter or plumbing)


async def watch_microphone(every: float) -> Readings:
    try:
        async with pulse.connect() as server:
            await server.ask(pulse.SUBSCRIBE, _RECORDINGS)
            while True:
                recordings = _recordings(await server.ask(pulse.LIST_RECORDINGS) or [])
                users = [r.names for r in recordings if r.is_listening and await _is_microphone(server, r.source)]
                yield ProbeReading(microphone_users=tuple(users))
                await server.wait(every)
    except PermissionError as error:
        raise LullError("the sound server is another user's, so calls go unnoticed. Run Lull as yourself.") from error
    except (EOFError, OSError) as error:
        raise LullError(
            "no sound server answers, so calls go unnoticed. Start PulseAudio or pipewire-pulse."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise LullError(
            "the sound server's answers make no sense, so calls go unnoticed. Restart it, or check PULSE_SERVER."
        ) from error


def _recordings(values: list[Any]) -> Iterator[_Recording]:
    for start in range(0, len(values), 13):
        _, _, _, _, source, _, _, _, _, resampler, _, properties, paused = values[start : start + 13]
        yield _Recording(source, resampler, properties, paused)


async def _is_microphone(server: pulse.SoundServer, source: int) -> bool:
    found = await server.ask(pulse.GET_SOURCE, source, None)
    return found is not None and not found[1].endswith(".monitor")
