import gzip
import json
import re
import subprocess

import pytest

from lull import limits
from lull.errors import BadInput, TooLarge
from lull.replay.export import parse_export, read_export
from tests.support.recordings import NINE, Workday
from tests.support.servers import LULL


def shown(recording):
    return [
        (round(s.start - NINE, 3), round(s.end - NINE, 3), s.app, *([] if s.idle_since is None else ["idle"]))
        for s in recording.spans
    ]


def test_events_come_newest_first_with_short_gaps_between_them():
    day = Workday().use("Code", 60).gap(1).use("Slack", 30)
    assert shown(day.recording) == [(0, 60, "Code"), (61, 91, "Slack")]


def test_events_of_no_length_and_repeats_change_nothing():
    day = Workday().use("Code", 60).use("Slack", 30)
    day.window(20, 0, "Finder").window(60, 0, "Finder").window(500, 0, "Finder").window(0, 60, "Code")
    day.window(30, -2, "Finder")
    assert shown(day.recording) == [(0, 60, "Code"), (60, 90, "Slack")]


def test_a_title_that_changes_at_every_poll_is_still_presence():
    day = Workday()
    for second in range(200):
        day.window(second, 0, "kitty", f"building {second}")
    assert sum(s.end - s.start for s in day.recording.attended()) == 199


def test_of_overlapping_windows_the_later_is_in_front_and_the_earlier_comes_back():
    day = Workday().window(0, 100, "Code").window(20, 10, "Slack").window(90, 30, "Mail")
    assert shown(day.recording) == [(0, 20, "Code"), (20, 30, "Slack"), (30, 90, "Code"), (90, 120, "Mail")]


def test_afk_events_that_repeat_and_overlap_are_one_absence():
    day = Workday().use("Code", 300).use("Slack", 700).status(0, 1000, "not-afk")
    day.status(100, 200).status(100, 350).status(400, 100).status(500.004, 99.996).status(800, 0)
    assert shown(day.recording) == [
        (0, 100, "Code"),
        (100, 300, "Code", "idle"),
        (300, 600, "Slack", "idle"),
        (600, 1000, "Slack"),
    ]
    assert {s.idle_since for s in day.recording.spans} == {None, NINE + 100}


def test_a_buckets_type_is_known_in_any_case():
    day = Workday().idle_in("Code", 100)
    retyped = {name: bucket | {"type": f" {bucket['type'].upper()}"} for name, bucket in day.buckets.items()}
    assert shown(parse_export({"buckets": retyped})) == [(0, 100, "Code", "idle")]


def test_each_host_has_its_own_absences_and_other_buckets_are_passed_over():
    laptop, desktop = Workday().idle_in("Code", 100), Workday("desktop").use("Figma", 100)
    web = {"type": "web.tab.current", "hostname": "unknown", "events": [{"anything": 1}]}
    recording = parse_export({"buckets": {**laptop.buckets, **desktop.buckets, "web": web}})
    assert [(s.device, s.app) for s in recording.attended()] == [("desktop", "Figma")]


def test_names_are_made_safe_to_store():
    (span,) = Workday().use("Adobe Acrobat ", 5, "t\ud835\x1b[2J" + "x" * 5000).recording.spans
    assert span.app == "Adobe Acrobat"
    assert span.title.startswith("t\ufffd[2J")
    assert len(span.title) <= limits.TITLE_CHARS


@pytest.mark.parametrize(
    "timestamp", ["2026-03-09T09:00:00Z", "2026-03-09T10:00:00.000000000+01:00", "2026-03-09 09:00:00"]
)
def test_timestamps_in_any_iso_form_are_the_same_instant(timestamp):
    day = Workday().use("Code", 60)
    day.windows[0]["timestamp"] = timestamp
    assert day.recording.start == NINE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_is_read_by_its_content_and_not_its_name(tmp_path, encoding, pack):
    day = Workday().use("Café", 60)
    (path := tmp_path / "export").write_bytes(
        pack(json.dumps({"buckets": day.buckets}, ensure_ascii=False).encode(encoding))
    )
    assert read_export(path) == day.recording


def one_event(**fields):
    event = {"timestamp": "2026-03-09T09:00:00Z", "duration": 5, "data": {"app": "Code"}, **fields}
    return json.dumps({"buckets": {"w": {"type": "currentwindow", "events": [event]}}}).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"buckets": {', "not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", 'no "buckets"'),
        (b'{"buckets": {}}', "no window events"),
        (b'{"buckets": {"w": 3}}', "bucket w is not an object"),
        (b'{"buckets": {"w": {"type": "currentwindow"}}}', "bucket w has no list of events"),
        (b"PK\x03\x04", "zip archive"),
        (gzip.compress(one_event())[:-12], "damaged or cut short"),
        (one_event(timestamp="yesterday"), "event 1 of bucket w: its timestamp, 'yesterday'"),
        (one_event(timestamp="0001-01-01T00:00:00Z"), "out of range"),
        (one_event(duration=None), "its duration, None"),
        (one_event(duration=float("nan")), "its duration, nan"),
        (one_event(duration=1e12), "past the limit"),
        (one_event(data=None), "event 1 of bucket w"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_export_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "export.json").write_bytes(content)
    with pytest.raises(BadInput, match=f"export.json: .*{re.escape(cause)}"):
        read_export(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_export_past_the_limit_is_refused_even_if_it_packs_small(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPORT_BYTES", limits.MB)
    (path := tmp_path / "export.json").write_bytes(pack(b" " * 2 * limits.MB))
    with pytest.raises(TooLarge, match="limit of 1 MB"):
        read_export(path)


def test_a_window_is_cut_where_it_outlasts_the_afk_bucket_but_changing_windows_are_not():
    day = Workday().use("Code", 5000).use("Slack", 100).use("Mail", 100).use("Code", 3800)
    day.status(0, 1000, "not-afk").status(1100, 100, "not-afk").status(4000, 1000, "not-afk").status(
        5200, 800, "not-afk"
    )
    assert shown(day.recording) == [
        (0, 1200, "Code"),
        (4000, 5000, "Code"),
        (5000, 5100, "Slack"),
        (5100, 5200, "Mail"),
        (5200, 6000, "Code"),
    ]
    assert day.recording.end == NINE + 9000


def replay_within_500_mb(path):
    limited = ["sh", "-c", 'ulimit -v 512000; exec "$@"', "sh", *LULL, "replay", path, "--json"]
    return subprocess.run(limited, capture_output=True, text=True, timeout=120)


def test_a_small_export_needs_little_memory(tmp_path):
    (path := tmp_path / "export.json").write_bytes(one_event())
    done = replay_within_500_mb(path)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["states"]


@pytest.mark.parametrize(
    ("filler", "megabytes", "cause"), [(b"[],", 30, "tiny values"), (b" ", 450, "not enough memory")]
)
def test_a_gzip_that_unpacks_past_the_memory_is_refused_in_one_line(tmp_path, filler, megabytes, cause):
    (path := tmp_path / "export.json.gz").write_bytes(gzip.compress(filler * (limits.MB // len(filler))) * megabytes)
    done = replay_within_500_mb(path)
    assert done.returncode
    assert re.fullmatch(f"lull: .*{cause}.*\n", done.stderr)
