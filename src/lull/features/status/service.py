"""Everything that Lull knows of the present, gathered from its parts."""

from dataclasses import dataclass
from typing import Any

from lull.core.days import is_working_hours, iso, time_of_day
from lull.core.vocabulary import CalendarEvent, EventKind
from lull.features.agents.service import AgentService
from lull.features.ambient.service import AmbientService
from lull.features.calendars.service import CalendarService
from lull.features.desktop.service import DesktopService
from lull.features.git.service import GitService
from lull.features.github.service import GitHubService
from lull.features.goals.service import GoalService
from lull.features.tasks.service import TaskService
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.service import Service
from lull.settings.weekdays import WEEKDAYS
from lull.store.unread import count_unread
from lull.text import count
from lull.times.instants import moment_at


@dataclass
class StatusService(Service):
    """Answers `lull status`, and gives the assistant and the planner the sources that they read."""

    part = Part.STATUS

    hub: Hub
    calendars: CalendarService
    git: GitService
    desktop: DesktopService
    ambient: AmbientService
    goals: GoalService
    agents: AgentService
    tasks: TaskService
    github: GitHubService

    def current_context(self) -> dict[str, Any]:
        """The answer of GET /api/observer/state."""
        hub, engine, zone = self.hub, self.hub.engine, self.hub.settings.zone
        now, situation = hub.now(), engine.situation
        local = moment_at(now, zone)
        device = engine.latest_sensor()
        window = " — ".join(filter(None, (device.app, device.title))) if device else None
        events = [e for e in engine.events if e.kind != EventKind.FREE and e.end > now]
        current = situation.meeting or next((e for e in events if e.start <= now and e.kind != EventKind.MEETING), None)
        upcoming = sorted((e for e in events if e.start > now), key=lambda event: event.start)[:3]
        return {
            "time_of_day": time_of_day(local.hour),
            "day_of_week": WEEKDAYS[local.weekday()],
            "is_working_hours": is_working_hours(hub.settings, local),
            "upcoming_events": [self._event(event) for event in upcoming],
            "current_event": current.title if current else None,
            "recent_git_activity": self.git.summary(),
            "active_goals_summary": self.goals.summary(),
            "last_interaction": hub.last_interaction and iso(hub.last_interaction, zone),
            "user_state": situation.state,
            "interruption_mode": engine.mode,
            "active_window": window or None,
            "screen_context": self.desktop.screen_text(device.name if device else "local"),
            "attention_budget_remaining": engine.budget_left,
            "ambient": self.ambient.dimensions(),
            "cause": situation.cause,
            "device": situation.desk,
            "sees_desktop": not situation.blind,
            "focus_until": iso(engine.block_until, zone) if engine.block_until > now else None,
            "held": len(engine.held),
            "unread": count_unread(hub.db),
            "agents": self.agents.counts(),
            "sources": [condition._asdict() for condition in hub.health.all()],
        }

    def presence(self) -> dict[str, str]:
        """The `ambient` message of /ws."""
        if held := len(self.hub.engine.held):
            state, tooltip = "has_insight", f"Lull is holding {count(held, 'thing')} for you."
        else:
            state, tooltip = self.goals.presence() or ("waiting", "Nothing is waiting.")
        return {"type": "ambient", "state": state, "tooltip": tooltip}

    def forget(self, what: Forgotten) -> Plan:
        """It stores nothing."""
        return ()

    def _event(self, event: CalendarEvent) -> dict[str, Any]:
        zone = self.hub.settings.zone
        times = {"start": iso(event.start, zone), "end": iso(event.end, zone)}
        return {"title": event.title, **times, "kind": event.kind, "join_url": event.join_url}
