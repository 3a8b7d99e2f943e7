import tomllib
from random import Random

import pytest

from lull.settings.comments import keep_comments
from lull.settings.rule_edits import add_rule, change_rule, move_rule, remove_rule
from lull.settings.rules import TextRule

BOSS = '# The boss\n[[rules]]\nsender = "boss"  # her token\ncontains = [\n  "now",  # shouting\n]\nurgency = 5\n'
NOISE = '# Noise\n[[rules]]\nsender = "ads"\ndrop = true\n'
FILE = f'timezone = "UTC"\n\n{BOSS}\n{NOISE}\n# Waits\n[gate]\nsnooze = "5m"\n'


def test_a_rule_moves_with_its_comments():
    assert move_rule(FILE, 1, 0) == FILE.replace(f"{BOSS}\n{NOISE}", f"{NOISE}\n{BOSS}")


def test_a_change_touches_only_its_own_lines():
    rule = TextRule(sender="boss", contains="now", urgency=4)
    assert change_rule(FILE, 0, rule) == FILE.replace("urgency = 5", "urgency = 4")


@pytest.mark.parametrize("place", [0, 1, 2])
def test_adding_and_removing_leaves_the_file_as_it_was(place):
    assert remove_rule(add_rule(FILE, place, TextRule(drop=True)), place) == FILE


@pytest.mark.parametrize(
    "text",
    [
        "",
        "gate.snooze = 5 # no line break",
        FILE,
        f"{BOSS}[gate]\nsnooze = 5\n  [[ 'rules' ]] # apart\n  drop = true",
        'me = """\n[[rules]]\n"""\n',
        'rules = [\n  {sender = "a", drop = true}, # first\n  {urgency = 2},\n]\n[gate]\nsnooze = 5\n',
        "rules = []\n",
    ],
)
def test_any_edits_change_the_rules_alone_and_keep_every_comment(text):
    random, others = Random(1), {**tomllib.loads(text), "rules": None}
    comments = [line.partition("#")[2] for line in text.splitlines()]
    rules = [TextRule(**rule) for rule in tomllib.loads(text).get("rules", ())]
    for number in range(40):
        rule = TextRule(contains=[f'"#{number}\\', "[[rules]]"], **random.choice([{"drop": True}, {"urgency": 2}]))
        here, there = (random.randrange(len(rules) or 1) for _ in range(2))
        match random.choice("acmr") if rules else "a":
            case "a":
                after = add_rule(text, place := random.randint(0, len(rules)), rule)
                rules.insert(place, rule)
            case "c":
                after, rules[here] = change_rule(text, here, rule), rule
            case "m":
                after = move_rule(text, here, there)
                rules.insert(there, rules.pop(here))
            case _:
                after = remove_rule(text, here)
                del rules[here]
        values = tomllib.loads(text := keep_comments(text, after))
        assert [TextRule(**rule) for rule in values.get("rules", ())] == rules
        assert {**values, "rules": None} == others
        assert all(comment in text for comment in comments)
