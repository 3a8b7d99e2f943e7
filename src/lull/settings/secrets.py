"""Passwords, tokens and secret addresses, kept apart from config.toml."""

import json

from lull.errors import LullError
from lull.settings.home import Home, write_private


def read_secret(home: Home, name: str) -> str | None:
    return _read_all(home).get(name)


def secret_names(home: Home) -> list[str]:
    return list(_read_all(home))


def write_secret(home: Home, name: str, value: str | None) -> None:
    """Keep a secret, or with None forget it."""
    secrets = _read_all(home)
    if value is None:
        secrets.pop(name, None)
    else:
        secrets[name] = value
    home.create()
    write_private(home.secrets, json.dumps(secrets, indent=2).encode())


def _read_all(home: Home) -> dict[str, str]:
    try:
        return dict(json.loads(home.secrets.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise LullError(f"{home.secrets} is damaged: move it away and enter the secrets again") from error
