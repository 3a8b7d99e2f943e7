"""The `lull` command."""

import io
import os
import sys
from importlib import import_module

from lull.errors import LullError

HELP = {"--help", "-h"}


def main() -> None:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # On Windows, a pipe has a code page with no room for an emoji.
    try:
        if _is_quick(arguments):
            import_module(f"lull.cli.quick.{arguments[0]}").main(arguments[1:])
        else:
            import_module("lull.cli.app").main(arguments)
        sys.stdout.flush()
    except LullError as error:
        _fail(str(error), error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # As for `lull inbox | head`.
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError:
        _fail("There is not enough memory for this. Free some, or try a smaller input", 1)
    except KeyboardInterrupt:
        sys.exit(130)


def _is_quick(arguments: list[str]) -> bool:
    """Scripts, agents and prompts run some commands all day, so those start without Typer, as does the server."""
    match arguments:
        case ["run", first, *_]:
            return first not in HELP  # A later one is the command's own.
        case ["hook", first, *rest]:
            # Even a mistyped hook must not exit 2, which would block the agent. A person gets Typer's error.
            is_typed = not rest and os.isatty(0) and os.isatty(2)
            return first not in ("install", "uninstall") and not is_typed and not HELP & {first, *rest[:1]}
        case ["notify" | "serve", *rest]:
            return not HELP & set(rest)
        case ["apps", "wrap", *rest]:
            return not HELP & set(rest[:1])
        case ["status", "--format", _]:
            return True
    return False


def _fail(message: str, status: int) -> None:
    from lull.text import printable

    print("lull:", " ".join(printable(message).split()), file=sys.stderr)
    sys.exit(status)


if __name__ == "__main__":
    main()
