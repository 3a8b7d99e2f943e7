"""The scheduled jobs, and the briefing and the review on demand."""

import sys
from typing import Annotated, Any
from urllib.parse import quote

import typer

from lull.cli.output import AsJson, clock_time, print_json, say, say_text
from lull.client.api import Client
from lull.errors import LullError
from lull.glossary import meanings
from lull.text import say_duration

app = typer.Typer()

TIMEOUT_SECONDS = 20 * 60.0
"""Longer than Lull lets any job run."""

Narrative = Annotated[bool, typer.Option(help="Have the language model, if any, add a few sentences.")]


@app.command()
def briefing(narrative: Narrative = True, as_json: AsJson = False) -> None:
    """Print the morning briefing: today's schedule, goals, priority and deadlines.

    \b
    Example:
      lull briefing
    """
    _print_report("briefing", narrative, as_json)


@app.command()
def review(
    narrative: Narrative = True,
    week: Annotated[bool, typer.Option("--week", help="Review the last seven days.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a stand-up to paste.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the evening review: what you did, what broke your focus, what was held, and tomorrow.

    \b
    Examples:
      lull review --no-narrative
      lull review --week
      lull review --markdown
    """
    _print_report("review", narrative and not markdown, as_json, week=week, markdown=markdown)


@app.command()
def jobs(
    run: Annotated[str | None, typer.Option(metavar="JOB", help="Run this job now.")] = None, as_json: AsJson = False
) -> None:
    """List what Lull does on a schedule, such as the briefing, or run one such job now.

    \b
    Examples:
      lull jobs
      lull jobs --run goal_check
    """
    client = Client.find(TIMEOUT_SECONDS)
    if run:
        answer = client.request("POST", f"/api/jobs/{quote(run.replace('-', '_'), safe='', errors='replace')}/run")
    else:
        answer = client.get("/api/jobs")
    if as_json:
        print_json(answer)
    elif not run:
        for job in answer["jobs"]:
            _describe(job)
        say("", *meanings(*(job["name"] for job in answer["jobs"])))
    if run and answer["job"]["failed"]:
        raise LullError(answer["job"]["last_result"])
    if run and not as_json:
        say(f"{answer['job']['last_result']}.")
        for message in answer["messages"]:
            say_text(f"\n{message['content']}")


def _describe(job: dict[str, Any]) -> None:
    schedule = f"at {job['at']}" if job["at"] else f"every {say_duration(job['every'])}"
    coming = f"next at {clock_time(job['next_run'])}" if job["next_run"] else "switched off"
    say(f"{job['name']}: {schedule}, {coming}")
    if job["last_run"]:
        say(f"  {'Failed' if job['failed'] else 'Ran'} at {clock_time(job['last_run'])}: {job['last_result']}")


def _print_report(kind: str, narrative: bool, as_json: bool, **form: bool) -> None:
    client, path = Client.find(TIMEOUT_SECONDS), f"/api/reports/{kind}"
    report = client.request("POST", path, {"narrative": narrative and as_json, **form})
    if as_json:
        print_json(report)
        return
    say_text(report["content"])
    if narrative and report["has_model"]:
        sys.stdout.flush()  # The facts do not wait for the model.
        if told := client.request("POST", path, {"narrative": True, **form})["narrative"]:
            say_text(f"\n{told}")
        else:
            print("The model added nothing. `lull status` says if something is wrong with it.", file=sys.stderr)
