"""Working and quiet hours."""

import re
from datetime import datetime

from lull.core.days import is_working_hours
from lull.errors import BadInput
from lull.features.setup.steps.base import Answers, Finding, Outcome, SetupStep, TextBox
from lull.settings.fields import parse_hours
from lull.settings.schema import Settings
from lull.settings.weekdays import WEEKDAYS, Weekday

_NONE = "none"
_LONGEST_MINUTES = 16 * 60
"""More is most likely `9-5`, meant to end in the afternoon."""


class HoursStep(SetupStep):
    name = "hours"
    title = "Working and quiet hours"
    about = "Lull plans your day inside your working hours. In quiet hours only what is urgent gets through."
    action = "Save"

    async def find(self) -> Finding:
        settings = self._host.settings
        entries = (
            TextBox("working_hours", "Working hours", str(settings.working_hours or _NONE), "09:00-17:00, or none"),
            TextBox("working_days", "Working days", say_days(settings.working_days), "Mon-Fri, or none"),
            TextBox("quiet_hours", "Quiet hours", str(settings.quiet_hours or _NONE), "21:00-07:00, or none"),
        )
        is_chosen = settings.model_fields_set & {entry.name for entry in entries}
        return Finding("done" if is_chosen else "to_do", _describe(settings), entries=entries)

    async def run(self, answers: Answers) -> Outcome:
        self._change_settings(
            {
                "working_hours": read_hours("Working hours", answers.typed["working_hours"]),
                "working_days": read_days(answers.typed["working_days"]),
                "quiet_hours": read_hours("Quiet hours", answers.typed["quiet_hours"]),
            }
        )
        settings = self._host.settings
        now = datetime.fromtimestamp(self._host.now(), settings.zone)
        part = f"{'in' if is_working_hours(settings, now) else 'outside'} your working hours"
        if settings.quiet_hours and settings.quiet_hours.covers(now.time()):
            part = "in your quiet hours"
        return Outcome(f"{_describe(settings)} Saved at {now:%H:%M} on {now:%A}, which is {part}.")


def read_hours(label: str, text: str) -> str:
    """As config.toml has them."""
    try:
        hours = parse_hours("" if text.strip().lower() in (_NONE, "never", "off") else text)
    except ValueError:
        raise BadInput(f"{label}: write them like 09:00-17:00 or 9pm-7am, or write {_NONE}") from None
    if hours is None:
        return ""
    minutes = (60 * (hours.end.hour - hours.start.hour) + hours.end.minute - hours.start.minute) % (24 * 60)
    is_unmistakable = len(re.findall(r"(?i)(?<![\d:.])(?:0\d|1[3-9]|2\d)|[ap]m", text)) >= 2
    if minutes > _LONGEST_MINUTES and not is_unmistakable:
        raise BadInput(f"{label}: that reads as {hours}. Add am and pm, or write them like 09:00-17:00")
    return str(hours)


def read_days(text: str) -> list[Weekday]:
    """From `Mon-Fri`, `sun to thu` or `Monday, Wed and Fri`."""
    if text.strip().lower() in ("", _NONE):
        return []
    days: set[int] = set()
    for stretch in re.findall(r"[^\s,;]+", re.sub(r"\s*(?:[-–—]|\bto\b)\s*", "-", text.lower().replace(" and ", ","))):
        first, _, last = stretch.partition("-")
        start, end = _day(first), _day(last or first)
        days.update((start + ahead) % 7 for ahead in range((end - start) % 7 + 1))
    return [WEEKDAYS[day] for day in sorted(days)]


def say_days(days: tuple[Weekday, ...]) -> str:
    in_order = [day for day in WEEKDAYS if day in days]
    names = [day[:3].title() for day in in_order]
    if len(names) > 2 and WEEKDAYS.index(in_order[-1]) - WEEKDAYS.index(in_order[0]) == len(names) - 1:
        return f"{names[0]}-{names[-1]}"
    return ", ".join(names) or _NONE


def _day(word: str) -> int:
    matching = [number for number, day in enumerate(WEEKDAYS) if day.startswith(word.rstrip("."))]
    if len(matching) != 1:
        raise BadInput(f"Working days: {word!r} is not a day. Write them like Mon-Fri, or Mon, Wed, Thu")
    return matching[0]


def _describe(settings: Settings) -> str:
    hours, days = settings.working_hours, settings.working_days
    working = f"Working {hours}, {say_days(days)}." if hours and days else "No working hours."
    quiet = f"Quiet {settings.quiet_hours}." if settings.quiet_hours else "No quiet hours."
    return f"{working} {quiet} Time zone: {settings.timezone}."
