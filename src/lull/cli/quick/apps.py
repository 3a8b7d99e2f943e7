"""`lull apps wrap`. It runs all day, so it loads neither Typer nor the settings."""

import sys

from lull.errors import BadInput, LullError

_NOT_NEEDED = ("ssl", "_hashlib", "zlib", "bz2", "lzma")
"""asyncio, hashlib and shutil load these if they can, and work without them. They take 5 MB, mostly for OpenSSL."""


def main(arguments: list[str]) -> None:
    """The arguments start with `wrap`."""
    command = arguments[2:] if arguments[1:2] == ["--"] else arguments[1:]
    if not command:
        raise BadInput("Name the notification daemon, as in `lull apps wrap -- dunst`")
    if sys.platform != "linux":
        raise LullError("Notification daemons exist only on Linux")
    for name in _NOT_NEEDED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    from lull.features.apps.backends.wrapper import wrap

    wrap(command)
