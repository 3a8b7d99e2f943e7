"""`lull setup --undo`."""

from collections.abc import Iterator

from lull.cli import on_path
from lull.cli.asking import agrees
from lull.cli.completion import completion_traces
from lull.cli.output import say
from lull.client.api import Client
from lull.client.claim import is_claimed
from lull.errors import LullError
from lull.features.setup.traces import Trace, searches
from lull.settings.home import Home
from lull.text import count, sentence


def undo(home: Home, is_agreed: bool) -> None:
    traces: list[Trace] = []
    failures = 0
    for search in (*searches(home), completion_traces, _command):
        try:
            traces += search()
        except (LullError, OSError) as error:
            failures += 1
            say(f"One place could not be searched. {sentence(str(error))}")
    if traces:
        say("This takes out:", *(f"  - {trace.description}" for trace in traces))
        if not (is_agreed or agrees("Go ahead?", usual=False)):
            return say("Nothing was changed.")
        failures += sum(not _remove(trace) for trace in traces if not trace.stops_lull)
        if is_claimed(home):  # No sooner, as the pop-up would close with the daemon that is restarted.
            _show_what_is_held()
        failures += sum(not _remove(trace) for trace in traces if trace.stops_lull)
    elif not failures:
        say("There is nothing to take out.")
    if folders := [str(folder) for folder in dict.fromkeys(home) if folder.exists()]:
        say(f"Your settings and data stay in {' and '.join(folders)}.")
    if is_claimed(home):
        say("Lull is still running. If you started it in a terminal, Ctrl+C there stops it.")
    if failures:
        raise LullError(f"{count(failures, 'thing')} may be left. Mend what is named above, and run this again")
    return None


def _show_what_is_held() -> None:
    """The user may never open Lull again. A Lull that does not answer can still be taken out."""
    try:
        shown = Client.find().request("POST", "/api/show-everything")
    except LullError as error:
        return say(f"What Lull holds could not be shown, and stays in its inbox. {sentence(str(error))}")
    if shown["sent"]:
        say(f"Showing the {count(shown['sent'], 'message')} that Lull still held.")
    if shown["note"]:
        say(f"{shown['note']} Start Lull again, and `lull inbox` lists it.")
    return None


def _remove(trace: Trace) -> bool:
    try:
        notes = trace.remove() or ()
    except (LullError, OSError) as error:
        say(f"Failed: {trace.description}. {sentence(str(error))}")
        return False
    say(f"Removed: {trace.description}", *(f"  {note}" for note in notes))
    return True


def _command() -> Iterator[Trace]:
    def remove() -> None:
        on_path.remove()

    if places := on_path.places():
        yield Trace(f"The `lull` command on your PATH: {', '.join(places)}", remove)
