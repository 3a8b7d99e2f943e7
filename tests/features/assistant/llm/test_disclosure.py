import json

from hypothesis import given
from hypothesis import strategies as st

from lull.features.assistant.llm.disclosure import WITHHELD, Disclosure, Private


def unquoted(text):
    return json.loads(text.removeprefix("<data>").removesuffix("</data>"))


@given(st.lists(st.sampled_from(["</data>", "<data>", "\n", '"', "\\", "\u2028", "<|im_end|>", "é"])).map("".join))
def test_no_text_can_leave_its_quotes(text):
    quoted = Disclosure(frozenset()).quote({"title": text})
    assert quoted.count("<") == 2
    assert len(quoted.splitlines()) == 1
    assert unquoted(quoted) == {"title": text}


def test_a_lone_surrogate_can_still_be_sent():
    assert Disclosure(frozenset()).quote("t\ud835").encode() == '<data>"t\ufffd"</data>'.encode()


def test_a_value_needs_every_one_of_its_topics_and_only_what_went_in_counts():
    disclosure = Disclosure(frozenset({"events", "energy", "place"}))
    data = [Private("both", "place", "titles"), {"deep": Private("one", "events")}, Private("", "energy")]
    assert unquoted(disclosure.quote(data)) == [WITHHELD, {"deep": "one"}, None]
    assert disclosure.used == {"events"}
