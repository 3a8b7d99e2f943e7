import pytest

from tests.support.recordings import ActivityWatchServer, Workday
from tests.support.servers import TUESDAY_AT_TEN, soon


@pytest.fixture
def day():
    return Workday(start=TUESDAY_AT_TEN - 60).use("Code", 60, "main.py").status(0, 60, "not-afk")


@pytest.fixture
def activitywatch(day):
    with ActivityWatchServer(day) as server:
        yield server


def follow(live, server, enabled=True):
    section = {"enabled": enabled, "url": server.url, "every": 0.02}
    live.hub.edit_settings(lambda document: document.update(activitywatch=section))


def level(live):
    return live.conditions["ActivityWatch"].level


async def test_its_windows_reach_the_engine_through_the_privacy_rules(live, activitywatch, day):
    follow(live, activitywatch)
    await soon(lambda: live.hub.engine.situation.app == "Code")
    assert (live.hub.engine.situation.desk, level(live)) == ("local", "ok")
    day.use("KeePassXC", 0, "bank.kdbx")
    await soon(lambda: live.hub.engine.situation.app != "Code")
    assert (live.hub.engine.situation.app, live.hub.engine.situation.title) == (None, None)


async def test_an_outage_is_a_notice_and_not_an_absence_and_it_mends_itself(live, activitywatch):
    follow(live, activitywatch)
    await soon(lambda: live.hub.engine.situation.app)
    activitywatch.answer = (500, "")
    await soon(lambda: level(live) == "problem")
    await live.wait("10m")
    assert (live.hub.engine.situation.state, live.hub.engine.situation.blind) == ("available", True)
    activitywatch.days[0].use("Slack", 600)
    activitywatch.answer = None
    await soon(lambda: live.hub.engine.situation.app == "Slack")
    assert level(live) == "ok"


async def test_a_key_or_turning_it_off_takes_effect_at_once(live, activitywatch):
    activitywatch.key = "sesame"
    follow(live, activitywatch)
    await soon(lambda: level(live) == "problem")
    live.lull.activitywatch.set_key("sesame")
    await soon(lambda: live.hub.engine.situation.app)
    assert "sesame" not in live.hub.home.config.read_text()
    follow(live, activitywatch, enabled=False)
    await soon(lambda: level(live) == "off")
    assert live.hub.engine.situation.blind
