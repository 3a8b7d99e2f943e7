"""The dial, feedback, and what timing has learned."""

from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import urlencode

import typer

from lull.cli.output import AsJson, clock_time, print_json, say
from lull.client.api import Client, message_path
from lull.errors import BadInput
from lull.text import count, say_duration

app = typer.Typer()
timing = typer.Typer()
app.add_typer(timing, name="timing")

RATINGS = ("helpful", "not_now", "not_useful")


@app.command()
def rate(
    id: Annotated[str, typer.Argument(metavar="ID", help="From `lull inbox`.")],
    verdict: Annotated[str, typer.Argument(metavar="helpful|not-now|not-useful|none", help="What you thought of it.")],
) -> None:
    """Tell Lull what you thought of a message.

    `not-now` says that the moment was bad. `not-useful` quiets its topic or sender for a while, and `helpful` lifts
    that. No rating delays urgency 4 or 5. A new rating replaces the old one, and `none` withdraws it.

    \b
    Example:
      lull rate 3fa85f64c1d2 not-now
    """
    rating, path = verdict.strip().lower().replace("-", "_").replace(" ", "_"), f"{message_path(id)}/feedback"
    if rating == "none":
        say(Client.find().request("DELETE", path)["effect"])
    elif rating in RATINGS:
        say(Client.find().request("POST", path, {"verdict": rating})["effect"])
    else:
        raise BadInput("The rating is helpful, not-now or not-useful, or none to withdraw it")


@timing.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Show how well messages were timed this week, and what Lull has learned about your breaks.

    \b
    Examples:
      lull timing
      lull timing dial 4
    """
    if context.invoked_subcommand is None:
        knowledge = Client.find().get("/api/timing")
        print_json(knowledge) if as_json else say(*describe(knowledge))


@timing.command()
def dial(notch: Annotated[int, typer.Argument(min=1, max=5, help="From 1, sooner, to 5, quieter.")]) -> None:
    """Choose how patient Lull is: 1 delivers sooner, and 5 waits longer and interrupts less.

    \b
    Example:
      lull timing dial 4
    """
    from lull.core.timing.pace import DIAL
    from lull.settings.file import edit_settings
    from lull.settings.home import Home

    settings = edit_settings(Home.find(), lambda document: document.setdefault("timing", {}).update(dial=notch))
    name, wait, _, stretch = DIAL[notch]
    usual, longest = say_duration(wait), say_duration(settings.gate.normal_wait * stretch)
    say(f"The dial is at {notch}, {name}: an ordinary message waits about {usual}, and {longest} at most.")


@timing.command()
def unquiet(
    sender: Annotated[str, typer.Argument(metavar="SENDER", help="As `lull timing` lists it.")],
    key: Annotated[str | None, typer.Option(help="Only this topic of the sender.")] = None,
) -> None:
    """Let a sender that you found not useful interrupt again.

    \b
    Example:
      lull timing unquiet newsletter
    """
    query = {"sender": sender} if key is None else {"sender": sender, "key": key}
    Client.find().request("DELETE", f"/api/timing?{urlencode(query, errors='replace')}")
    say(f"{sender} may interrupt again.")


@timing.command()
def reset() -> None:
    """Forget what Lull has learned about your breaks, and your ratings. Your settings stay.

    \b
    Example:
      lull timing reset
    """
    Client.find().request("DELETE", "/api/timing")
    say("Timing has forgotten all that it learned.")


def describe(knowledge: dict[str, Any]) -> Iterator[str]:
    yield f"The dial is at {knowledge['dial']} of 5, {knowledge['dial_name']}: 1 delivers sooner, 5 interrupts less."
    if week := knowledge["week"]:
        yield (
            f"In the last seven days {week['cut_in']:.0%} of {count(week['messages'], 'message')} cut into settled"
            f" work, after a mean wait of {say_duration(week['wait'])}."
            f" Shown as they came, {week['cut_in_at_once']:.0%} would have."
        )
    if not knowledge["adapt"]:
        yield "Learning from your switches is off (timing.adapt)."
    elif hours := round(knowledge["learned_from"] / 3600):
        yield f"It has learned from {count(hours, 'hour')} at the desk."
    else:
        yield "It has learned little so far. `lull import` gives it a head start."
    if knowledge["extra_wait"]:
        yield f'Because you said "not now", it waits about {knowledge["extra_wait"]:.0%} longer.'
    for name, heading in (("seams", "usually end a piece of work"), ("detours", "are usually part of the work")):
        if knowledge[name]:
            yield ""
            yield f"Switches that {heading}:"
        for switch in knowledge[name]:
            yield f"  {switch['from']} to {switch['to']}: the work goes on {switch['work_goes_on']:.0%} of the time"
    if knowledge["quieted"]:
        yield ""
        yield "Quieted as not useful:"
    for quiet in knowledge["quieted"]:
        what = f", the text {quiet['text']!r}" if quiet["text"] else f", topic {quiet['key']}" if quiet["key"] else ""
        yield f"  {quiet['sender']}{what}, until {clock_time(quiet['until'])}"
    if knowledge["ratings"]:
        yield ""
        yield "Your latest ratings (`lull rate ID none` withdraws one):"
    for given in knowledge["ratings"]:
        yield f"  {given['id']}  {given['verdict'].replace('_', ' '):10}  {' '.join(given['text'].split())}"
