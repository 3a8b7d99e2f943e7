"""Goals."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import Annotated, Any

import typer

from lull.cli.dates import parse_day
from lull.cli.output import AsJson, clock_time, confirm, print_json, say
from lull.client.api import Client
from lull.errors import BadInput, NotFound

app = typer.Typer()
group = typer.Typer(invoke_without_command=True)
app.add_typer(group, name="goal")

PATH = "/api/goals"
CLEAR = "none"
ENTRIES_SHOWN, ALL_ENTRIES = 10, 10_000

View = dict[str, Any]
Which = Annotated[str, typer.Argument(metavar="GOAL", help="Its number, or a part of its title.")]
Level = Annotated[str | None, typer.Option(help="vision, annual, quarterly, monthly, weekly or daily.")]
Parent = Annotated[str | None, typer.Option(metavar="GOAL", help="The goal that it is part of.")]
Start = Annotated[str | None, typer.Option(metavar="DATE", help="When work on it starts.")]
Due = Annotated[str | None, typer.Option(metavar="DATE", help="2026-03-31, today, tomorrow, friday, 10d or 2w.")]
Target = Annotated[str | None, typer.Option(metavar="AMOUNT", help="Without one, progress is a percentage.")]
Unit = Annotated[str | None, typer.Option(help="What the target counts, such as km.")]
Progress = Annotated[str | None, typer.Option(metavar="AMOUNT", help="The total so far.")]
Repeat = Annotated[str | None, typer.Option(help="daily, weekly or monthly.")]
Blocks = Annotated[list[str] | None, typer.Option(metavar="GOAL", help="A goal that waits for it. May be repeated.")]


@group.callback()
def goal(context: typer.Context, as_json: AsJson = False) -> None:
    """Keep goals, and see how they are doing. With no command, lists them.

    \b
    Examples:
      lull goal
      lull goal add "Run" --target 4 --unit runs --repeat weekly
      lull goal log run
    """
    if context.invoked_subcommand is None:
        list_goals(as_json=as_json)


@group.command("list")
def list_goals(
    everything: Annotated[bool, typer.Option("--all", help="With those that are done or dropped.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the tree of goals.

    \b
    Example:
      lull goal list --all
    """
    answer = Client.find().get(PATH, closed_since="1971-01-01" if everything else None)
    goals = [goal for goal in answer["goals"] if everything or goal["status"] in ("active", "paused")]
    if as_json:
        print_json(answer | {"goals": goals})
    elif goals:
        _show_tree(goals)
    else:
        say('No open goals. Add one with: lull goal add "Ship the beta" --due friday')


@group.command()
def add(
    title: str,
    level: Level = None,
    parent: Parent = None,
    start: Start = None,
    due: Due = None,
    target: Target = None,
    unit: Unit = None,
    progress: Progress = None,
    repeat: Repeat = None,
    blocks: Blocks = None,
    as_json: AsJson = False,
) -> None:
    """Add a goal.

    \b
    Examples:
      lull goal add "Launch the beta" --due 2026-03-31
      lull goal add "Finish the API" --parent launch --due friday --blocks docs
      lull goal add "Run" --target 4 --unit runs --repeat weekly
    """
    goals = _GoalClient()
    fields = goals.fields(title=title, level=level, parent_id=parent, start_date=start, due_date=due)
    fields |= goals.fields(target=target, unit=unit, progress=progress, repeat=repeat, blocks=blocks)
    _report(goals.client.request("POST", PATH, fields), as_json)


@group.command()
def edit(
    which: Which,
    title: Annotated[str | None, typer.Option(help="A new title.")] = None,
    status: Annotated[str | None, typer.Option(help="active, paused, done or dropped.")] = None,
    level: Level = None,
    parent: Parent = None,
    start: Start = None,
    due: Due = None,
    target: Target = None,
    unit: Unit = None,
    progress: Progress = None,
    repeat: Repeat = None,
    blocks: Blocks = None,
    as_json: AsJson = False,
) -> None:
    """Change a goal. The value "none" clears a field.

    \b
    Examples:
      lull goal edit launch --due 2w
      lull goal edit 3 --status paused --parent none
    """
    goals = _GoalClient()
    fields = goals.fields(title=title, status=status, level=level, parent_id=parent, start_date=start, due_date=due)
    fields |= goals.fields(target=target, unit=unit, progress=progress, repeat=repeat, blocks=blocks)
    if not fields:
        raise BadInput("Say what to change, such as --due friday. See --help")
    _report(goals.client.request("PATCH", f"{PATH}/{goals.id_of(which)}", fields), as_json)


@group.command(context_settings={"ignore_unknown_options": True})  # So that -1 is an amount.
def log(
    which: Which,
    amount: Annotated[str, typer.Argument(help="Negative to take progress back.")] = "1",
    on: Annotated[str | None, typer.Option(metavar="DATE", help="The day on which it was done.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add to a goal's progress.

    \b
    Examples:
      lull goal log run
      lull goal log thesis 12 --on yesterday
    """
    goals = _GoalClient()
    step = {"amount": _amount(amount), "on": on and parse_day(on, goals.today, past=True).isoformat()}
    _report(goals.client.request("POST", f"{PATH}/{goals.id_of(which)}/progress", step), as_json)


@group.command(context_settings={"ignore_unknown_options": True})  # So that -1 is an amount.
def amend(
    which: Which,
    entry: Annotated[int, typer.Argument(min=1, help="Its number, from `lull goal show`.")],
    amount: Annotated[str | None, typer.Argument(help="The right amount.")] = None,
    on: Annotated[str | None, typer.Option(metavar="DATE", help="The right day.")] = None,
    as_json: AsJson = False,
) -> None:
    """Change the amount or the day of a progress entry.

    \b
    Examples:
      lull goal amend thesis 14 2
      lull goal amend thesis 14 --on yesterday
    """
    if amount is None and on is None:
        raise BadInput("Give the right amount, or the right day with --on")
    goals = _GoalClient()
    change = {
        "amount": None if amount is None else _amount(amount),
        "on": on and parse_day(on, goals.today, past=True).isoformat(),
    }
    _report(goals.client.request("PATCH", f"{PATH}/{goals.id_of(which)}/progress/{entry}", change), as_json)


@group.command()
def unlog(
    which: Which,
    entry: Annotated[int | None, typer.Argument(min=1, help="From `lull goal show`. Or else the last logged.")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a progress entry, as if it had never been logged.

    \b
    Examples:
      lull goal unlog run
      lull goal unlog thesis 14
    """
    goals = _GoalClient()
    path = f"{PATH}/{goals.id_of(which)}"
    entries = {e["id"]: e for e in goals.client.get(path, entries=ALL_ENTRIES)["history"] if e["id"]}
    removed = entries.get(entry or max(entries, default=0))
    if removed is None:
        raise NotFound(f"That goal has no entry {entry or 'to remove'}. `lull goal show` lists them")
    goal = goals.client.request("DELETE", f"{path}/progress/{removed['id']}")
    if not as_json:
        say(f"Removed {removed['amount']:+g} of {clock_time(removed['at'])}.")
    _report(goal, as_json)


@group.command()
def done(which: Which, as_json: AsJson = False) -> None:
    """Mark a goal as done.

    \b
    Example:
      lull goal done "the API"
    """
    goals = _GoalClient()
    goal = goals.client.get(f"{PATH}/{goals.id_of(which)}")
    if goal["repeat"]:
        raise BadInput(
            "That goal repeats: count one with `lull goal log`, or end it with `lull goal edit --status done`"
        )
    _report(goals.client.request("PATCH", f"{PATH}/{goal['id']}", {"status": "done"}), as_json)


@group.command()
def show(
    which: Which,
    everything: Annotated[bool, typer.Option("--all", help="Every progress entry, not just the latest.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show whether a goal is on pace, and its progress entries.

    \b
    Example:
      lull goal show launch
    """
    goals = _GoalClient()
    goal = goals.client.get(f"{PATH}/{goals.id_of(which)}", entries=ALL_ENTRIES if everything else None)
    _report(goal, as_json)
    if as_json:
        return
    unit = "" if goal["target"] or goal["repeat"] else "%"
    say(f"Last 7 days: {goal['velocity']:g}{unit}. The 7 before: {goal['previous_velocity']:g}{unit}.")
    if goal["needed_velocity"] and not goal["repeat"]:
        say(f"To finish on time: {round(goal['needed_velocity'], 1):g}{unit} a week.")
    if goal["forecast"]:
        say(f"At this rate it is done on {goal['forecast']}.")
    for entry in goal["history"][: None if everything else ENTRIES_SHOWN]:
        source = f"entry {entry['id']}" if entry["id"] else "from a sub-goal"
        corrected = f", now counts as {entry['counted']:g}{unit}" if entry["counted"] < entry["amount"] else ""
        say(f"  {clock_time(entry['at'])}  {entry['amount']:+g}{unit}  ({source}{corrected})")


@group.command()
def delete(which: Which, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Delete a goal and its progress. Its sub-goals move up. At a terminal, it says what will go and asks first.

    \b
    Example:
      lull goal delete 3
    """
    goals = _GoalClient()
    path = f"{PATH}/{goals.id_of(which)}"
    if sys.stdin.isatty() and not yes:
        say(goals.client.get(path)["if_deleted"])
        confirm("Delete it?")
    say(f"Deleted {goals.client.request('DELETE', path)['title']}.")


class _GoalClient:
    """Turns what was typed into what the API takes."""

    def __init__(self) -> None:
        self.client = Client.find()
        answer = self.client.get(PATH)
        self.goals: list[View] = answer["goals"]
        self.today = date.fromisoformat(answer["today"])

    def id_of(self, typed: str) -> int:
        wanted = " ".join(typed.casefold().split())
        if re.fullmatch(r"#?[0-9]{1,15}", wanted):
            return int(wanted.removeprefix("#"))
        found = [goal for goal in self.goals if wanted and wanted in goal["title"].casefold()]
        found = [goal for goal in found if not goal["closed_at"]] or found
        found = [goal for goal in found if goal["title"].casefold() == wanted] or found
        if not found:
            raise NotFound(f"No goal has {typed!r} in its title. `lull goal` lists them")
        if found[1:]:
            choices = ", ".join(f"{goal['id']} ({goal['title']})" for goal in found[:5])
            raise BadInput(f"{typed!r} could be {choices}. Give its number")
        return int(found[0]["id"])

    def fields(self, **typed: Any) -> View:
        """Those that were given."""
        readers: dict[str, Callable[[Any], object]] = {
            "parent_id": self.id_of,
            "start_date": self._day,
            "due_date": self._day,
            "target": _amount,
            "progress": _amount,
            "blocks": lambda goals: [self.id_of(goal) for goal in goals if goal != CLEAR],
        }
        return {
            name: None if value == CLEAR and name != "title" else readers.get(name, str)(value)
            for name, value in typed.items()
            if value is not None
        }

    def _day(self, typed: str) -> str:
        return parse_day(typed, self.today).isoformat()


def _amount(typed: str) -> float:
    text = typed.strip().removesuffix("%").replace("−", "-")
    if re.fullmatch(r"[-+]?\d+,\d{3}", text):
        raise BadInput(f"{typed!r} could be read two ways: write {text.replace(',', '')} or {text.replace(',', '.')}")
    if not re.fullmatch(r"[-+]?(\d++[.,]?\d*|\.\d+)", text):
        raise BadInput(f"{typed!r} is not an amount: write one like 4 or 2.5")
    return float(text.replace(",", "."))


def _report(goal: View, as_json: bool) -> None:
    if as_json:
        print_json(goal)
    else:
        say(f"{goal['id']}  {_line(goal)}")


def _show_tree(goals: list[View]) -> None:
    ids, width = {goal["id"] for goal in goals}, len(str(goals[-1]["id"]))
    children: dict[int | None, list[View]] = defaultdict(list)
    for goal in goals:
        children[goal["parent_id"] if goal["parent_id"] in ids else None].append(goal)

    def show_below(parent: int | None, depth: int) -> None:
        for goal in children[parent]:
            say(f"{goal['id']:>{width}}  {'  ' * depth}{_line(goal)}")
            show_below(goal["id"], depth + 1)

    show_below(None, 0)


def _line(goal: View) -> str:
    due = goal["due_date"] and f"{'until' if goal['repeat'] else 'due'} {goal['due_date']}"
    waits = goal["blocked_by"] and f"waits for {', '.join(map(str, goal['blocked_by']))}"
    return " · ".join(filter(None, (goal["summary"], goal["level"], due, waits, goal["left_out"])))
