"""Notices what the user leaves for a meeting or an absence, and says it at the top of the next bundle."""

from typing import NamedTuple

from lull.core.context.apps import shows_meeting
from lull.core.step import Delivery, Step
from lull.core.vocabulary import State
from lull.features.assistant.service import Assistant
from lull.features.git.reflog import Commit
from lull.features.git.service import GitService
from lull.features.planner.advice.secrets import quotable
from lull.runtime.hub import Hub
from lull.settings.fields import DAY, HOUR, MINUTE
from lull.text import printable, shorten

COMMIT_COUNTS_FOR = 12 * HOUR
"""With no commit this recent, the user was probably not working in a repository."""
NOTE_COUNTS_WITHIN = 10 * MINUTE
"""A note to oneself is made on the way out."""
WORTH_SAYING_FOR = 4 * DAY
AFTER = ("in a meeting", "away")


class _Left(NamedTuple):
    at: float
    app: str | None
    commit: Commit | None = None
    branch: str | None = None


class ResumeService:
    """It stores nothing, and knows only the app names that the privacy rules let through, and never a title."""

    def __init__(self, hub: Hub, git: GitService, assistant: Assistant) -> None:
        self._hub = hub
        self._git = git
        self._assistant = assistant
        self._working: _Left | None = None
        self._left: _Left | None = None
        self._said_in: Delivery | None = None
        hub.on_step.append(self._follow)
        hub.on_settings.append(lambda _: self.forget())  # They may now exclude the app.

    def where_you_were(self, delivery: Delivery) -> str | None:
        left = self._left
        if delivery.while_you_were not in AFTER or left is None or delivery.at - left.at > WORTH_SAYING_FOR:
            return None
        self._said_in = delivery
        parts = [shorten(left.app, 40)] if left.app else []
        if commit := left.commit:
            branch = shorten(left.branch or commit.branch, 40)
            parts.append(f"{shorten(commit.repo, 30)} on {branch}, after “{shorten(commit.subject, 60)}”")
        notes = self._assistant.notes_between(left.at - NOTE_COUNTS_WITHIN, left.at + 2 * MINUTE)
        if own := [note for note in quotable(notes) if not note.about]:
            parts.append(f"your note: {shorten(own[-1].text, 100)}")
        return printable(f"Where you were: {' · '.join(parts)}") if parts else None

    def said_in(self, delivery_id: str | None) -> str | None:
        """For the cockpit, which draws a delivery's card itself."""
        return self.where_you_were(self._said_in) if self._said_in and self._said_in.id == delivery_id else None

    def forget(self) -> None:
        self._working = self._left = None

    def _follow(self, step: Step) -> None:
        situation, working = step.situation, self._working
        has_slept = working is not None and step.at - working.at > HOUR
        if working and (has_slept or situation.state in (State.IN_MEETING, State.AWAY)):
            commit = next(reversed(self._git.commits_between(working.at - COMMIT_COUNTS_FOR, step.at + 1)), None)
            self._left = working._replace(commit=commit, branch=commit and self._git.branch_of(commit.repo))
            self._working = self._said_in = None
        if situation.state in (State.IN_MEETING, State.AWAY):
            return
        if situation.blind:
            self._working = _Left(step.at, None)
        elif situation.desk:
            meeting_apps = self._hub.settings.states.meeting_apps
            is_joining = shows_meeting(situation.app or "", situation.title or "", meeting_apps)
            before = self._working.app if self._working else None
            self._working = _Left(situation.input_at, before if is_joining else situation.app)
