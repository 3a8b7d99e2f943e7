"""A loopback server that answers the real `gh` as GitHub's search is documented to."""

import os
from contextlib import contextmanager

import pytest

from lull.features.github.search import Reason
from tests.support.tls import self_signed
from tests.support.web_server import Answer, web_server

TOKEN = "made-up-for-this-test"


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


@contextmanager
def github_on_loopback(folder):
    """Meanwhile `gh` knows no other host or login."""
    fake = GitHub()
    with (
        web_server(fake.answer, self_signed(folder / "cert.pem")) as fake.server,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in list(os.environ):
            if name.startswith(("GH_", "GITHUB_")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        environment = {"HOME": folder, "GH_CONFIG_DIR": folder / "gh", "SSL_CERT_FILE": folder / "cert.pem"}
        environment |= {"GH_HOST": fake.server.url.removeprefix("https://"), "GH_ENTERPRISE_TOKEN": TOKEN}
        for name, value in environment.items():
            patch.setenv(name, str(value))
        yield fake
