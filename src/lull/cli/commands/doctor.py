import shutil
import sys
import textwrap

import typer

from lull.cli.output import AsJson, print_json, say
from lull.errors import BadInput, LullError
from lull.glossary import meanings
from lull.text import count, one_line

app = typer.Typer()

_MARKS = {"ok": ("ok", "green"), "off": ("off", "bright_black"), "problem": ("FIX", "red")}
_WIDEST_NAME = 30


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check everything that Lull depends on, and say how to fix what fails. Lull need not be running.

    Exits with 1 if something that is set up does not work.

    \b
    Examples:
      lull doctor
      lull doctor --json
    """
    import asyncio

    from lull.cli.checkup import check_up
    from lull.runtime.health import Condition, Part
    from lull.settings.file import load_settings
    from lull.settings.home import Home
    from lull.settings.schema import Settings

    home, wrong_setting = Home.find(), None
    try:
        settings = load_settings(home)
        where = home.config if home.config.exists() else "The defaults"
        first = Condition(Part.SETTINGS.label, "ok", f"{where}, in the time zone {settings.timezone}.")
    except BadInput as error:
        settings, wrong_setting = Settings(), error
        first = Condition(Part.SETTINGS.label, "problem", f"{error}. What follows goes by the defaults.")
    conditions = [first, *(each for each in asyncio.run(check_up(home, settings)) if each.name != first.name)]

    if as_json:
        print_json([condition._asdict() for condition in conditions])
    else:
        width = min(_WIDEST_NAME, max(len(condition.name) for condition in conditions))
        for condition in conditions:
            _show(*condition, width)
        if explained := meanings(*(f"{condition.name} {condition.detail}" for condition in conditions)):
            say("", *explained)
    if wrong_setting:
        raise wrong_setting
    if problems := [condition.name for condition in conditions if condition.level == "problem"]:
        raise LullError(f"{count(len(problems), 'thing')} to fix: {', '.join(problems)}")


def _show(name: str, level: str, detail: str, width: int) -> None:
    mark, colour = _MARKS[level]
    margin = 4 + width + 2
    room = max(40, shutil.get_terminal_size().columns - margin) if sys.stdout.isatty() else sys.maxsize
    lines = textwrap.wrap(one_line(detail), room, break_long_words=False, break_on_hyphens=False)
    text = f"\n{'':{margin}}".join(lines)
    typer.echo(f"{typer.style(f'{mark:3}', fg=colour)} {one_line(name):{width}}  {text}")
