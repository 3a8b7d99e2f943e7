"""The real `gh`, with a home of its own, against a loopback server that answers as GitHub's search is documented to."""

import pytest

from lull.features.github import search
from lull.features.github.search import Reason
from lull.store.messages import list_messages
from lull.store.values import delete_value, read_value
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.github import TOKEN, github_on_loopback
from tests.support.servers import TUESDAY_AT_TEN, running_lull, soon
from tests.support.web_server import Answer

pytestmark = pytest.mark.needs("gh", "openssl")

SPENT = (("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", str(int(TUESDAY_AT_TEN + 900))))
JSON = (("Content-Type", "application/json"),)


@pytest.fixture
def github(home, tmp_path):
    home.config.write_text(home.config.read_text() + "github.enabled = true\n")
    with github_on_loopback(tmp_path) as fake:
        yield fake


async def first_look(live):
    await soon(lambda: "GitHub" in live.conditions)


def messages(live):
    return sorted((m.title, m.content, m.status) for m in list_messages(live.hub.db, 1000, sender="github"))


async def test_each_new_one_is_one_message_until_it_is_settled(home, github, monkeypatch):
    monkeypatch.setattr(search, "PAGE_SIZE", 2)
    for number in (1, 2, 3):
        github.add(Reason.REVIEW, number)
    github.add(Reason.RED, 4, "Cache <b>prices</b>")
    github.add(Reason.APPROVED, 4, "Cache <b>prices</b>")
    async with running_lull(home) as live:
        await first_look(live)
        assert len(messages(live)) == 5
        briefing = (await post(live, "/api/reports/briefing"))["content"]
        assert "Waiting on you:\n- Review requested: Retry webhooks (o/r#1)" in briefing
        assert briefing.count("o/r#4") == 1
    del github.open[Reason.REVIEW.query][0]
    async with running_lull(home) as live:
        await first_look(live)
        assert [(content, status) for title, content, status in messages(live) if title == "Review requested"] == [
            ("Retry webhooks (o/r#1)", "withdrawn"),
            ("Retry webhooks (o/r#2)", "held"),
            ("Retry webhooks (o/r#3)", "held"),
        ]
        assert github.server.asked[0].headers["Authorization"] == f"token {TOKEN}"
        assert TOKEN.encode() not in on_disk(home)
        await post(live, "/api/forget", everything=True)
        await live.lull.github.look()
        assert b"webhooks" not in on_disk(home)


async def test_a_crash_between_a_message_and_the_note_of_it_does_not_repeat_it(home, github):
    github.add(Reason.REVIEW, 1)
    async with running_lull(home) as live:
        await first_look(live)
        delete_value(live.hub.db, "github_announced")
    async with running_lull(home) as live:
        await first_look(live)
        assert len(messages(live)) == 1


async def test_what_one_crash_left_unnoted_is_noted_before_the_next_can_come(home, github):
    github.add(Reason.REVIEW, 1)
    async with running_lull(home) as live:
        await first_look(live)
        noted = read_value(live.hub.db, "github_announced")
        delete_value(live.hub.db, "github_announced")
    async with running_lull(home) as live:
        await first_look(live)
        assert read_value(live.hub.db, "github_announced") == noted != []


async def test_a_users_own_message_from_github_is_left_alone(home):
    async with running_lull(home) as live:
        await live.send("From my own script", sender="github", key="review-12")
    async with running_lull(home) as live:
        await first_look(live)
        assert messages(live) == [(None, "From my own script", "held")]


async def test_nothing_is_withdrawn_while_github_cannot_be_believed(home, github):
    github.add(Reason.REVIEW, 1)
    faults = [
        (Answer(b"<html>Unicorn</html>", 503), "GitHub cannot be read", 300),
        (Answer(b"<html>Sign in to the wifi</html>"), "not GitHub's", 300),
        (Answer({"message": "Bad credentials"}, 401, JSON), "gh auth login", 300),
        (Answer({"message": "Slow down"}, 429, (*JSON, ("Retry-After", "600"))), "rate limit", 600),
        (Answer({"message": "API rate limit exceeded"}, 403, (*JSON, *SPENT)), "rate limit", 900),
    ]
    async with running_lull(home) as live:
        await first_look(live)
        github.open[Reason.REVIEW.query].clear()
        github.is_incomplete = True
        await live.lull.github.look()
        assert "incomplete" in live.conditions["GitHub"].detail
        for github.fault, words, wait in faults:
            await live.lull.github.look()
            calls = len(github.server.asked)
            assert words in live.conditions["GitHub"].detail
            assert (await live.lull.github.poll(), len(github.server.asked)) == (wait, calls)
        assert messages(live)[0][2] == "held"
        assert "There may be more. GitHub: " in (await post(live, "/api/reports/briefing"))["content"]


async def test_gh_is_not_run_unless_the_user_says_so(home, github):
    home.config.write_text(home.config.read_text().replace("github.enabled = true", ""))
    async with running_lull(home) as live:
        await first_look(live)
        assert (live.conditions["GitHub"].level, github.server.asked) == ("off", [])
