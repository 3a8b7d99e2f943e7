"""`lull apps wrap`. It runs all day, so it loads neither Typer nor the settings."""

import sys

from lull.errors import BadInput, LullError


def main(arguments: list[str]) -> None:
    """The arguments start with `wrap`."""
    command = arguments[2:] if arguments[1:2] == ["--"] else arguments[1:]
    if not command:
        raise BadInput("Name the notification daemon, as in `lull apps wrap -- dunst`")
    if sys.platform != "linux":
        raise LullError("Notification daemons exist only on Linux")
    from lull.features.apps.backends.wrapper import wrap

    wrap(command)
