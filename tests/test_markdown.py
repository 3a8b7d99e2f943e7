import pytest

from lull.markdown import plain


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**Done**: *all* _three_ ~~four~~ `tests` pass", "Done: all three four tests pass"),
        ("## Summary\n> quoted\n---\n- one\n1. two", "Summary:\nquoted\n- one\n1. two"),
        ("See [the **PR**](https://x.example/1) or <https://y.example>", "See the PR or https://y.example"),
        ("![a chart](chart.png)", "a chart"),
        ("Run:\n```sh\n# as root\nrm *.o *.a\n```\nThen ***stop***", "Run:\n# as root\nrm *.o *.a\nThen stop"),
        ("| a | b |\n| --- | :-: |\n| 1 | 2 |", "| a | b |\n| 1 | 2 |"),
        ("这是**重点**", "这是重点"),
    ],
)
def test_marks_go(markdown, text):
    assert plain(markdown) == text


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and src/*/tests/*/x and *.py or *.js",
        "edit __init__.py and my_long_name",
        r"C:\Users\.config \\server\_x",
        "#123 is fixed in #general",
        "rows[0](x) and [ERROR]: disk",
        "<b>x</b> &amp; _",
        "    indented\n\n**unclosed",
        "---",
    ],
)
def test_what_only_looks_like_markdown_stays(text):
    assert plain(text) == text


def test_a_command_keeps_its_wildcards():
    assert plain("**Run** rm *old*?", keep_asterisks=True) == "Run rm *old*?"
