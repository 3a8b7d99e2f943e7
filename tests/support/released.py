"""What a released home was connected to, on loopback, for recording it and for opening it again."""

from contextlib import contextmanager
from datetime import datetime

from lull.features.github.search import Reason
from tests.support.calendars import calendar, meeting_at
from tests.support.github import github_on_loopback
from tests.support.model_server import ModelServer
from tests.support.web_server import Answer, web_server

USER = "/home/kim"
FEED_START = datetime.fromisoformat("2026-03-10T14:00:00+01:00").timestamp()


@contextmanager
def outside_world(folder):
    """Gives a server that is the calendar's feed, the phone and the monitor, a model, and the address of each."""
    feed = Answer(calendar(meeting_at("Sync", FEED_START)))
    with web_server(lambda _: feed) as web, ModelServer() as model, github_on_loopback(folder) as github:
        github.add(Reason.REVIEW, 1)
        yield web, model, {"web": web.url.split("/")[2], "model": model.url.split("/")[2]}
