import pytest

from lull.glossary import meanings
from tests.support.cockpit_scenes import choose_mode


@pytest.mark.parametrize(
    ("said", "explained"),
    [
        ("Urgency 2 waits for the next bundle, or the end of a meeting.", ["A bundle"]),
        ("Today's budget is spent, so it waits for the next break in your work.", ["A break", "The budget"]),
        ("Your desktop is set to do not disturb.", ["That counts"]),
        ("Its sender breaks through everything.", []),
        ("The gateway is down.", []),
    ],
)
def test_only_the_words_that_a_text_uses_are_explained(said, explained):
    assert [" ".join(meaning.split()[:2]) for meaning in meanings(said, said)] == explained


@pytest.mark.parametrize(("quiet", "passing"), [("mode", {"pager"}), ("block", {"pager", "partner"})])
async def test_what_is_said_to_get_past_focus_mode_and_a_focus_block_does(live, quiet, passing):
    rules = {"break_through": ["pager"], "senders": {"partner": {"during_focus": True}}}
    await live.api.patch("/api/settings", json=rules)
    await (choose_mode(live, "focus") if quiet == "mode" else live.api.put("/api/focus", json={"duration": "50m"}))
    for sender in ("pager", "partner", "anyone"):
        message = await live.send(sender=sender, urgency=5)
        assert ("focus" not in message["reason"].lower()) == (sender in passing), message["reason"]
