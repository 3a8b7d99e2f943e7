"""The language model: its state, its cost, and what it was sent."""

from typing import Annotated

import typer

from lull.cli.output import AsJson, clock_time, print_json, say, say_text
from lull.client.api import Client
from lull.text import count, shorten

TIMEOUT_SECONDS = 3600
"""Long, because the server enforces llm.timeout and gives a clearer error than a socket would."""

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(group, name="model", help="See what the language model costs and what it was sent.")


@group.command()
def usage(as_json: AsJson = False) -> None:
    """Show the model's state, and its calls and tokens by purpose.

    \b
    Example:
      lull model usage
    """
    model = Client.find().get("/api/model")
    if as_json:
        print_json(model)
        return
    if not model["base_url"]:
        say("No model is set up. Add one in the cockpit's settings, or under [llm] in config.toml.")
        for server in model["servers_with_keys"]:
            say(f"The key for {server} is still stored. Erase it in the cockpit, under Settings → Assistant.")
        return
    sees = (
        "on this machine" if model["is_local"] else f"shared with it: {', '.join(model['share']) or 'nothing private'}"
    )
    say(f"{model['main_model'] or model['cheap_model']} at {model['base_url']} ({sees})")
    if model["trouble"]:
        say(f"{model['trouble']}.")
    for heading, rows in (
        (f"Today (limit {model['daily_calls']})", model["today"]),
        ("30 days", model["last_30_days"]),
    ):
        say("", f"{heading}: {count(sum(row['calls'] for row in rows), 'call')}")
        for row in rows:
            say(f"  {row['purpose']:<14}{row['calls']:>5}{row['tokens_in']:>12,} in{row['tokens_out']:>10,} out")


@group.command()
def log(limit: Annotated[int, typer.Option(help="How many calls to show.")] = 5, as_json: AsJson = False) -> None:
    """Show exactly what the latest calls sent, and what came back.

    \b
    Example:
      lull model log --limit 1
    """
    calls = Client.find().get("/api/model", limit=limit)["calls"]
    if as_json:
        print_json(calls)
        return
    for call in reversed(calls):
        tokens = f"{'about ' * call['estimated']}{count(call['tokens_in'] + call['tokens_out'], 'token')}"
        say(f"{clock_time(call['at'])}  {call['purpose']} to {call['url']}, {tokens}: {call['outcome']}")
        if call["request"]:
            for heading, text in (("Sent:", call["request"]), ("Reply:", call["reply"])):
                say(heading)
                say_text(text or "", indent="  ")
        else:
            say("Its text is no longer kept.")
        say()
    if not calls:
        say("Nothing has been sent to a model.")


@group.command()
def test() -> None:
    """Check the model with one small call. If Lull had stopped calling it after failures, it starts again.

    \b
    Example:
      lull model test
    """
    result = Client.find(timeout=TIMEOUT_SECONDS).request("POST", "/api/model/test")
    say(f"The model answered: {shorten(result['reply'], 200)}")
    if "warning" in result:
        say(result["warning"])
