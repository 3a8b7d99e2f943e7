"""Changes to what the engine has learned. They go through `Engine.edit`, and send no message."""

from collections.abc import Sequence
from dataclasses import dataclass

from lull.core.ambient.dimensions import Place
from lull.core.ambient.knowledge import Knowledge
from lull.core.gate.feedback import Rating, Subject, SubjectRating
from lull.core.timing.detector import Learned


@dataclass(frozen=True, slots=True)
class LoadAmbient:
    knowledge: Knowledge
    fired_at: dict[str, float]


@dataclass(frozen=True, slots=True)
class PruneAmbient:
    before: float


@dataclass(frozen=True, slots=True)
class AmbientSaved:
    """What was new is on disk now."""


@dataclass(frozen=True, slots=True)
class CockpitOpened:
    pass


@dataclass(frozen=True, slots=True)
class CorrectPlace:
    id: str | None
    """None for where the user is now."""
    label: Place | None
    """None leaves it to the evidence again."""


@dataclass(frozen=True, slots=True)
class ForgetPlace:
    id: str


@dataclass(frozen=True, slots=True)
class ForgetTrait:
    key: str


@dataclass(frozen=True, slots=True)
class ForgetRhythm:
    pass


@dataclass(frozen=True, slots=True)
class ForgetVisits:
    pass


@dataclass(frozen=True, slots=True)
class ForgetPlacesBetween:
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class ForgetUndated:
    """Traits and the rhythm, which belong to no period. They may be learned again."""


@dataclass(frozen=True, slots=True)
class LearnAgain:
    """Allow what the user deleted to be learned anew."""


@dataclass(frozen=True, slots=True)
class ReplaceTiming:
    learned: Learned


@dataclass(frozen=True, slots=True)
class AdoptTiming:
    """Add what was learned from an import."""

    learned: Learned


@dataclass(frozen=True, slots=True)
class ForgetHabits:
    app: str | None = None
    """None for those of every app."""


@dataclass(frozen=True, slots=True)
class RatedNotNow:
    popup_at: float


@dataclass(frozen=True, slots=True)
class WithdrewNotNow:
    popup_at: float


@dataclass(frozen=True, slots=True)
class ReplayPopupRatings:
    """Work out afresh how much longer to wait."""

    ratings: Sequence[Rating]
    """One for each pop-up and rating, oldest first."""


@dataclass(frozen=True, slots=True)
class ReplaySenderRatings:
    """Work out afresh what is quiet of one sender."""

    sender: str
    ratings: Sequence[SubjectRating]


@dataclass(frozen=True, slots=True)
class ReplaceQuieted:
    since: dict[Subject, float]


AmbientUpkeep = LoadAmbient | PruneAmbient | AmbientSaved | CockpitOpened
AmbientCorrection = (
    CorrectPlace
    | ForgetPlace
    | ForgetTrait
    | ForgetRhythm
    | ForgetVisits
    | ForgetPlacesBetween
    | ForgetUndated
    | LearnAgain
)
TimingEdit = ReplaceTiming | AdoptTiming | ForgetHabits | RatedNotNow | WithdrewNotNow | ReplayPopupRatings
FeedbackEdit = ReplaySenderRatings | ReplaceQuieted
Edit = AmbientUpkeep | AmbientCorrection | TimingEdit | FeedbackEdit
