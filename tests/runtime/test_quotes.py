import json

import pytest

from lull.runtime.quotes import Quote, Redactor
from lull.text import shorten

NOTE = 'Ask Dr. Ng about the "results",\nand bring C:\\notes. ' * 20


@pytest.mark.parametrize(
    ("quote", "text", "redacted"),
    [
        ("Review", "Evening review: Review, Reviewer", "Evening review: [forgotten], Reviewer"),
        ("Budget talk", "After the budget  talk.", "After the [forgotten]."),
        ("Budget talk", "Budget is due", "Budget is due"),
        ("Call Bo.", "(prep: Call Bo)", "(prep: [forgotten])"),
        ("🎂", "- All day — 🎂", "- All day — [forgotten]"),
        ("面談", "今日は面談です", "今日は[forgotten]です"),
        ("forgotten", "[forgotten] or forgotten", "[forgotten] or [forgotten]"),
        (NOTE, f"{shorten(NOTE, 60)} — follow up?", "[forgotten] — follow up?"),
        (NOTE, json.dumps([json.dumps([NOTE[:600]]), 1]), json.dumps([json.dumps(["[forgotten]"]), 1])),
    ],
    ids=lambda text: text[:12],
)
def test_a_quote_is_found_in_each_form_that_lull_writes(quote, text, redacted):
    assert Redactor([Quote(quote)]).redact(text, 0) == redacted


def test_what_was_written_at_another_time_is_left():
    redactor = Redactor([Quote("Standup", 10, 20), Quote("Retro", 0, 30)])
    assert [redactor.redact("Standup", at) for at in (9, 10, 20)] == ["Standup", "[forgotten]", "Standup"]
