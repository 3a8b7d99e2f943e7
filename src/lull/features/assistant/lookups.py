"""The read-only tools that both the strategist and chat are given."""

from lull.errors import NotFound
from lull.features.assistant.context import AssistantContext, Json
from lull.features.assistant.llm.tools import Tool
from lull.features.assistant.soul import read_soul
from lull.text import shorten

GOALS_IN_PROMPT = 8
GOALS_IN_TOOL = 50
SOUL_CHARS_IN_TOOL = 8000

_MOST_PRESSING_FIRST = ("overdue", "behind", "stalled", "on_track", "done")
_PROMPT_FIELDS = ("id", "level", "start_date", "due_date", "progress", "target", "unit", "status", "pace")


def pressing_goals(context: AssistantContext, limit: int) -> list[Json]:
    goals = [goal for goal in context.goals.views() if goal["status"] != "dropped"]
    goals.sort(
        key=lambda goal: (goal["status"] != "active", _MOST_PRESSING_FIRST.index(goal["pace"]), goal["due_date"] or "~")
    )
    return [
        {"title": shorten(goal["title"], 100), **{key: goal[key] for key in _PROMPT_FIELDS}} for goal in goals[:limit]
    ]


def find_goal(context: AssistantContext, goal_id: object) -> Json:
    for goal in context.goals.views():
        if str(goal["id"]) == str(goal_id):
            return goal
    raise NotFound("No goal has that goal_id")


def lookups(context: AssistantContext) -> list[Tool]:
    def progress(arguments: Json) -> object:
        if arguments.get("goal_id") is None:
            return pressing_goals(context, GOALS_IN_TOOL)
        detail = context.goals.detail(find_goal(context, arguments["goal_id"])["id"])
        return {**detail, "history": detail["history"][:10]}

    return [
        Tool(
            "view_soul",
            "The whole of the user's own account of their values and preferences.",
            lambda _: read_soul(context.home)[:SOUL_CHARS_IN_TOOL],
        ),
        Tool("get_goals", "The user's goals, most pressing first.", lambda _: pressing_goals(context, GOALS_IN_TOOL)),
        Tool(
            "get_goal_progress",
            "One goal in full, with its velocity and recent progress.",
            progress,
            {"goal_id": {"type": "integer"}},
        ),
    ]
