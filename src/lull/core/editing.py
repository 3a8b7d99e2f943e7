"""What each edit does to the part of the engine that it concerns."""

from lull.core import edits
from lull.core.ambient.model import AmbientModel
from lull.core.ambient.rhythm import Rhythm
from lull.core.gate.feedback import Feedback, Rating
from lull.core.timing.detector import SeamDetector
from lull.core.timing.habits import Habits


def keep_ambient(ambient: AmbientModel, edit: edits.AmbientUpkeep, now: float) -> None:
    match edit:
        case edits.LoadAmbient():
            ambient.knowledge, ambient.bridge.fired_at = edit.knowledge, edit.fired_at
        case edits.PruneAmbient():
            ambient.knowledge.prune(edit.before)
        case edits.AmbientSaved():
            ambient.bridge.outcomes.clear()
            ambient.knowledge.has_news = False
        case edits.CockpitOpened():
            ambient.start_session(now)


def correct_ambient(ambient: AmbientModel, edit: edits.AmbientCorrection, now: float) -> None:
    knowledge, places = ambient.knowledge, ambient.knowledge.places
    match edit:
        case edits.CorrectPlace():
            ambient.correct(ambient.settle_here(now) if edit.id is None else places.known[edit.id], edit.label)
        case edits.ForgetPlace():
            places.forget(places.known[edit.id])
        case edits.ForgetTrait():
            knowledge.forget_trait(edit.key)
        case edits.ForgetRhythm():
            knowledge.forget_rhythm()
        case edits.ForgetVisits():
            knowledge.visits.clear()
        case edits.ForgetPlacesBetween():
            knowledge.forget_period(edit.start, edit.end)
        case edits.ForgetUndated():
            knowledge.traits.clear()
            knowledge.rhythm = Rhythm()
        case edits.LearnAgain():
            knowledge.forgotten.clear()
    ambient.reconsider()


def edit_timing(seams: SeamDetector, edit: edits.TimingEdit) -> None:
    match edit:
        case edits.ReplaceTiming():
            seams.learned = edit.learned
            seams.forget_recent_windows()
        case edits.AdoptTiming():
            seams.learned.adopt(edit.learned)
        case edits.ForgetHabits(app=None):
            seams.learned.habits = Habits()
            seams.forget_recent_windows()
        case edits.ForgetHabits(app=str(app)):
            seams.learned.habits.forget_app(app)
            seams.forget_recent_windows()
        case edits.RatedNotNow():
            seams.hear_not_now(edit.popup_at)
        case edits.WithdrewNotNow():
            seams.learned.habits.withdraw_not_now(edit.popup_at)
        case edits.ReplayPopupRatings():
            seams.learned.pace.set_reluctance(rating == Rating.NOT_NOW for rating in edit.ratings)


def edit_feedback(feedback: Feedback, edit: edits.FeedbackEdit, now: float) -> None:
    match edit:
        case edits.ReplaySenderRatings():
            feedback.replay(edit.sender, edit.ratings)
        case edits.ReplaceQuieted():
            feedback.quieted = edit.since
