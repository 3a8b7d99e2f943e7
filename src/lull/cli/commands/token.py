"""Tokens for one sender or device each."""

import sys
from typing import Annotated, Literal
from urllib.parse import quote

import typer

from lull.cli.output import AsJson, clock_time, print_json, say
from lull.client.api import Client
from lull.text import count, shorten

app = typer.Typer()
token = typer.Typer(no_args_is_help=True, help="Give a sender or a device a token of its own.")
app.add_typer(token, name="token")


@token.command()
def add(
    name: Annotated[str, typer.Argument(help="The sender or device that will use it. For ntfy, the topic.")],
    scope: Annotated[Literal["send", "agent", "device"], typer.Option(help="What it may do.")] = "send",
    as_json: AsJson = False,
) -> None:
    """Make a token and print it, this once.

    `send` sends, and reads its own messages. `agent` also withdraws, asks, and sees if you are free. `device`
    reports what a desktop is doing, and receives its pop-ups.

    \b
    Examples:
      lull token add backups
      lull token add laptop --scope device
    """
    made = Client.find().request("POST", "/api/tokens", {"name": name, "scope": scope})
    if as_json:
        print_json(made)
        return
    print(made["token"])
    if sys.stdout.isatty():
        say(f"Copy it now: Lull cannot show it again. `lull token revoke {made['id']}` revokes it.")


@token.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens, without their secrets.

    \b
    Example:
      lull token list
    """
    answer = Client.find().get("/api/tokens")
    if as_json:
        print_json(answer)
        return
    for each in answer["tokens"]:
        say(f"{each['id']}  {each['scope']:6}  {shorten(each['name'], 40):20}  made {clock_time(each['created_at'])}")
    if not answer["tokens"]:
        say("There is only Lull's own token. `lull token add NAME` makes another.")


@token.command()
def revoke(which: Annotated[str, typer.Argument(metavar="ID|NAME", help="A name takes all its tokens.")]) -> None:
    """Revoke a token at once, and close its connections.

    \b
    Example:
      lull token revoke backups
    """
    answer = Client.find().request("DELETE", f"/api/tokens/{quote(which, safe='', errors='replace')}")
    say(f"Revoked {count(answer['revoked'], 'token')}.")
