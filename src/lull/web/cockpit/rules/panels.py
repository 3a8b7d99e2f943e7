"""Rules on text: their list, and an editor with a preview.

The editor opens for `?rule=ID`, for `?message=ID`, which fills it in from that message, and for `?new`.
"""

from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from lull.errors import BadInput, NotFound
from lull.runtime.topics import Topic
from lull.settings.fields import explain
from lull.text import one_line
from lull.web.cockpit.parts import Page, Panel, Values, Visit
from lull.web.cockpit.rules.preview import preview
from lull.web.rule_form import RuleForm, form_of, place_of, rule_ids

SUGGESTED_CHARS = 60


class Editing(NamedTuple):
    form: RuleForm
    id: str | None = None
    place: int = 0


def _rules(visit: Visit) -> Values:
    rules = visit.lull.hub.settings.rules
    return {"rules": [(id, rule, form_of(rule).model_dump()) for id, rule in zip(rule_ids(rules), rules, strict=True)]}


def _editing(visit: Visit) -> Editing | None:
    query, hub = visit.query, visit.lull.hub
    if hub.engine.situation.presenting:
        return None
    if id := query.get("rule"):
        place = place_of(id, hub.settings.rules)
        return Editing(form_of(hub.settings.rules[place]), id, place)
    if id := query.get("message"):
        message = visit.lull.inbox.get(id)
        words = _opening(message.title or "") or _opening(message.content)
        return Editing(RuleForm(sender=message.sender, words=[words] if words else [], effect="digest_only"))
    return Editing(RuleForm(effect="digest_only")) if "new" in query else None


def _opening(text: str) -> str:
    """The first line, cut at a space. It is a part of the text, so the suggested rule matches its message."""
    line = next(iter(text.strip()[: SUGGESTED_CHARS + 1].splitlines()), "")
    line = line[: next((at for at, character in enumerate(line) if one_line(character) != character), None)]
    return (line if len(line) <= SUGGESTED_CHARS else line.rsplit(" ", 1)[0]).strip()


def _editor(visit: Visit) -> Values:
    return {"editing": _editing(visit)}


async def _preview(visit: Visit) -> Values:
    editing = None
    with suppress(NotFound):  # The editor says so.
        editing = _editing(visit)
    if editing is None:
        return {"preview": None}
    rule = (_as_typed(visit) if "effect" in visit.query else editing.form).rule()
    hub = visit.lull.hub
    return {"rule": rule, "preview": await preview(hub, rule, hub.settings.rules[: editing.place])}


def _as_typed(visit: Visit) -> RuleForm:
    query = visit.query
    words = [word for line in query.get("words", "").split("\n") if (word := line.strip())]
    try:
        return RuleForm.model_validate(
            {"sender": query.get("sender", "").strip(), "words": words, "effect": query["effect"]}
        )
    except ValidationError as error:
        raise BadInput(explain(error)) from error


PARTS: list[Page | Panel] = [
    Page("settings/rules", "Rules", order=25, lead="What to do with a message, by who sent it and what it says."),
    Panel("message-rule", "message", "rules/control.html", order=10),
    Panel("rule-editor", "settings/rules", "rules/editor.html", _editor, (Topic.SETTINGS,), order=10),
    Panel(
        "rule-preview",
        "settings/rules",
        "rules/preview.html",
        _preview,
        (Topic.MESSAGES,),
        "What it would have done",
        order=20,
    ),
    Panel(
        "text-rules",
        "settings/rules",
        "rules/list.html",
        _rules,
        (Topic.SETTINGS,),
        "Rules on text",
        "The first rule that matches a message applies, and then its sender's own rule.",
        order=30,
    ),
]
