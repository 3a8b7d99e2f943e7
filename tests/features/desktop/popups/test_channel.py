import asyncio
import signal

import pytest

from lull.errors import LullError
from lull.features.desktop.popups import channel as desktop
from lull.features.desktop.popups.buttons import presses_for
from lull.features.desktop.popups.channel import DesktopChannel, examine
from lull.runtime.popup import Item, Popup
from tests.support.desktops import needs_bus, needs_dunst, needs_x11, running
from tests.support.servers import soon


def popup(*items, title="Lull", body="text", urgency=3):
    items = items or [item("a")]
    return Popup(f"delivery-{title}", title, body, urgency, len(items), items)


def item(id, **fields):
    return Item(id, "text", 3, "advisory", **fields)


@pytest.fixture
async def channel(session):
    session.start_x11(window_manager=False)
    session.start_bus()
    session.start_dunst()
    channel = DesktopChannel(on_press=print, on_problem=print)
    async with running(channel.run()):
        await soon(lambda: channel.works)
        yield channel


@needs_x11
@needs_dunst
class TestWithDunst:
    async def test_text_stays_text(self, session, channel):
        await channel.show(popup(title="<i>a</i> & b", body='<a href="https://x.example">bank</a> &amp; %s'))
        (shown,) = session.past_popups()
        assert shown["summary"] == "<i>a</i> & b"
        assert shown["body"] == '&lt;a href="https://x.example"&gt;bank&lt;/a&gt; &amp;amp; %s'

    async def test_only_urgent_pop_ups_stay_on_screen(self, session, channel):
        for urgency in (3, 4, 5):
            await channel.show(popup(title=str(urgency), urgency=urgency))
        assert {shown["summary"] for shown in session.past_popups() if shown["timeout"] == 0} == {"4", "5"}

    async def test_a_bundle_closes_with_the_last_of_its_messages(self, session, channel):
        await channel.show(popup(item("a"), item("b"), title="bundle"))
        await channel.show(popup(item("c"), title="single"))
        await soon(lambda: session.popups_on_screen() == 2)
        channel.retract("a")
        channel.retract("c")
        await soon(lambda: session.popups_on_screen() < 2)
        assert session.popups_on_screen() == 1
        channel.retract("b")
        await soon(lambda: not session.popups_on_screen())

    async def test_an_update_changes_a_pop_up_in_place_and_never_brings_one_back(self, session, channel):
        seen = []
        await channel.show(popup(item("a"), item("b"), title="closed"))
        await soon(session.popups_on_screen)
        session.past_popups()
        await channel.show(popup(item("c"), item("d"), title="open"))
        channel.update(popup(item("b"), title="closed", body="new"), lambda _: seen.append("closed"))
        channel.update(popup(item("d"), title="open", body="new"), lambda _: seen.append("open"))
        await soon(lambda: seen)
        shown = [(past["summary"], past["body"]) for past in session.past_popups()]
        assert (seen, shown) == (["open"], [("closed", "text"), ("open", "new")])

    async def test_an_update_gives_no_buttons_to_a_new_question(self, session, channel):
        seen = []
        await channel.show(popup(item("a", choices=["Allow"]), item("b")))
        channel.update(popup(item("c", choices=["Allow"])), seen.append)
        await soon(lambda: seen and session.popups_on_screen())
        session.press_button("None of them")
        await soon(lambda: (session.folder / "buttons").exists() and session.buttons_offered())
        assert not any("Allow" in label for label in session.buttons_offered())

    async def test_two_questions_in_a_bundle_each_get_a_pop_up_which_closes_with_its_message(self, session, channel):
        await channel.show(popup(*(item(id, title=f"{id}?", choices=["Yes"]) for id in "ab"), item("c")))
        await soon(lambda: session.popups_on_screen() == 3)
        session.press_button("None of them")
        await soon(lambda: (session.folder / "buttons").exists() and session.buttons_offered())
        assert "Yes" in session.buttons_offered()
        channel.retract("a")
        await soon(lambda: session.popups_on_screen() == 2)
        assert [shown["summary"] for shown in session.past_popups()].index("a?") == 0

    async def test_a_message_withdrawn_on_its_way_does_not_stay(self, session, channel):
        showing = asyncio.create_task(channel.show(popup()))
        await asyncio.sleep(0)
        channel.retract("a")
        await showing
        await soon(lambda: session.run("dunstctl", "count", "history") == "1")

    async def test_a_frozen_service_confirms_nothing(self, session, channel, monkeypatch):
        monkeypatch.setattr(desktop, "_TIMEOUT_SECONDS", 0.2)
        session.dunst.send_signal(signal.SIGSTOP)
        with pytest.raises(LullError, match="does not answer"):
            await channel.show(popup())

    async def test_the_channel_returns_with_a_new_bus(self, session, channel):
        session.stop(session.bus)
        await soon(lambda: not channel.works)
        with pytest.raises(LullError, match="no notification service"):
            await channel.show(popup())
        session.start_bus()
        session.start_dunst()
        await soon(lambda: channel.works)


@needs_bus
async def test_the_examination_names_what_is_missing(session):
    assert "DBUS_SESSION_BUS_ADDRESS" in (await examine())[0]
    session.start_bus()
    assert "dunst" in (await examine())[0]


@pytest.mark.parametrize("url", [None, "file:///etc/passwd", "javascript:alert(1)", "--help", "https://a\nb"])
def test_open_follows_only_web_addresses_and_otherwise_leads_to_the_cockpit(url):
    assert presses_for(popup(item("a", url=url)))["open"].value == ""


def test_a_bundle_offers_choices_only_where_it_holds_one_question():
    def answers(*items):
        return [(p.label, p.message_ids, p.value) for p in presses_for(popup(*items)).values() if p.kind == "answer"]

    question = item("q", sender="agent", choices=["Yes\nplease"])
    assert answers(item("a"), question) == [("agent: Yes please", ("q",), "Yes\nplease")]
    assert answers(item("a", choices=["No"]), question) == []
