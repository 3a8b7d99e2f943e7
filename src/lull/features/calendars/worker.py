"""Reads a calendar, or signs in to Google, in a short-lived process, so that the server stays small and responsive."""

import json
import sys
from collections.abc import Awaitable, Callable
from dataclasses import astuple
from zoneinfo import ZoneInfo

from lull.errors import BadInput, LullError
from lull.features.calendars.reading import CalendarReading, Query
from lull.features.calendars.source import Source, read_source
from lull.system.processes import collect, module_command, run_module, start_program

TIMEOUT_SECONDS = 120


async def read_in_process(source: Source, query: Query) -> CalendarReading:
    # Secrets go by standard input: anyone on the machine can read a command line.
    job = json.dumps([astuple(source), query.start, query.end, query.zone.key, query.me]).encode()
    try:
        answer = json.loads(await run_module(__name__, job, timeout=TIMEOUT_SECONDS, name="its reader"))
    except LullError as error:
        raise LullError(f"{source.label}: {error}") from error
    if "error" in answer:
        raise (BadInput if answer["bad_input"] else LullError)(answer["error"])
    return CalendarReading.from_json(answer)


async def sign_in_to_google(client_file: str) -> tuple[str, Callable[[], Awaitable[str]]]:
    """Returns the URL of Google's consent page, and a function that waits for the resulting secret."""
    from lull.features.calendars.google_consent import CONSENT_SECONDS, OAuthClient

    client, name = OAuthClient.from_download(client_file), "The sign-in"
    process = await start_program([*module_command(__name__), "sign-in"], name=name)
    assert process.stdin
    assert process.stdout
    process.stdin.write(json.dumps(client).encode() + b"\n")

    async def wait() -> str:
        return (await collect(process, timeout=CONSENT_SECONDS + TIMEOUT_SECONDS, name=name)).decode().strip()

    if not (url := (await process.stdout.readline()).decode().strip()):
        await wait()  # The process has failed, and this raises its error.
    return url, wait


def _read() -> None:
    source, start, end, zone, me = json.load(sys.stdin)
    try:
        answer = read_source(Source(*source), Query(start, end, ZoneInfo(zone), tuple(me))).to_json()
    except LullError as error:
        answer = {"error": str(error), "bad_input": isinstance(error, BadInput)}
    json.dump(answer, sys.stdout)


def _sign_in() -> None:
    from lull.features.calendars.google_consent import Consent, OAuthClient

    consent = Consent(OAuthClient(*json.loads(input())))
    print(consent.url, flush=True)
    try:
        print(consent.wait().to_secret())
    except LullError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    if sys.argv[1:] == ["sign-in"]:
        _sign_in()
    else:
        _read()
