"""Questions that a person answers in a terminal, or a script through a pipe. Silence is never a yes."""

import getpass
import os

from lull.client.timeouts import run_within
from lull.errors import LullError
from lull.text import decode, one_line

PIPE_ANSWERS_WITHIN = 5.0
"""A pipe that nobody writes to may stay open for ever."""
TRIES = 5
_LONGEST_ANSWER = 8192


class NoAnswer(LullError):
    exit_status = 2

    def __init__(self) -> None:
        super().__init__("No answer came, so nothing more was changed. Run this in a terminal, or pipe the answers in")


def ask(question: str, *, secret: bool = False) -> str:
    prompt = f"{one_line(question)} " if question.endswith(("?", "]")) else f"{one_line(question)}: "
    try:
        if os.isatty(0):
            return (getpass.getpass if secret else input)(prompt).strip()
        print(prompt, end="", flush=True)
        answer = _piped_line()
    except (EOFError, OSError):
        print()
        raise NoAnswer from None
    print("" if secret else one_line(answer))
    return answer


def agrees(question: str, usual: bool | None) -> bool:
    """`usual` is what an empty line means. With None it means nothing."""
    keys = {True: "Y/n", False: "y/N", None: "y/n"}[usual]
    meanings = {"y": True, "yes": True, "n": False, "no": False, "skip": False, "": usual}
    for _ in range(TRIES):
        if (meant := meanings.get(ask(f"{question} [{keys}]").lower())) is not None:
            return meant
        print("Answer y or n.")
    raise NoAnswer


def _piped_line() -> str:
    """Not through sys.stdin, whose lock would stop the exit while a read still waits."""
    line = bytearray()

    def read() -> None:
        while not line.endswith(b"\n") and len(line) < _LONGEST_ANSWER and (byte := os.read(0, 1)):
            line.extend(byte)

    run_within(PIPE_ANSWERS_WITHIN, read, EOFError())
    if not line:
        raise EOFError
    return decode(bytes(line)).strip()
