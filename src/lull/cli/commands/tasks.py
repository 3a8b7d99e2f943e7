"""`lull tasks` reads the sources itself, so it needs no server and is never out of date."""

import asyncio
import time

import typer

from lull.cli.output import AsJson, print_json, say
from lull.core.days import local_date
from lull.errors import LullError
from lull.features.goals.wording import say_day
from lull.features.tasks.sources import NO_TASKS, TaskSource, configured, merge
from lull.settings.file import load_settings
from lull.settings.home import Home

app = typer.Typer()


@app.command()
def tasks(as_json: AsJson = False) -> None:
    """List your open tasks from Markdown, todo.txt, Taskwarrior and CalDAV, by due date.

    \b
    Example:
      lull tasks
    """
    home, now = Home.find(), time.time()
    settings = load_settings(home)
    sources, today = configured(home, settings), local_date(now, settings.zone)
    asyncio.run(_read(sources, now))
    found = [task for task in merge(sources) if task.is_open(today)]
    problems = [f"Tasks {source.name}: {source.problem}" for source in sources if source.problems]
    if as_json:
        print_json({"tasks": [task.view() for task in found], "problems": problems})
    elif found:
        for task in found:
            due = f", {'was due' if task.due < today else 'due'} {say_day(task.due, today)}" if task.due else ""
            say(f"{task.title}{due}  ({task.source}{f':{task.line}' if task.line else ''})")
    elif not problems:
        say("No open tasks." if sources else NO_TASKS)
    if problems:
        raise LullError(" ".join(problems).rstrip("."))


async def _read(sources: list[TaskSource], now: float) -> None:
    await asyncio.gather(*(source.refresh(now, {}) for source in sources))
