"""What Lull has learned about you, and correcting or deleting it."""

from enum import StrEnum
from typing import Annotated, Any
from urllib.parse import quote

import typer

from lull.cli.commands.timing import describe as describe_timing
from lull.cli.output import AsJson, clock_time, print_json, say
from lull.client.api import Client
from lull.errors import NotFound
from lull.text import count, shorten

KNOWN = "/system/observability"
SHADES = "·░▒▓█"
DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
SHOWN_EVENTS = 8

app = typer.Typer()
knows = typer.Typer(invoke_without_command=True)
app.add_typer(knows, name="knows")


class Label(StrEnum):
    HOME = "home"
    WORK = "work"
    OUT = "out"
    AUTO = "auto"


@knows.callback()
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Show what Lull has learned about you: your places, active hours, language and region.

    \b
    Examples:
      lull knows
      lull knows place home
      lull knows forget region
    """
    if context.invoked_subcommand:
        return
    client = Client.find()
    known = {**client.get(KNOWN), "timing": client.get("/api/timing")}
    if as_json:
        print_json(known)
        return
    patterns = known["patterns"]
    _section("Right now", [_dimension(name, reading) for name, reading in known["ambient"].items()])
    _section("Traits", [_trait(trait) for trait in known["traits"]])
    _section("Places", [line for place in known["places"] for line in _place(place)])
    _section("When you are active (hourly_interactions)", _heat_map(patterns["hourly_interactions"]))
    visits = [f"{clock_time(visit['at'])}  {visit['place']}" for visit in patterns["recent_places"]]
    _section("Where you have been (recent_places)", visits)
    _section("What Lull noticed (events)", [_event(event) for event in patterns["events"][:SHOWN_EVENTS]])
    _section("When to speak (timing)", "\n".join(describe_timing(known["timing"])).splitlines())
    say("`lull knows forget NAME` deletes any of it.")


@knows.command()
def place(
    label: Annotated[Label, typer.Argument(case_sensitive=False, help="What it is. `auto` leaves that to Lull.")],
    id: Annotated[str, typer.Option("--id", help="The place's id in `lull knows`.")] = "here",
) -> None:
    """Say whether a place is home, work or out, in place of Lull's guess.

    \b
    Examples:
      lull knows place home
      lull knows place work --id 3fa9c01b77e2
    """
    body = {"label": None if label == Label.AUTO else label}
    Client.find().request("PUT", f"{KNOWN}/places/{quote(id.strip(), safe='', errors='replace')}", body)
    say("Lull will work out that place by itself." if label == Label.AUTO else f"Lull now takes that place as {label}.")


@knows.command()
def forget(name: Annotated[str, typer.Argument(help="Its name or id in `lull knows`, or `here`.")]) -> None:
    """Delete something that `lull knows` lists. Lull does not learn it again.

    recent_places, events and timing are emptied, and then start again.

    \b
    Examples:
      lull knows forget region
      lull knows forget here
      lull knows forget hourly_interactions
    """
    client, name = Client.find(), name.strip().lower()
    known = client.get(KNOWN)
    paths = {
        **{trait["key"]: f"{KNOWN}/traits" for trait in known["traits"]},
        **{place["id"]: f"{KNOWN}/places" for place in known["places"]},
        **dict.fromkeys(known["patterns"], f"{KNOWN}/patterns"),
        "here": f"{KNOWN}/places",
        "timing": "/api",
    }
    if name not in paths:
        raise NotFound(f"Lull knows nothing named {shorten(name, 40)!r}. `lull knows` lists what it does")
    client.request("DELETE", f"{paths[name]}/{name}")
    say(f"Deleted {name}.")


@knows.command()
def relearn() -> None:
    """Let Lull learn anew what you deleted.

    \b
    Example:
      lull knows relearn
    """
    Client.find().request("DELETE", f"{KNOWN}/forgotten")
    say("Lull may learn again what you deleted.")


def _section(heading: str, lines: list[str]) -> None:
    say(heading)
    for line in lines or ["Nothing."]:
        say(f"  {line}")
    say()


def _dimension(name: str, reading: dict[str, Any]) -> str:
    label = name.replace("_", " ")
    return f"{label:<15}{reading['value'].replace('_', ' ')} ({reading['confidence']:.0%}). {reading['explanation']}"


def _trait(trait: dict[str, Any]) -> str:
    return f"{trait['key']:<15}{trait['value']} ({trait['confidence']:.0%}), from the {trait['source']}"


def _place(place: dict[str, Any]) -> list[str]:
    label = f"{place['label']} ({place['confidence']:.0%})" if place["label"] else "unknown"
    seen = "you are here" if place["here"] else f"last seen {clock_time(place['last_seen'])}"
    signs = ", ".join([*place["signs"], seen])
    return [f"{place['id']:<15}{label}. {place['explanation']}", f"{'':<15}{signs}"]


def _heat_map(pattern: dict[str, Any]) -> list[str]:
    if not pattern["collected"]:
        return ["You deleted this, and it is no longer collected."]
    most = max(map(max, pattern["counts"]))
    if not most:
        return []
    darkest = len(SHADES) - 1
    rows = ["".join(SHADES[-(-n * darkest // most)] * 2 for n in hours) for hours in pattern["counts"]]
    effect = "which shape" if pattern["shapes_energy"] else "too few yet to shape"
    return [
        "    " + "".join(f"{hour:<6}" for hour in range(0, 24, 3)).rstrip(),
        *(f"{day} {row}" for day, row in zip(DAYS, rows, strict=True)),
        f"Counts from {count(pattern['days'], 'day')}, {effect} Lull's reading of your energy.",
    ]


def _event(event: dict[str, Any]) -> str:
    return f"{clock_time(event['at'])}  {event['outcome']:<9}{event['summary']} {event['reason']}"
