"""The user's present state, soul and events as data for a prompt, with each private value marked by its topic."""

from lull.core.days import local_date, say_time, time_of_day
from lull.core.vocabulary import CalendarEvent, State
from lull.features.assistant.context import AssistantContext, Json, PresentState
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.soul import read_soul
from lull.settings.fields import DAY, HOUR
from lull.settings.llm import PrivateKind
from lull.text import shorten
from lull.times.instants import moment_at

UPCOMING = 6
SOUL_CHARS = 1500
"""How much of the soul goes into every prompt, as a local model's context is small. A tool reads the rest."""

DIMENSION_TOPICS: dict[str, tuple[PrivateKind, ...]] = {
    "place": ("place",),
    "attention": (),
    "energy": ("energy",),
    "mobility": ("place",),
    "tempo": (),
    "device_context": ("place",),  # "Evening commute" says where the user is.
}


def is_absent(present: PresentState, now: float) -> bool:
    """Whether the user is away. With no sensor, that is a day without using Lull, or an hour in quiet hours."""
    situation = present.situation
    if situation.state is State.AWAY:
        return True
    if situation.blind:
        return now - present.last_seen > (HOUR if situation.quiet else DAY)
    return situation.desk is None and situation.state is not State.AVAILABLE


def describe_soul(context: AssistantContext) -> str:
    return read_soul(context.home).strip()[:SOUL_CHARS]


def describe_present(context: AssistantContext) -> Json:
    present, now = context.present_state(), context.now()
    situation = present.situation
    moment = moment_at(now, context.settings.zone)
    return {
        "now": f"{moment:%A %Y-%m-%d %H:%M}, {time_of_day(moment.hour)}",
        "user_state": situation.state,
        "interruption_mode": present.mode,
        "attention_budget_remaining": present.budget_left,
        "app": shorten(situation.app or "", 60) or None,
        "window_title": Private(shorten(situation.title or "", 200), "titles"),
        "screen_text": Private(shorten(present.screen or "", 500), "screen"),
        "recent_git_activity": Private(shorten(present.git_activity or "", 200), "commits"),
        "ambient": {
            name: Private(present.ambient.get(name, "unknown"), *topics) for name, topics in DIMENSION_TOPICS.items()
        },
        "traits": Private(dict(list(present.traits.items())[:10]), "traits"),
        "calendar": [describe_event(context, event) for event in context.events(now, now + 2 * DAY)[:UPCOMING]],
        "calendar_warning": "A calendar cannot be read, so events may be missing" if present.calendar_failing else None,
        "tasks": [{"title": Private(task.name, "tasks"), "due": task.due} for task in present.tasks] or None,
        "tasks_warning": "A list of tasks cannot be read, so some may be missing" if present.tasks_failing else None,
    }


def describe_event(context: AssistantContext, event: CalendarEvent) -> Json:
    now, zone = context.now(), context.settings.zone
    if event.all_day:
        when = f"all day from {local_date(event.start, zone)} to {local_date(event.end - 1, zone)}"
    else:
        when = f"{say_time(event.start, now, zone)} to {say_time(event.end, event.start, zone)}"
    return {"title": Private(shorten(event.title, 100), "events"), "when": when, "kind": event.kind}
