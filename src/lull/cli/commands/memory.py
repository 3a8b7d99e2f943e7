"""Notes, memories and the soul."""

import os
import sys
import time
from contextlib import closing
from typing import Annotated, Any

import typer

from lull import limits
from lull.cli.output import AsJson, clock_time, print_json, say, say_text
from lull.client.api import Client
from lull.client.claim import is_claimed
from lull.errors import BadInput, LullError
from lull.settings.home import Home
from lull.text import decode, printable

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(group, name="memory", help="List, search, edit and delete what Lull remembers.")


@app.command()
def remember(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="The note, or - to read standard input.")],
    about: Annotated[str, typer.Option(help="The title of the meeting that it belongs to.")] = "",
) -> None:
    """Keep a note. It needs no model, and no running Lull.

    A note turns up in chat, and in the preparation for a meeting whose title it matches.

    \b
    Examples:
      lull remember "Priya prefers written updates"
      lull remember "They asked about revenue" --about "Investor call"
    """
    note = _read_note(text)
    home = Home.find()
    if os.environ.get("LULL_URL") or is_claimed(home):
        number = Client.find().request("POST", "/api/memories", {"text": note, "about": printable(about)})["id"]
    else:
        from lull.features.assistant.memory import recall
        from lull.store.database import Database

        home.create()
        with closing(Database(home.database)) as db:
            number = recall.remember(db, time.time(), note, about).id
    say(f"Remembered as {number}.")


@group.command("list")
def list_memories(
    query: Annotated[list[str] | None, typer.Argument(help="What to look for.")] = None,
    limit: Annotated[int, typer.Option(help="How many to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show the newest memories, or those that best match a query.

    \b
    Examples:
      lull memory list
      lull memory list what did the investors ask
    """
    words = printable(" ".join(query or []))
    memories = Client.find(timeout=60).get("/api/memories", q=words, limit=limit)["memories"]
    if as_json:
        print_json(memories)
        return
    for memory in memories:
        say(f"{memory['id']:>5}  {clock_time(memory['at']):<17} {_one_line(memory)}")
    if not memories:
        say("Nothing matches." if words else "Nothing yet. Add a note with `lull remember`.")


@group.command("edit")
def edit_memory(
    number: Annotated[int, typer.Argument(metavar="ID", help="As `lull memory list` shows.")],
    text: Annotated[list[str] | None, typer.Argument(help="The new text, or - to read standard input.")] = None,
    about: Annotated[str | None, typer.Option(help='The title of its meeting, or "" for none.')] = None,
) -> None:
    """Replace a memory's text, or the meeting that it belongs to.

    \b
    Examples:
      lull memory edit 12 "Priya prefers a call"
      lull memory edit 12 --about "Investor call"
    """
    if not text and about is None:
        raise BadInput("Give the new text, or --about")
    change = {"text": _read_note(text) if text else None, "about": about and printable(about)}
    say(f"{number} is now: {_one_line(Client.find().request('PATCH', f'/api/memories/{number}', change))}")


@group.command()
def delete(ids: Annotated[list[int], typer.Argument(metavar="ID...", help="As `lull memory list` shows.")]) -> None:
    """Delete memories. For ten minutes, `lull memory restore` brings them back.

    \b
    Example:
      lull memory delete 12 14
    """
    for number in ids:
        memory = Client.find().request("DELETE", f"/api/memories/{number}")["memory"]
        say(f"Deleted {number}: {_one_line(memory)}")
    say(f"To undo that within ten minutes: lull memory restore {' '.join(map(str, ids))}")


@group.command()
def restore(ids: Annotated[list[int], typer.Argument(metavar="ID...", help="As they were deleted.")]) -> None:
    """Bring back memories that were deleted in the last ten minutes.

    \b
    Example:
      lull memory restore 12
    """
    for number in ids:
        say(f"Restored {number}: {_one_line(Client.find().request('POST', f'/api/memories/{number}/restore'))}")


@group.command()
def embeddings() -> None:
    """Download a 23 MB sentence model from Hugging Face, to recall by meaning as well as by words.

    It then runs on this machine alone. Needs the extra `embeddings`.

    \b
    Example:
      lull memory embeddings
    """
    from lull.features.assistant.memory import sentence_model
    from lull.settings.file import load_settings

    home = Home.find()
    home.create()
    folder = sentence_model.model_folder(home, load_settings(home).memory)
    sentence_model.download(folder)
    say(f"Memories are now recalled by meaning too. Delete {folder} to undo that.")


@app.command()
def soul(edit: Annotated[bool, typer.Option("--edit", help="Open it in $VISUAL or $EDITOR.")] = False) -> None:
    """Show or edit what you tell Lull about yourself (soul.md): your name, your values, how it should talk.

    \b
    Examples:
      lull soul
      lull soul --edit
    """
    from lull.features.assistant.soul import TEMPLATE, read_soul, write_soul

    home = Home.find()
    if not edit:
        say_text(read_soul(home).rstrip() or f"{home.soul} is empty. Write it with `lull soul --edit`.")
        return
    if not home.soul.exists():
        write_soul(home, TEMPLATE)
    _open_editor(home)


def _read_note(words: list[str]) -> str:
    return decode(sys.stdin.buffer.read(4 * limits.NOTE_CHARS + 4)) if words == ["-"] else printable(" ".join(words))


def _one_line(memory: dict[str, Any]) -> str:
    about = f"{memory['about']}: " if memory["about"] else ""
    return about + " ".join(memory["text"].split())


def _open_editor(home: Home) -> None:
    import shlex
    import subprocess

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), home.soul], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise LullError(f"The editor {editor!r} failed. Set EDITOR, or open {home.soul} yourself") from error
