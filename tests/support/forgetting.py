"""Helpers for tests of forgetting."""

from lull.runtime.forgotten import Erasure


def carry_out(plan):
    for step in [step for step in plan if isinstance(step, Erasure)]:
        step.erase()


def on_disk(home):
    """Every byte of every file of the home, in lower case."""
    return b"".join(
        path.read_bytes() for path in home.data_dir.rglob("*") if path.is_file() and not path.is_symlink()
    ).lower()
