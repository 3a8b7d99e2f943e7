"""Changes to goals from chat. A model can only propose one; code describes it, and the user makes it."""

from typing import get_args

from pydantic import ValidationError

from lull.errors import BadInput, NotFound
from lull.features.assistant.chat import store as chat
from lull.features.assistant.chat.store import Proposal
from lull.features.assistant.context import AssistantContext, Json
from lull.features.assistant.llm.tools import Tool
from lull.features.assistant.lookups import find_goal
from lull.features.goals.forms import GoalChange, NewGoal, ProgressStep
from lull.features.goals.store import GoalStatus, Level, Repeat
from lull.settings.fields import explain

_PARAMETERS = {
    "goal_id": {"type": "integer", "description": "Leave out to add a new goal."},
    "amount": {"type": "number", "description": "Logs this much progress. Give nothing else but goal_id."},
    "title": {"type": "string"},
    "level": {"type": "string", "enum": get_args(Level)},
    "parent_id": {"type": "integer"},
    "due_date": {"type": "string", "description": "YYYY-MM-DD"},
    "target": {"type": "number"},
    "unit": {"type": "string"},
    "repeat": {"type": "string", "enum": get_args(Repeat)},
    "status": {"type": "string", "enum": get_args(GoalStatus)},
}
_LABELS = {"parent_id": "parent goal"}


class GoalChanges:
    """Turns the model's tool calls into proposals, and applies those that the user confirms."""

    def __init__(self, context: AssistantContext) -> None:
        self._context = context

    def tool(self, proposed: dict[str, Json]) -> Tool:
        """The tool for the model. Each call adds a change to `proposed`, keyed by its summary."""

        def propose(arguments: Json) -> str:
            summary, change = self._describe(arguments)
            proposed[summary] = change
            return "Nothing has changed yet. The user sees the proposal, and will confirm or decline it."

        return Tool(
            "propose_goal_change", "Propose adding or changing a goal, or logging progress.", propose, _PARAMETERS
        )

    def settle(self, proposal_id: int, confirmed: bool) -> Proposal:
        db = self._context.db
        proposal = chat.find_proposal(db, proposal_id)
        if proposal is None:
            raise NotFound(f"There is no proposal {proposal_id}")
        if proposal.status != "open":
            raise BadInput(f"That proposal has been {proposal.status} already")
        with db.transaction():
            if confirmed:
                self._apply(proposal.change)
            return chat.close_proposal(db, proposal_id, confirmed)

    def _describe(self, arguments: Json) -> tuple[str, Json]:
        given = {name: value for name, value in arguments.items() if value is not None}
        if unknown := given.keys() - _PARAMETERS.keys():
            raise BadInput(f"There is no parameter {', '.join(unknown)}")
        goal = find_goal(self._context, given.pop("goal_id")) if "goal_id" in given else None
        form = NewGoal if goal is None else ProgressStep if "amount" in given else GoalChange
        try:
            fields = form.model_validate(given).model_dump(mode="json", exclude_unset=True)
        except ValidationError as error:
            raise BadInput(explain(error)) from error
        if goal is None:
            details = [f"{_label(name)} {self._format(name, new)}" for name, new in fields.items() if name != "title"]
            return ", ".join([f"Add the goal “{fields['title']}”", *details]), {"goal_id": None, "fields": fields}
        change = {"goal_id": goal["id"], "title": goal["title"], "fields": fields}
        if form is ProgressStep:
            amount = f"{_number(fields['amount'])} {goal['unit'] or ''}".strip()
            old, new = _number(goal["progress"]), _number(max(0, goal["progress"] + fields["amount"]))
            return f"Log {amount} on “{goal['title']}”: progress from {old} to {new}", change
        was = {name: goal[name] for name, new in fields.items() if goal[name] != new}
        if not was:
            raise BadInput("That would change nothing")
        details = [
            f"{_label(name)} from {self._format(name, old)} to {self._format(name, fields[name])}"
            for name, old in was.items()
        ]
        return f"Change “{goal['title']}”: {', '.join(details)}", change | {"was": was}

    def _format(self, name: str, value: object) -> str:
        if value in (None, ""):
            return "none"
        if name == "parent_id":
            return f"“{find_goal(self._context, value)['title']}”"
        if name == "title":
            return f"“{value}”"
        return _number(value) if isinstance(value, float) else str(value)

    def _apply(self, change: Json) -> None:
        goals, goal_id, fields = self._context.goals, change["goal_id"], change["fields"]
        if goal_id is None:
            goals.add(NewGoal.model_validate(fields))
        elif goals.detail(goal_id)["title"] != change["title"]:
            raise BadInput("That goal has been renamed since this was proposed. Ask again")
        elif any(goals.detail(goal_id)[name] != old for name, old in change.get("was", {}).items()):
            raise BadInput("That goal has changed since this was proposed. Ask again")
        elif "amount" in fields:
            goals.log(goal_id, fields["amount"])
        else:
            goals.change(goal_id, GoalChange.model_validate(fields))


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " "))


def _number(value: float) -> str:
    return f"{value:,.12g}"
