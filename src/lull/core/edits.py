"""Changes to what the engine has learned, and what each does. They go through `Engine.edit`, and send no message."""

from collections.abc import Sequence
from dataclasses import dataclass

from lull.core.ambient.dimensions import Place
from lull.core.ambient.knowledge import Knowledge
from lull.core.ambient.model import AmbientModel
from lull.core.ambient.rhythm import Rhythm
from lull.core.gate.feedback import Feedback, Rating, Subject, SubjectRating
from lull.core.timing.detector import Learned, SeamDetector
from lull.core.timing.habits import Habits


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


def maintain_ambient(ambient: AmbientModel, edit: AmbientUpkeep, now: float) -> None:
    match edit:
        case LoadAmbient():
            ambient.load(edit.knowledge)
            ambient.bridge.fired_at = edit.fired_at
        case PruneAmbient():
            ambient.knowledge.prune(edit.before)
        case AmbientSaved():
            ambient.bridge.outcomes.clear()
            ambient.knowledge.has_news = False
        case CockpitOpened():
            ambient.start_session(now)


def correct_ambient(ambient: AmbientModel, edit: AmbientCorrection, now: float) -> None:
    knowledge, places = ambient.knowledge, ambient.knowledge.places
    match edit:
        case CorrectPlace():
            ambient.correct(ambient.settle_here(now) if edit.id is None else places.known[edit.id], edit.label)
        case ForgetPlace():
            places.forget(places.known[edit.id])
        case ForgetTrait():
            knowledge.forget_trait(edit.key)
        case ForgetRhythm():
            knowledge.forget_rhythm()
        case ForgetVisits():
            knowledge.visits.clear()
        case ForgetPlacesBetween():
            knowledge.forget_period(edit.start, edit.end)
        case ForgetUndated():
            knowledge.traits.clear()
            knowledge.rhythm = Rhythm()
        case LearnAgain():
            knowledge.forgotten.clear()
    ambient.reconsider()


def edit_timing(seams: SeamDetector, edit: TimingEdit) -> None:
    match edit:
        case ReplaceTiming():
            seams.learned = edit.learned
            seams.forget_recent_windows()
        case AdoptTiming():
            seams.learned.adopt(edit.learned)
        case ForgetHabits(app=None):
            seams.learned.habits = Habits()
            seams.forget_recent_windows()
        case ForgetHabits(app=str(app)):
            seams.learned.habits.forget_app(app)
            seams.forget_recent_windows()
        case RatedNotNow():
            seams.hear_not_now(edit.popup_at)
        case WithdrewNotNow():
            seams.learned.habits.withdraw_not_now(edit.popup_at)
        case ReplayPopupRatings():
            seams.learned.pace.set_reluctance(rating == Rating.NOT_NOW for rating in edit.ratings)


def edit_feedback(feedback: Feedback, edit: FeedbackEdit) -> None:
    match edit:
        case ReplaySenderRatings():
            feedback.replay(edit.sender, edit.ratings)
        case ReplaceQuieted():
            feedback.quieted = edit.since
