from datetime import time

import pytest

from lull.errors import BadInput
from lull.settings.file import edit_settings, load_settings
from lull.settings.home import Home
from lull.text import parse_duration

CONFIG = '# Zürich office\ntimezone = "Europe/Zurich"\nquiet_hours = "22:00-06:30"  # late\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_reads_the_same_however_it_was_saved(home, encoding, newline):
    home.config.write_bytes(CONFIG.replace("\n", newline).encode(encoding))
    settings = load_settings(home)
    assert (settings.timezone, settings.quiet_hours) == ("Europe/Zurich", (time(22), time(6, 30)))


@pytest.mark.parametrize("typed", ["22:00 – 6:30", "10pm-6:30am", "22.00 to 06.30"])
def test_hours_as_people_type_them(home, typed):
    home.config.write_text(f'quiet_hours = "{typed}"')
    assert load_settings(home).quiet_hours == (time(22), time(6, 30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('timezon = "UTC"', "timezon: there is no such key"),
        ('timezone = "Mars/Olympus"', "timezone: 'Mars/Olympus' is not a time zone"),
        ('timezone = "../../etc"', "is not a time zone"),
        ('quiet_hours = "25:00-07:00"', "quiet_hours: '25:00' is not a time of day"),
        ("timezone = “UTC”", "in timezone: use straight quotes"),
        ('[git]\nrepos = ["C:\\Users"]', "in repos: put a path with backslashes"),
        ("[senders.ci]\nmin_urgency = 4\nmax_urgency = 2", "senders.ci: min_urgency is above"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_key(home, text, cause):
    home.config.write_text(text)
    with pytest.raises(BadInput) as refused:
        load_settings(home)
    assert str(refused.value).startswith(str(home.config))
    assert cause in str(refused.value)


def test_left_out_the_zone_is_the_systems(home, monkeypatch):
    home.config.unlink()
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert load_settings(home).timezone == "Asia/Tokyo"


def test_an_edit_keeps_comments_and_a_wrong_one_is_not_saved(home):
    home.config.write_text(CONFIG)
    edit_settings(home, lambda document: document.update(quiet_hours=""))
    with pytest.raises(BadInput):
        edit_settings(home, lambda document: document.update(timezone="nowhere"))
    assert home.config.read_text() == CONFIG.replace("22:00-06:30", "")


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90", 90), ("90s", 90), ("10 min", 600), ("1h30m", 5400), ("1.5H", 5400)]
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize("typed", ["", "-5m", "10x", "1h 30", "1,5h", "9999d", "nan"])
def test_what_is_no_duration(typed):
    with pytest.raises(BadInput):
        parse_duration(typed)


def test_a_new_file_says_what_it_is_once_and_holds_only_what_was_changed(tmp_path):
    home = Home.at(tmp_path / "new")
    edit_settings(home, lambda document: document.update(gate={"snooze": "5m"}))
    settings = edit_settings(home, lambda document: document.update(me=["a@example.com"]))

    assert home.config.read_text().startswith("# Lull's settings.")
    assert home.config.read_text().count("# Lull's settings.") == 1
    assert (settings.gate.snooze, settings.me) == (300, ("a@example.com",))
