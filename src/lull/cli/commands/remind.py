from typing import Annotated

import typer

from lull.cli.output import AsJson, print_json, say
from lull.client.api import Client
from lull.errors import BadInput

app = typer.Typer()


@app.command()
def remind(
    words: Annotated[list[str], typer.Argument(metavar="TEXT...", help="What, and when unless an option says so.")],
    at: Annotated[str | None, typer.Option(metavar="TIME", help='15:00, "friday 9am" or ISO 8601.')] = None,
    after: Annotated[str | None, typer.Option("--in", metavar="D", help="After this long.")] = None,
    after_meeting: Annotated[bool, typer.Option("--after-meeting", help="When the meeting that is on ends.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remind you of something, at a time or after this meeting.

    A reminder waits until a meeting, a focus block or Focus mode is over.

    \b
    Examples:
      lull remind "call the bank" --at 15:00
      lull remind me in 20m to check the oven
      lull remind send the notes after this meeting
    """
    times = [when for when in (at, after and f"in {after}", after_meeting and "after this meeting") if when]
    if len(times) > 1:
        raise BadInput("Give only one of --at, --in and --after-meeting")
    body = {"content": " ".join(words), "when": next(iter(times), None)}
    message = Client.find().request("POST", "/api/reminders", body)
    if as_json:
        print_json(message)
    else:
        say(f"{message['promise']} Its id is {message['id']}.")
