"""A rule on text as the cockpit's form holds it, and the ids by which pages refer to rules."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Literal

from pydantic import Field, ValidationError

from lull.errors import BadInput, NotFound
from lull.settings.fields import explain
from lull.settings.rules import TextRule
from lull.web.request import Body

Effect = Literal["1", "2", "3", "4", "5", "digest_only", "drop"]


class RuleForm(Body):
    sender: str | None = None
    # A control named `contains` would hide the DOM method of that name on its form.
    words: list[str] = Field([], description="The rule's `contains`.")
    effect: Effect

    def rule(self) -> TextRule:
        effect = {"urgency": int(self.effect)} if self.effect.isdigit() else {self.effect: True}
        try:
            return TextRule.model_validate({"sender": self.sender or None, "contains": self.words or None, **effect})
        except ValidationError as error:
            raise BadInput(explain(error).replace("contains: ", "words: ")) from error


def form_of(rule: TextRule) -> RuleForm:
    effect = str(rule.urgency or ("drop" if rule.drop else "digest_only"))
    return RuleForm.model_validate({"sender": rule.sender, "words": rule.contains or [], "effect": effect})


def rule_ids(rules: Sequence[TextRule]) -> list[str]:
    """Each stays the same when other rules come, go or move."""
    ids, seen = [], Counter[str]()
    for rule in rules:
        digest = sha256(rule.model_dump_json().encode()).hexdigest()[:12]
        seen[digest] += 1
        ids.append(f"{digest}-{seen[digest]}")
    return ids


def place_of(id: str, rules: Sequence[TextRule]) -> int:
    ids = rule_ids(rules)
    if id not in ids:
        raise NotFound("That rule has been changed or removed meanwhile")
    return ids.index(id)
