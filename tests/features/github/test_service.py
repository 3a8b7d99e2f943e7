"""The real `gh`, with a home of its own, against a loopback server that answers as GitHub's search is documented to."""

import os

import pytest

from lull.features.github import search
from lull.features.github.search import Reason
from lull.store.messages import list_messages
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.servers import TUESDAY_AT_TEN, running_lull, soon
from tests.support.tls import self_signed
from tests.support.web_server import Answer, web_server

pytestmark = pytest.mark.needs("gh", "openssl")

TOKEN = "made-up-for-this-test"
SPENT = (("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", str(int(TUESDAY_AT_TEN + 900))))
JSON = (("Content-Type", "application/json"),)


class GitHub:
    def __init__(self):
        self.open = {reason.query: [] for reason in Reason}
        self.fault = None
        self.is_incomplete = False

    def add(self, reason, number, title="Retry webhooks"):
        item = {"number": number, "title": title, "updated_at": "2026-03-10T09:00:00Z"}
        urls = {"html_url": f"https://git.example/o/r/pull/{number}", "repository_url": "https://git.example/repos/o/r"}
        self.open[reason.query].append(item | urls)

    def answer(self, asked):
        assert (asked.method, asked.path) == ("GET", "/api/v3/search/issues")
        if self.fault:
            return self.fault
        items, size, page = self.open[asked.query["q"]], int(asked.query["per_page"]), int(asked.query["page"])
        link = (("Link", f'<{self.server.url}{asked.path}?page={page + 1}>; rel="next"'),) * (len(items) > page * size)
        shown = items[(page - 1) * size : page * size]
        return Answer({"total_count": len(items), "incomplete_results": self.is_incomplete, "items": shown}, 200, link)


@pytest.fixture
def github(home, tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GH_", "GITHUB_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    fake = GitHub()
    with web_server(fake.answer, self_signed(tmp_path / "cert.pem")) as fake.server:
        environment = {"HOME": tmp_path, "GH_CONFIG_DIR": tmp_path / "gh", "SSL_CERT_FILE": tmp_path / "cert.pem"}
        environment |= {"GH_HOST": fake.server.url.removeprefix("https://"), "GH_ENTERPRISE_TOKEN": TOKEN}
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        home.config.write_text(home.config.read_text() + "github.enabled = true\n")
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


async def test_nothing_is_withdrawn_while_github_cannot_be_believed(home, github):
    github.add(Reason.REVIEW, 1)
    faults = [
        (Answer(b"<html>Unicorn</html>", 503), "GitHub cannot be read", 180),
        (Answer(b"<html>Sign in to the wifi</html>"), "not GitHub's", 180),
        (Answer({"message": "Bad credentials"}, 401, JSON), "gh auth login", 180),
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
