"""The phone, and its heartbeat."""

import sys
from typing import Annotated, Any

import typer

from lull.cli.output import AsJson, print_json, say
from lull.client.api import Client
from lull.errors import BadInput
from lull.text import count, decode

app = typer.Typer()
phone = typer.Typer(no_args_is_help=True, help="Have urgent messages reach your phone when you are away from the desk.")
app.add_typer(phone, name="phone")

TIMEOUT_SECONDS = 120.0


@phone.command("set")
def set_up(
    url: Annotated[str | None, typer.Argument(help="An Apprise URL; - reads it from standard input.")] = None,
    text: Annotated[bool | None, typer.Option("--with-text/--without-text", help="Send message texts too.")] = None,
    briefing: Annotated[bool | None, typer.Option(help="Send the morning briefing too.")] = None,
    lull_url: Annotated[str | None, typer.Option(help="Where the phone reaches Lull, for buttons.")] = None,
) -> None:
    """Set up the phone, or change its options. The address is a secret, and stays out of config.toml.

    Lull must be running, on a computer that is awake, for anything to reach the phone.

    \b
    Examples:
      lull phone set ntfys://ntfy.sh/a-topic-nobody-can-guess --without-text
      pass show pushover-url | lull phone set -
    """
    options = {"without_text": None if text is None else not text, "briefing": briefing, "lull_url": lull_url}
    if url is None and all(value is None for value in options.values()):
        url = "-"
    _describe(_change(url=url and _secret(url), **options))
    if url:
        say("Try it with `lull phone test`.")


@phone.command()
def show(as_json: AsJson = False) -> None:
    """Say how the phone is set up.

    \b
    Example:
      lull phone show
    """
    (print_json if as_json else _describe)(Client.find().get("/api/phone"))


@phone.command()
def test() -> None:
    """Send a notification to the phone now.

    \b
    Example:
      lull phone test
    """
    Client.find(TIMEOUT_SECONDS).request("POST", "/api/phone/test")
    say("The phone's service took it.")


@phone.command()
def heartbeat(url: Annotated[str, typer.Argument(metavar="URL|off", help="- reads it from standard input.")]) -> None:
    """Call a monitor every few minutes, so that it can warn you when Lull is down or asleep.

    \b
    Example:
      lull phone heartbeat https://hc-ping.com/YOUR-CHECK
    """
    answer = _change(heartbeat_url="" if url == "off" else _secret(url))
    say("The heartbeat is on. `lull status` says if it fails." if answer["heartbeat"] else "The heartbeat is off.")


@phone.command()
def off() -> None:
    """Forget the phone's address.

    \b
    Example:
      lull phone off
    """
    _describe(_change(url=""))


@app.command()
def ack() -> None:
    """Stop the messages that repeat on your phone: those of senders that you always let through.

    \b
    Example:
      lull ack
    """
    stopped = Client.find().request("POST", "/api/phone/reply")["acknowledged"]
    say(f"Acknowledged {count(stopped, 'message')}." if stopped else "Nothing is repeating.")


def _change(**fields: object) -> Any:
    return Client.find(TIMEOUT_SECONDS).request("PATCH", "/api/phone", fields)


def _secret(given: str) -> str:
    if given == "-" and sys.stdin.isatty():
        given = typer.prompt("Address", hide_input=True)
    elif given == "-":
        given = decode(sys.stdin.buffer.read())
    if not given.strip():
        raise BadInput("The address is empty")
    return given.strip()


def _describe(state: dict[str, Any]) -> None:
    if state["service"] is None:
        say("No phone is set up. `lull phone set URL` sets one up.")
        return
    what = "Urgent messages and the briefing" if state["briefing"] else "Urgent messages"
    text = "without" if state["without_text"] else "with"
    say(f"{what} go through {state['service']} when you are at no desk, {text} their text.")
    say(state["note"])
    if not state["heartbeat"]:
        say("`lull phone heartbeat URL` lets a monitor notice when it is not.")
