"""For shell scripts: wrap a command, ask a question, wait for a break."""

import signal
import sys
import time
from typing import Annotated

import typer

from lull.cli.output import say, say_text
from lull.client.api import Client, Unreachable, message_path
from lull.client.questions import POLL_EVERY, Question
from lull.client.senders import usual_sender
from lull.errors import BadInput, LullError
from lull.text import parse_duration

app = typer.Typer()

MISSES_FOR_A_RESTART = 60


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="With its arguments, after --.")],
    title: Annotated[str | None, typer.Option(help="What to call it, in place of the command line.")] = None,
    sender: Annotated[str | None, typer.Option(help="Who the result is from; `run` if left out.")] = None,
    key: Annotated[str | None, typer.Option(help="A topic: it replaces the sender's held result on it.")] = None,
    longer_than: Annotated[str | None, typer.Option(metavar="D", help="Say nothing of a quicker success.")] = None,
    only_failure: Annotated[bool, typer.Option("--only-failure", help="Say nothing of any success.")] = False,
) -> None:
    """Run a command, and be told how it went and how long it took.

    Input, output, signals and exit status pass through untouched. A success is urgency 3 and a failure 4. If Lull
    is not running, the result is kept for its next start.

    \b
    Examples:
      lull run -- make test
      lull run --only-failure --title Backup -- restic backup ~
    """
    from lull.cli.quick import run as quick

    quick.run(command, sender, key, title, longer_than, only_failure)


@app.command()
def ask(
    question: str,
    choices: Annotated[list[str] | None, typer.Argument(help="The answers to offer; yes and no if left out.")] = None,
    timeout: Annotated[str, typer.Option(metavar="D", help="When to give up.")] = "1h",
    urgency: Annotated[int, typer.Option("--urgency", "-u", help="As for `lull notify`.")] = 4,
    title: Annotated[str | None, typer.Option(help="The pop-up's heading.")] = None,
    sender: Annotated[str | None, typer.Option(help="Who asks; `ask` if left out.")] = None,
) -> None:
    """Ask a question with buttons, and print the answer.

    It waits two minutes at most for a break. With no answer, it withdraws the question and exits 1.

    \b
    Examples:
      [ "$(lull ask 'Deploy to production?')" = yes ] && ./deploy
      lull ask "Which environment?" staging production --timeout 10m
    """
    fields = {"urgency": urgency, "title": title, "sender": sender or usual_sender("ask")}
    asked, answer = Question(question, choices or ["yes", "no"], parse_duration(timeout), **fields), None
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            signal.signal(signal.Signals[name], lambda number, _: sys.exit(128 + number))
    try:
        asked.ask()
        while (answer := asked.answer()) is None:
            time.sleep(POLL_EVERY)
    finally:
        if answer is None:
            asked.withdraw()
    say_text(answer)


@app.command()
def answer(id: Annotated[str, typer.Argument(metavar="ID", help="As `lull inbox` lists it.")], choice: str) -> None:
    """Answer a question from a script or an agent, as its buttons do.

    \b
    Example:
      lull answer 3f9a1c07be52 yes
    """
    message = Client.find().request("POST", f"{message_path(id)}/answer", {"choice": choice})
    say(f"Answered {message['sender']}: {choice}")


@app.command()
def wait(
    until_break: Annotated[bool, typer.Option("--until-break", help="Until Lull would show a message.")] = False,
    until_free: Annotated[bool, typer.Option("--until-free", help="Until you are not busy.")] = False,
    timeout: Annotated[str | None, typer.Option(metavar="D", help="When to give up, and exit 1.")] = None,
) -> None:
    """Wait for a break in your work, and then exit 0.

    \b
    Example:
      lull wait --until-break --timeout 2h && brew upgrade
    """
    if until_break == until_free:
        raise BadInput("Say what to wait for: either --until-break or --until-free")
    give_up_at = float("inf") if timeout is None else time.time() + parse_duration(timeout)
    state, misses = Client.find().get("/api/availability"), 0
    while not state["at_break" if until_break else "good_time"]:
        if time.time() >= give_up_at:
            raise LullError(f"Gave up after {timeout}. {state['reason']}")
        time.sleep(min(1.0, max(0.0, give_up_at - time.time())))
        try:
            state, misses = Client.find().get("/api/availability"), 0
        except Unreachable:
            if (misses := misses + 1) > MISSES_FOR_A_RESTART:
                raise
