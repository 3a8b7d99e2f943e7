import json
import re

import pytest

from lull.errors import BadInput
from lull.replay.arrivals import read_arrivals
from tests.support.recordings import Workday, stamp
from tests.support.servers import run_lull

STANDUP = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
SUMMARY:Standup
DTSTART:20260309T090500Z
DTEND:20260309T092000Z
END:VEVENT
END:VCALENDAR
"""


def line(at, **fields):
    return json.dumps({"at": stamp(at), "content": "build finished", **fields}, ensure_ascii=False) + "\n"


def test_json_gives_the_messages_and_states_in_the_users_zone_and_changes_no_file(home, tmp_path):
    home.config.write_text('timezone = "Europe/Berlin"\n')
    (messages := tmp_path / "messages.jsonl").write_text(line(400, id="a") + line(500, id="b"))
    (calendar := tmp_path / "work.ics").write_text(STANDUP)
    export, files = Workday().use("Zoom", 1800).save(tmp_path / "export.json"), set(home.data_dir.iterdir())

    done = run_lull("replay", export, "--messages", messages, "--calendar", calendar, "--mode", "active", "--json")

    result = json.loads(done.stdout)
    assert {(m["status"], m["delivered_at"]) for m in result["messages"]} == {
        ("delivered", "2026-03-09T10:20:00.000+01:00"),
        ("dropped", None),
    }
    assert [state["state"] for state in result["states"]][:3] == ["available", "in_meeting", "transitioning"]
    assert (done.stderr, set(home.data_dir.iterdir())) == ("", files)


def test_with_no_messages_the_summary_sets_a_busy_day_beside_at_once(home, tmp_path):
    export = Workday().use("Code", 8 * 3600 - 1).save(tmp_path / "export.json")
    summary = run_lull("replay", export).stdout
    assert "8 h 00 min at the desk, on 1 day" in summary
    assert re.search(r"96 sample messages: \d+ held, \d+ delivered, in 5 pop-ups", summary)
    assert re.search(r"With Lull +0\.6 +0\.6\d +\d+% +\d+ minutes.*\n +At once +12\.0 +11\.\d\d +0%", summary)


def test_html_writes_a_page_or_says_why_not(home, tmp_path):
    export = Workday().use("Figma", 3600).save(tmp_path / "export.json")
    assert run_lull("replay", export, "--html", tmp_path / "days.html").returncode == 0
    assert "Figma" in (tmp_path / "days.html").read_text("utf-8")
    assert "Cannot write" in run_lull("replay", export, "--html", tmp_path).stderr


def test_a_missing_export_is_one_line_and_status_2(home):
    done = run_lull("replay", "nowhere.json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "nowhere.json: it cannot be read" in done.stderr


def test_messages_may_be_in_any_order_and_an_id_counts_once(tmp_path):
    text = line(90, id="a") + "\n" + line(30, content="two\u2028lines") + line(60, id="a", content="first")
    (path := tmp_path / "messages.jsonl").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [(id, draft.content) for _, id, draft in read_arrivals(path)] == [
        ("replayed-2", "two\u2028lines"),
        ("a", "first"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (line(0) + line(1, urgency=99), "line 2: urgency"),
        ('{"content": "x"}', "line 1: at: the time of arrival is missing"),
        ('{"content": "x", "at": "2026-03-09T09:00"}', "has no offset"),
        ('{"content": "x", "at": 5}', "not an ISO 8601 time"),
        (line(0).replace("build", "\\ud835"), "lone surrogate"),
        (line(0)[:-5], "line 1: it is not one JSON object"),
        (f"[{line(0)}]", "one message a line"),
    ],
)
def test_a_bad_message_is_refused_by_line_and_field(tmp_path, text, cause):
    (path := tmp_path / "messages.jsonl").write_text(text)
    with pytest.raises(BadInput, match=f"messages.jsonl: .*{cause}"):
        read_arrivals(path)
