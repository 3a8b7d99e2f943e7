"""Sending messages, and looking at them."""

import sys
from typing import Annotated, Any

import typer

from lull.cli.output import AsJson, clock_time, print_json, say
from lull.cli.quick import notify as quick
from lull.client.api import Client, message_path
from lull.core.vocabulary import Status
from lull.glossary import meanings
from lull.markdown import plain
from lull.text import count, parse_duration, shorten

app = typer.Typer()

PLAIN_CHARS = 2000
"""Enough of a text to fill its line once the Markdown is gone."""

MessageId = Annotated[str, typer.Argument(metavar="ID", help="As `lull inbox` lists it.")]


@app.command()
def notify(
    text: Annotated[str, typer.Argument(help="The message; - reads standard input.")],
    urgency: Annotated[int, typer.Option("--urgency", "-u", help="1 never interrupts, 3 at a break, 5 at once.")] = 3,
    sender: Annotated[str | None, typer.Option(help="Who it is from.")] = None,
    key: Annotated[str | None, typer.Option(help="A topic: it replaces the sender's held message on it.")] = None,
    title: Annotated[str | None, typer.Option(help="The pop-up's heading.")] = None,
    url: Annotated[str | None, typer.Option(help="What the Open button opens.")] = None,
    expires_in: Annotated[
        str | None, typer.Option(metavar="D", help="Drop it if it is not shown within, say, 2h.")
    ] = None,
    max_wait: Annotated[str | None, typer.Option(metavar="D", help="Its longest wait for a break, like 10m.")] = None,
    requested: Annotated[bool, typer.Option("--requested", help="You are waiting for it: it comes sooner.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send yourself a message, to pop up at a good moment.

    If Lull is not running, it is kept for the next start.

    \b
    Examples:
      lull notify "build finished"
      lull notify "disk is 95% full" --urgency 4 --sender cron --key disk
      make test 2>&1 | tail -3 | lull notify - --max-wait 10m
    """
    named = {"sender": sender, "key": key, "title": title, "url": url, "requested": requested}
    quick.notify(text, as_json, urgency=urgency, expires_in=expires_in, max_wait=max_wait, **named)


@app.command()
def inbox(
    status: Annotated[Status | None, typer.Option(help="Only messages with this status.")] = None,
    unread: Annotated[bool, typer.Option("--unread", help="Only messages that you have not seen.")] = False,
    limit: Annotated[int, typer.Option(help="How many to list.")] = 50,
    now: Annotated[bool, typer.Option("--now", help="Pop up everything that is held, at once.")] = False,
    as_json: AsJson = False,
) -> None:
    """List your messages: those held for later, and those delivered.

    The newest come first. * marks what is unread, and u1 to u5 is the urgency. Listing marks nothing as read.

    \b
    Examples:
      lull inbox --unread
      lull inbox --status held
      lull inbox --now
    """
    client = Client.find()
    if now:
        shown = client.request("POST", "/api/show-everything")
        return print_json(shown) if as_json else say(f"Showing {count(shown['sent'], 'message')}. {shown['note']}")
    page = client.get("/api/messages", status=status, unread=unread or None, limit=limit)
    if as_json:
        return print_json(page)
    if not page["messages"]:
        kind = " ".join(filter(None, ("unread" if unread else None, status)))
        say(f"No {kind} messages." if kind else 'No messages yet. Try: lull notify "hello"')
    for message in page["messages"]:
        repeats = f" (×{message['count']})" if message["count"] > 1 else ""
        mark = "*" if message.get("unread") else " "
        about = f"{message['status']:9} {mark} u{message['urgency']}  {clock_time(message['created_at'])}"
        say(f"{message['id']}  {about}  {shorten(message['sender'], 20)}  {shorten(_text(message), 70)}{repeats}")
    if page["next"]:
        say("There are older ones: raise --limit.")
    if page["messages"] and sys.stdout.isatty():
        say("", "held: waits for a good moment.  *: unread.  u1 to u5: urgency.  `lull why ID` says more.")
    return None


@app.command()
def why(id: MessageId, as_json: AsJson = False) -> None:
    """Say why a message was held, or why it came when it did.

    \b
    Example:
      lull why 3f9a1c07be52
    """
    message = Client.find().get(message_path(id))
    if as_json:
        print_json(message)
        return
    say(f"“{shorten(_text(message), 200)}”")
    kind = ". It is requested: you are expecting it, so it comes sooner" if message["requested"] else ""
    say(f"From {message['sender']}, at urgency {message['urgency']} of 5{kind}.", "")
    if message.get("rule"):
        say(f"{message['rule']}.", "")
    lines = [(clock_time(entry["at"]), entry["status"], entry["reason"]) for entry in message["history"]]
    if message["reason"] != lines[-1][2]:
        lines.append(("now", message["status"], message["reason"]))
    width = max(len(at) for at, _, _ in lines)
    for at, status, reason in lines:
        say(f"{at:>{width}}  {status:9}  {reason}")
    if message.get("unread") and message["status"] == Status.DELIVERED:
        say("", f"It is still unread, as the pop-up did not show its text. See it with `lull read {message['id']}`.")
    if explained := meanings(*(reason for _, _, reason in lines)):
        say("", *explained)


@app.command()
def read(
    id: Annotated[str | None, typer.Argument(metavar="ID", help="As `lull inbox` lists it.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Mark all that is unread as read.")] = False,
) -> None:
    """Show a message whole and mark it as read, so that it never pops up or repeats.

    \b
    Examples:
      lull read 3f9a1c07be52
      lull read --all
    """
    if everything == (id is not None):
        raise typer.BadParameter("give either a message's id or --all")
    if id is None:
        say(Client.find().request("POST", "/api/inbox/read")["note"])
        return
    message = Client.find().request("POST", f"{message_path(id)}/read")
    say("\n\n".join(filter(None, (message["title"], message["content"], message["url"]))))


@app.command()
def snooze(id: MessageId, duration: Annotated[str | None, typer.Argument(help="How long.")] = None) -> None:
    """Put a message off, and have it pop up then.

    \b
    Example:
      lull snooze 3f9a1c07be52 1h
    """
    body = {"duration": duration and parse_duration(duration)}
    say(Client.find().request("POST", f"{message_path(id)}/snooze", body)["reason"])


def _text(message: dict[str, Any]) -> str:
    content = message["content"]
    if not message.get("prompt"):  # What an agent asks to run is shown exactly.
        content = plain(content[:PLAIN_CHARS], keep_asterisks=bool(message["choices"]))
    return ": ".join(filter(None, (message["title"], content)))
