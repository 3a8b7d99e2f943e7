import time
from contextlib import closing

import pytest

from lull.core.activity import Track
from lull.core.vocabulary import Span
from lull.features.timing.store import load_learned
from lull.store.database import Database
from lull.store.imported import fill_in
from lull.store.spans import save_spans, spans_between
from tests.support.recordings import Workday, busy_days
from tests.support.servers import run_lull

LAST_WEEK = round(time.time()) - 7 * 86400


def stored(home):
    with closing(Database(home.database)) as db:
        tracks = {track: spans_between(db, track, LAST_WEEK - 86400, LAST_WEEK + 86400) for track in Track}
        return tracks, load_learned(db).habits


@pytest.fixture
def export(tmp_path):
    day = busy_days(hours=8, start=LAST_WEEK).use("1Password", 60).use("Firefox", 60, "Bank - Private Browsing")
    return day.save(tmp_path / "export.json")


def test_it_fills_the_timeline_through_the_privacy_rules_and_a_repeat_adds_nothing(home, export):
    assert "at the desk to the timeline" in run_lull("import", export).stdout
    tracks, habits = first = stored(home)
    assert {span.name for span in tracks[Track.APP]} == {"Writer", "Sheets", "Figma", "Docs", "Mail"}
    assert "deep_work" in {span.name for span in tracks[Track.STATE]}
    assert "Mail" in habits.next_apps
    assert not any(secret in home.database.read_bytes() for secret in (b"1Password", b"Bank", b"Mail window"))
    assert "nothing new" in run_lull("import", export).stdout
    assert stored(home) == first


def test_a_running_server_takes_it_in_at_once(server, export):
    server.start()
    done = run_lull("import", export)
    assert "at the desk to the timeline" in done.stdout, done.stderr
    assert "to Mail: the work goes on" in run_lull("timing").stdout
    assert stored(server.home)[0][Track.APP]


def test_titles_come_in_only_by_choice_and_old_history_not_at_all(home, tmp_path):
    home.config.write_text('[privacy]\nstore_titles = true\n[retention]\nactivity = "30d"\n')
    day = Workday(start=LAST_WEEK).window(-60 * 86400, 3600, "Old").use("Code", 60, "main.py")
    assert "Left out 1 h 00 min" in run_lull("import", day.save(tmp_path / "export.json")).stdout
    assert [span.name for span in stored(home)[0][Track.TITLE]] == ["main.py"]


def test_what_lull_saw_itself_stays_and_the_future_is_left_free(tmp_path):
    with closing(Database(tmp_path / "lull.db")) as db:
        save_spans(db, [(Track.APP, Span(20, 30, "seen")), (Track.APP, Span(45, 60, "seen"))])
        added = fill_in(db, Track.APP, [Span(50, 200, "b"), Span(0, 50, "a"), Span(55, 70, "c")], now=100)
        spans = [(span.start, span.end, span.name) for span in spans_between(db, Track.APP, 0, 1000)]
    assert spans == [(0, 20, "a"), (20, 30, "seen"), (30, 45, "a"), (45, 60, "seen"), (60, 100, "b")]
    assert added == 75
