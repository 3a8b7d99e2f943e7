from lull.settings.file import load_settings
from tests.support.servers import run_lull


def test_the_dial_is_a_setting_and_needs_no_server(home):
    assert "quieter" in run_lull("timing", "dial", "4").stdout
    assert run_lull("timing", "dial", "9").returncode == 2
    assert load_settings(home).timing.dial == 4


def test_a_sender_is_quieted_listed_and_let_back(server):
    server.start().api.post("/api/messages", json={"content": "digest", "sender": "news", "id": "m1"})
    assert "news will not interrupt" in run_lull("rate", "m1", "not-useful").stdout
    assert "Quieted as not useful:\n  news, until" in run_lull("timing").stdout
    assert run_lull("timing", "unquiet", "news").returncode == 0
    assert server.api.get("/api/timing").json()["quieted"] == []


def test_a_rating_is_withdrawn_once(server):
    server.start().api.post("/api/messages", json={"content": "digest", "sender": "news", "id": "m1"})
    server.api.post("/api/messages/m1/feedback", json={"verdict": "not_useful"})
    assert "news may interrupt again" in run_lull("rate", "m1", "none").stdout
    assert server.api.get("/api/timing").json()["quieted"] == []
    assert "no rating to withdraw" in run_lull("rate", "m1", "none").stderr
