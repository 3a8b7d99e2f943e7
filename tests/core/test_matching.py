import re
from random import Random

import pytest
from pydantic import ValidationError

from lull import limits
from lull.core.matching import Wording, first_match
from lull.settings.fields import explain
from lull.settings.rules import TextRule
from lull.settings.schema import Settings
from tests.support.timeline import Timeline


def is_match(name="ci", title=None, text="x", **rule):
    return first_match([TextRule(drop=True, **rule)], Wording(name, title, text)) is not None


def at_work(*rules, **settings):
    day = Timeline(rules=rules, **settings)
    day.work_in("Code")
    day.wait("2m")
    return day


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("incident", "New INCIDENT-42", True),
        ("Straße", "STRASSE 5", True),
        ("ΟΔΟΣ", "η οδος", True),
        ("istanbul", "İSTANBUL", True),
        ("ışık", "IŞIK", True),
        ("café", "CAFE\u0301", True),
        ("cafe\u0301", "Café", True),
        ("c++ (beta", "C++ (BETA)", True),
        ("main passed", "**main** passed", True),
        ("**main** passed", "**main** passed", True),
        ("moved parse()", "Moved `parse()`", True),
        ("23", "2*3", False),
        ("a.c", "abc", False),
        ("a*", "aaa", False),
        ("[ab]", "a", False),
        ("50%", "500", False),
        (" ci ", "special", False),
    ],
)
def test_words_are_plain_text_in_any_letter_case(word, text, found):
    assert is_match(text=text, contains=["other", word]) == is_match(title=text, contains=word) == found


def test_a_phrase_does_not_run_from_the_title_into_the_text():
    assert not is_match(title="build", text="failed", contains=["build failed", "buildfailed"])


def test_a_word_is_found_at_the_end_of_the_longest_message():
    assert is_match(text="\u0301\u0316" * (limits.CONTENT_CHARS // 2 - 2) + "@Kim", contains="@kim")


def test_only_a_star_is_a_wildcard_in_a_sender():
    random = Random(1)
    for _ in range(2000):
        pattern = "".join(random.choices("aB*?[.", [4, 4, 4, 1, 1, 1], k=random.randint(1, 6)))
        name = "".join(random.choices("Ab?[.", [6, 6, 1, 1, 1], k=random.randint(1, 6)))
        expected = re.fullmatch(re.escape(pattern).replace(r"\*", ".*"), name, re.IGNORECASE) is not None
        assert is_match(name, sender=pattern) == expected, (pattern, name)
    assert not is_match("a" * 200, sender="*a" * 99 + "b")


def test_the_first_rule_that_matches_applies():
    day = at_work(
        {"sender": "app:slack", "contains": ["@kim", "incident"], "urgency": 5},
        {"sender": "app:*", "drop": True},
    )
    noise, elsewhere = day.send("lunch?", sender="app:slack"), day.send("incident", sender="ci")
    assert (day.status(noise), day.reason(noise)) == ("dropped", "One of your rules dropped it.")
    assert day.status(elsewhere) == "held"

    mention = day.send("ask @Kim", sender="app:slack")
    assert day.delivered_at(mention) == "10:02"
    assert day.tickets[mention].rule == "Rule 1 (from app:slack, containing “@kim” or “incident”): urgency 5"
    assert noise not in day.bundles[0]


def test_the_senders_own_rule_comes_after():
    senders = {"ci": {"max_urgency": 3}, "boss": {"min_urgency": 4}}
    day = at_work({"contains": "fire", "urgency": 5}, {"contains": "fyi", "urgency": 1}, senders=senders)
    capped, raised = day.send("fire", sender="ci", urgency=2), day.send("fyi", sender="boss")
    assert (day.tickets[capped].urgency, day.tickets[raised].urgency) == (3, 4)
    assert day.reason(capped) != day.history[capped][0][2]
    assert day.history[capped][0][2].startswith("One of your rules gave it urgency 5, and your rule for its sender")


def test_digest_only_waits_for_a_report_and_no_rule_takes_the_report():
    day = at_work({"contains": "sale", "digest_only": True}, {"sender": "*", "contains": "today", "drop": True})
    offer = day.send("SALE", urgency=5)
    day.send("alarm", urgency=5)
    day.wait("2h")
    assert day.status(offer) == "held"
    assert "briefing or the review" in day.reason(offer)

    review = day.send("Today: one sale", scheduled="review")
    day.wait("1m")
    assert {offer, review} == set(day.bundles[-1])


def test_no_rule_drops_a_reminder():
    day = at_work({"contains": "sale", "drop": True})
    reminder = day.send("Look at the sale", not_before=day.at("10:30"))
    day.until("10:31")
    assert day.delivered_at(reminder) == "10:30"


def test_a_dropped_message_replaces_nothing():
    day = at_work({"contains": "passed", "drop": True})
    failed = day.send("failed", key="build")
    day.send("passed", key="build")
    assert day.status(failed) == "held"


@pytest.mark.parametrize(
    ("rules", "error"),
    [
        ([{"sender": "ci"}], "does nothing"),
        ([{"sender": "ci", "drop": False}], "does nothing"),
        ([{"urgency": 4, "drop": True}], "has urgency and drop"),
        ([{"contains": [], "drop": True}], "contains: is empty"),
        ([{"contains": ["a", " "], "drop": True}], "contains: cannot be blank"),
        ([{"contains": "a\nb", "drop": True}], "line break"),
        ([{"contains": "a" * 201, "drop": True}], "limit of 200"),
        ([{"sender": "", "drop": True}], "sender: cannot be blank"),
        ([{"urgency": 6}], "urgency: .* 5"),
        ([{"urgency": True}], "not true or false"),
        ([{"contain": "a", "drop": True}], "contain: there is no such key"),
        ({"drop": True}, r"\[\[rules\]\]"),
        ([{"drop": True}] * (limits.RULES + 1), f"limit of {limits.RULES}"),
        ([{"contains": ["a"] * (limits.RULE_WORDS + 1), "drop": True}], f"limit of {limits.RULE_WORDS}"),
    ],
)
def test_a_rule_that_cannot_mean_anything_is_an_error(rules, error):
    with pytest.raises(ValidationError) as raised:
        Settings.model_validate({"rules": rules})
    assert re.search(error, explain(raised.value))


@pytest.mark.parametrize(
    ("rule", "named"),
    [({"urgency": 9}, "rule 2, urgency: "), ({}, "rule 2: "), ({"contains": [5], "drop": True}, "rule 2, contains: ")],
)
def test_an_error_counts_rules_from_one(rule, named):
    with pytest.raises(ValidationError) as refusal:
        Settings.model_validate({"rules": [{"drop": True}, rule]})
    assert explain(refusal.value).startswith(named)
