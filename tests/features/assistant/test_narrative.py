import pytest

from lull.features.assistant.narrative import harmless_part


@pytest.mark.parametrize(
    "invention",
    [
        "Your investor call is at 16:30.",
        "The standup starts at 9.",
        "Lunch with Ana is 1pm.",
        "Good news: the review was cancelled!",
        "The standup has been moved to Friday.",
        "You have no meetings today.",
        "Your calendar is completely clear.",
        "Prepare for [withheld].",
    ],
)
def test_a_sentence_that_retells_the_calendar_is_dropped(invention):
    assert harmless_part(f"A full day lies ahead. {invention} Guard the morning.") == (
        "A full day lies ahead. Guard the morning."
    )


def test_figures_about_goals_are_left_alone():
    text = "The launch is at 75% after 3 commits. You moved it forward."
    assert harmless_part(text) == text


@pytest.mark.parametrize("reply", ["", "[]", '{"should_intervene": false}', "```json\n{}\n```"])
def test_what_is_not_prose_is_no_narrative(reply):
    assert harmless_part(reply) is None


def test_a_rambling_model_is_cut_short():
    assert harmless_part("On it goes. " * 500) == "On it goes. " * 3 + "On it goes."
