"""ntfy's built-in templates: the title and text for a webhook of Grafana, Alertmanager or GitHub."""

from collections.abc import Callable
from typing import Any

from lull.errors import BadInput
from lull.web.ntfy.templates import look_up

_LONGEST_QUOTE = 2000
_MOST_ITEMS = 1000


def _at(body: Any, path: str) -> str:
    value = look_up(body, *path.split("."))
    return str(value) if isinstance(value, str | int | float) else ""


def _items(body: Any, path: str) -> list[Any]:
    value = look_up(body, *path.split("."))
    return value[:_MOST_ITEMS] if isinstance(value, list) else []


def _lines(body: Any, paths: dict[str, str]) -> list[str]:
    """A labelled line for each value that the body has."""
    return [f"{label}: {value}" for label, path in paths.items() if (value := _at(body, path))]


def _grafana(body: Any) -> tuple[str, list[str]]:
    mark, untitled = {"firing": ("🚨", "Alert firing"), "resolved": ("✅", "Alert resolved")}.get(
        _at(body, "status"), ("⚠️ Unknown alert:", "Alert")
    )
    return f"{mark} {_at(body, 'title') or untitled}", [_at(body, "message")[:_LONGEST_QUOTE]]


def _alertmanager(body: Any) -> tuple[str, list[str]]:
    status, alerts = _at(body, "status"), _items(body, "alerts")
    if status not in ("firing", "resolved"):
        raise BadInput("template: Alertmanager's status must be firing or resolved")
    lines = [f"Status: {status.title()}", *_lines(body, {"Receiver": "receiver"})]
    paths = {
        "Alert": "labels.alertname",
        "Instance": "labels.instance",
        "Severity": "labels.severity",
        "Starts at": "startsAt",
        "Ends at": "endsAt",
        "Summary": "annotations.summary",
        "Description": "annotations.description",
        "Source": "generatorURL",
    }
    for alert in alerts:
        lines += ["", *_lines(alert, paths)]
    name = _at(look_up(alerts, 0), "labels.alertname")
    return f"{'🚨 Alert' if status == 'firing' else '✅ Resolved'}: {name}", lines


def _github(body: Any) -> tuple[str, list[str]]:
    action, who, repository = _at(body, "action"), _at(body, "sender.login"), _at(body, "repository.name")
    where = {"Repository": "repository.html_url"}

    def name(kind: str) -> str:
        return f"#{_at(body, f'{kind}.number')} {_at(body, f'{kind}.title')}"

    def about(kind: str, author: str, link: str) -> list[str]:
        return _lines(body, {author: f"{kind}.user.html_url", **where, link: f"{kind}.html_url"})

    def quote(kind: str, label: str) -> list[str]:
        return ["", f"{label}:", text[:_LONGEST_QUOTE]] if (text := _at(body, f"{kind}.body")) else []

    if _at(body, "starred_at") and action == "created":
        return f"⭐ {who} starred {repository}", _lines(body, {"Stargazer": "sender.html_url", **where})
    if repository and action == "started":
        return f"👀 {who} started watching {repository}", _lines(body, {"Watcher": "sender.html_url", **where})
    if look_up(body, "comment") and action == "created":
        lines = about("comment", "Commenter", "Comment link") + quote("comment", "Comment")
        return f"💬 New comment on issue {name('issue' if look_up(body, 'issue') else 'pull_request')}", lines
    if look_up(body, "pull_request"):
        branch = f"Branch: {_at(body, 'pull_request.head.ref')} → {_at(body, 'pull_request.base.ref')}"
        lines = [branch, *about("pull_request", f"{action.title()} by", "Pull request")]
        return f"🔀 Pull request {action}: {name('pull_request')}", lines + quote("pull_request", "Description")
    if look_up(body, "issue"):
        lines = about("issue", f"{action.title()} by", "Issue link")
        if labels := _items(body, "issue.labels"):
            lines.append(f"Labels: {' '.join(_at(label, 'name') for label in labels)}")
        return f"🐛 Issue {action}: {name('issue')}", lines + quote("issue", "Description")
    raise BadInput("template: github reads stars, watchers, comments, pull requests and issues, and this is none")


BUILT_IN: dict[str, Callable[[Any], tuple[str, list[str]]]] = {
    "alertmanager": _alertmanager,
    "github": _github,
    "grafana": _grafana,
}
"""Each gives the title, and the lines of the text."""
