"""What `lull import` takes from a recording."""

from collections.abc import Callable
from typing import NamedTuple

from lull.core.activity import Track
from lull.core.vocabulary import Span, State
from lull.features.timing.store import Learning
from lull.replay.export import Recording
from lull.replay.player import Player
from lull.settings.schema import Settings


class ImportedHistory(NamedTuple):
    tracks: dict[Track, list[Span]]
    learning: Learning | None
    """None if the user has turned learning off."""
    out_of_range: float
    """Seconds at the desk that are older than the timeline keeps, or still to come."""


def history_of(
    recording: Recording, settings: Settings, now: float, progress: Callable[[float], object]
) -> ImportedHistory:
    """The timeline and the habits that Lull would have had it been running, under today's privacy rules."""
    player = Player(recording, settings)
    replay = player.play(progress=progress)
    # An export cannot tell an absence from time at another machine, whose own export may come next.
    tracks = {Track.APP: replay.apps, Track.STATE: [span for span in replay.states if span.name != State.AWAY]}
    if settings.privacy.store_titles:
        tracks[Track.TITLE] = replay.titles
    oldest = now - settings.retention.activity
    return ImportedHistory(
        {track: [span for span in spans if oldest <= span.start < now] for track, spans in tracks.items()},
        Learning.of(player.engine.seams.learned) if settings.timing.adapt else None,
        sum(span.end - span.start for span in tracks[Track.APP] if not oldest <= span.start < now),
    )
