import pytest

from lull.features.assistant.strategist.repeats import is_repeat

GOALS = ["Marathon training", "Finish the pitch deck", "Tax return"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Your marathon training is behind pace.", "How about a jog tonight? The marathon is close."),
        ("The pitch deck is due on Friday.", "Block two hours for the deck."),
        ("Take a short break and stretch.", "Stretching would help: time for a break?"),
        ("You have not run in 3 days.", "It has been 4 days since you went running."),
        (
            "The quarterly report has been sitting untouched, and finance expects numbers soon.",
            "A quiet stretch is coming up: why not draft an outline of the quarterly report?",
        ),
        ("Drink some water.", "Drink some water."),
        ("请尽快完成季度报告", "季度报告还没有完成"),
    ],
)
def test_the_same_advice_reworded_is_a_repeat(first, second):
    assert is_repeat(second, [first], GOALS)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Your marathon training is behind pace.", "Your tax return is behind pace."),
        ("Consider starting the pitch deck today.", "Consider calling your sister today."),
        (
            "A free slot on Friday afternoon would suit booking the dentist, whose reminder came twice.",
            "Your landlord still awaits an answer about the boiler: use the free slot on Friday afternoon.",
        ),
        ("Take a short break.", "Send Ana a short note about the budget."),
    ],
)
def test_like_wording_on_another_topic_is_not(first, second):
    assert not is_repeat(second, [first], GOALS)
