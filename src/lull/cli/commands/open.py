from typing import Annotated

import typer

from lull.cli.output import say
from lull.client.api import Client

app = typer.Typer()


@app.command("open")
def open_cockpit(
    link_only: Annotated[bool, typer.Option("--print", help="Only print the link, for another browser.")] = False,
    sign_out: Annotated[bool, typer.Option("--sign-out", help="Sign every browser out instead.")] = False,
) -> None:
    """Open the cockpit, Lull's page in your browser.

    It signs you in by a link that works once, within five minutes.

    \b
    Examples:
      lull open
      lull open --print
    """
    from lull.client.browser import open_in_browser

    client = Client.find()
    if sign_out:
        client.request("DELETE", "/api/sessions?everywhere=true")
        return say("Every browser is signed out.")
    link = client.url + client.request("POST", "/api/sessions")["path"]
    if link_only:
        return say(link)
    opening = "If no browser opens" if open_in_browser(link) else "No browser could be started. To sign in"
    return say(f"{opening}, use this link, which works once:", link)
