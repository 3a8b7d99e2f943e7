"""The Jinja environment, and the filters that turn values into what people read."""

import re
from datetime import date, datetime, time, tzinfo
from functools import cache, reduce
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from lull import glossary
from lull.core.days import say_time
from lull.core.draft import is_from_app
from lull.core.vocabulary import State
from lull.markdown import plain
from lull.settings.everyday import EVERYDAY
from lull.settings.reference import all_settings
from lull.text import count, printable, say_duration, shorten
from lull.web.wording import buttons_for_commands, in_ordinary_words

STATE_NAMES = {
    State.DEEP_WORK: "Deep work",
    State.IN_MEETING: "In a meeting",
    State.AVAILABLE: "Available",
    State.TRANSITIONING: "Between things",
    State.WINDING_DOWN: "Winding down",
    State.AWAY: "Away",
}


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(
        clock=_clock,
        when=_when,
        day=_day,
        duration=say_duration,
        brief=brief_duration,
        count=count,
        buttons_for_commands=buttons_for_commands,
        in_ordinary_words=in_ordinary_words,
        recount=_recount,
        shorten=shorten,
        plain=plain,
        is_from_app=is_from_app,
        printable=printable,
        segment=lambda text: quote(str(text), safe=""),
        web_url=web_url,
        setting=_setting,
        ticks=_ticks,
        state_name=STATE_NAMES.__getitem__,
        typed=_typed,
    )
    jinja.tests["duration"] = lambda key: all_settings()[key].is_duration
    jinja.globals.update(everyday=EVERYDAY, glossary=glossary)
    return jinja


def web_url(url: str | None) -> str | None:
    """The address, if it is one that a link may follow."""
    return url if url and url.lower().startswith(("http://", "https://")) else None


def brief_duration(seconds: float) -> str:
    """`45s`, `12m`, `2h 5m`."""
    if 0 < round(seconds) < 60:
        return f"{round(seconds)}s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 72:
        return f"{round(hours / 24)}d"
    return " ".join(f"{amount}{unit}" for amount, unit in ((hours, "h"), (minutes, "m")) if amount) or "0m"


def _recount(headline: str, total: int) -> str:
    """A bundle's headline, for the messages that are still in it."""
    return re.sub(r"^[\d,]+ things?", count(total, "thing"), headline)


def _ticks(text: str) -> Markup:
    """Lull's own messages put commands in `backticks`."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _moment(instant: float | str, zone: tzinfo) -> datetime:
    if isinstance(instant, str):
        return datetime.fromisoformat(instant).astimezone(zone)
    return datetime.fromtimestamp(instant, zone)


@pass_context
def _clock(context: Context, instant: float | str) -> str:
    return f"{_moment(instant, context['settings'].zone):%H:%M}"


@pass_context
def _when(context: Context, instant: float | str) -> str:
    zone = context["settings"].zone
    return say_time(_moment(instant, zone).timestamp(), context["now"], zone)


@pass_context
def _day(context: Context, value: date | float | str) -> str:
    zone = context["settings"].zone
    if isinstance(value, str) and "T" not in value:
        value = date.fromisoformat(value)
    day = value if isinstance(value, date) else _moment(value, zone).date()
    today = _moment(context["now"], zone).date()
    nearby = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}.get((day - today).days)
    return nearby or f"{day:%a} {day.day} {day:%b}{'' if day.year == today.year else f' {day.year}'}"


@pass_context
def _setting(context: Context, key: str) -> Any:
    return reduce(getattr, key.split("."), context["settings"])


def _typed(value: object, kind: str = "text") -> str:
    """A setting's value as one would type it, with nothing rounded."""
    if isinstance(value, int | float):
        units = (("d", 86400), ("h", 3600), ("m", 60)) if kind == "duration" and value else ()
        unit, size = next(((u, s) for u, s in units if value % s == 0), ("s" if kind == "duration" else "", 1))
        return f"{value / size:.12g}{unit}"
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if kind == "list" and isinstance(value, tuple | list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value)
