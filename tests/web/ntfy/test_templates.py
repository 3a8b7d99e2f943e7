import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.errors import BadInput
from lull.web.ntfy.templates import fill

BODY = {"a": list(range(300)), "text": "x" * 100_000, "n": 1}


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ('{{env "HOME"}}', "has no 'env'"),
        ('{{call .n}}{{template "x"}}', "has no 'call'"),
        ("{{range 1000000000}}{{end}}", "a list or an object"),
        ("{{range .a}}{{range $.a}}{{range $.a}}{{end}}{{end}}{{end}}", "steps"),
        ("{{range .a}}{{$.text}}{{end}}", "steps"),
        ("{{if .n}}" * 50, "nested"),
        ("{{if .n}}", "has no {{end}}"),
        ("{{end}}", "belongs to no"),
        ("{{.n", "has no }}"),
        ("{{.n | upper}}", "does not fit"),
    ],
)
def test_a_template_that_does_more_than_look_up_is_refused(template, cause):
    with pytest.raises(BadInput, match=cause):
        fill(template, BODY)


def test_a_template_reaches_no_attribute_and_a_value_is_no_template():
    assert fill("{{.a.__class__}} {{.b}}", {"a": "x", "b": "{{.a}}"}) == "<no value> {{.a}}"


WORDS = '{{ }} {{ }} if else end range with ( ) | . .a .n $x := $ , " "x" 1 - index len eq and trunc default'.split()  # noqa: SIM905


@given(st.lists(st.sampled_from(WORDS), max_size=8))
def test_any_template_is_filled_or_refused(words):
    try:
        filled = fill("<{{" + " ".join(words) + "}}", BODY)
    except BadInput:
        return
    assert filled.startswith("<")
    assert "function" not in filled
