"""The links in ntfy's action buttons. Lull opens links, and carries out no other kind of action."""

import json
import re
from typing import Any

from lull import limits

_MOST_ACTIONS = 3
"""ntfy's limit."""
_FIELD = re.compile(r"""\s*+(?:([\w.-]{1,40})\s*+=\s*+)?(?:"([^"]*+)"|'([^']*+)'|([^,;]*+))\s*+([,;]?)""")


def view_links(actions: str) -> list[tuple[str, str]]:
    """The label and address of each `view` action, from a JSON list or from `view, LABEL, URL; ...`."""
    if len(actions) > limits.CONTENT_CHARS:
        return []
    links = []
    for action in (_from_json(actions) if actions.startswith("[") else _from_short_form(actions))[:_MOST_ACTIONS]:
        fields = {name.lower(): value for name, value in action.items() if isinstance(value, str)}
        if fields.get("action", "").lower() == "view" and fields.get("url"):
            links.append((fields.get("label", "Link"), fields["url"]))
    return links


def _from_json(text: str) -> list[dict[str, Any]]:
    try:
        return [action for action in json.loads(text) if isinstance(action, dict)]
    except (ValueError, RecursionError):
        return []  # A broken button is no reason to lose the message.


def _from_short_form(text: str) -> list[dict[str, Any]]:
    actions: list[dict[str, Any]] = [{}]
    for match in _FIELD.finditer(text):
        name, *values, separator = match.groups("")
        name = name or next((name for name in ("action", "label", "url") if name not in actions[-1]), "")
        actions[-1][name] = "".join(values).strip()
        if separator == ";":
            actions.append({})
    return actions
