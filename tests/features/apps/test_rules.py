import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.features.apps.rules import FrontWindow, Passes, why_it_passes
from lull.settings.schema import Settings
from tests.support.apps import from_page, notification

CHROMIUM = {"actions": ["default", "Activate", "settings", "Settings"], "desktop_entry": "chromium"}
MUST_NOT_WAIT = [
    (Passes.CALL, {"category": "call.incoming"}),
    (Passes.CALL, {"sound_name": "phone-incoming-call"}),
    (Passes.CALL, {"body": "Incoming video call…"}),
    (Passes.CALL, {"title": "Kim is calling you"}),
    (Passes.CALL, {"actions": ["a", "Answer", "d", "Decline"]}),
    (Passes.ALARM, {"app": "Clocks", "desktop_entry": "org.gnome.clocks"}),
    (Passes.ALARM, {"app": "notify-send", "title": "Time's up!"}),
    (Passes.ALARM, {"app": "tea", "sound_name": "alarm-clock-elapsed"}),
    (Passes.DISPLAY, {"app": "copy", "value": 0}),
    (Passes.DISPLAY, {"app": "x", "x_canonical_private_synchronous": "volume"}),
    (Passes.DISPLAY, {"app": "x", "icon": "display-brightness-symbolic"}),
    (Passes.DISPLAY, {"app": "notify-send", "title": "Volume: 40%"}),
    (Passes.PROMPT, {"app": "yubikey-touch-detector"}),
    (Passes.PROMPT, {"app": "blueman", "actions": ["confirm", "Confirm", "deny", "Deny"]}),
    (Passes.CRITICAL, {"app": "Power", "title": "Battery low", "urgency": 2}),
    (Passes.CRITICAL, {"app": "Disks", "title": "A disk is failing", "urgency": 2}),
    (Passes.CRITICAL, {"app": "Power", "title": "Your battery is low"}),
    (Passes.CRITICAL, {"app": "Power", "title": "Akku fast leer", "icon": "battery-caution-symbolic"}),
]


@pytest.mark.parametrize(("why", "fields"), MUST_NOT_WAIT)
def test_what_must_not_wait_passes_but_a_page_cannot_claim_it(why, fields):
    assert why_it_passes(notification(**fields), Settings()) is why
    claims = {name: value for name, value in fields.items() if name not in ("app", "desktop_entry")}
    assert why_it_passes(from_page(**claims), Settings()) is None
    assert why_it_passes(notification("Firefox", **claims), Settings()) is None


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"urgency": 2},
        {"app": "Relay", "category": "im.received", "urgency": 2},
        {"body": "Time is up"},
        {"body": "Can you take the incoming call rota next week?"},
        {"category": "call.unanswered", "body": "Missed call"},
        {"app": "Clockify"},
        {"app": "Thunderbird", "title": "Summer is calling!"},
        {"app": "Post", "category": "email.arrived", "body": "Incoming call from our sales team"},
        {"title": "incognito 1Password"},
    ],
)
def test_ordinary_ones_go_through_the_gate(fields):
    assert why_it_passes(notification(**fields), Settings()) is None


@pytest.mark.parametrize(
    ("site", "body", "passes"),
    [
        ("teams.microsoft.com", "Kim is calling you", True),
        ("app.slack.com", "Kim invited you to a huddle", True),
        ("meet.google.com", "Incoming video call", True),
        ("app.slack.com", "Battery low", False),
        ("app.slack.com.example.com", "Incoming call", False),
        ("mail.google.com", "Summer is calling!", False),
        ("example.com", "meet.google.com\n\nIncoming call", False),
    ],
)
def test_a_call_in_the_browser_passes_only_from_a_site_that_takes_calls(site, body, passes):
    assert why_it_passes(from_page(body, site, urgency=2), Settings()) is (Passes.CALL if passes else None)


def test_the_users_lists_let_apps_and_sites_through():
    privacy = {"exclude_apps": ["Signal", "bank.example"], "exclude_titles": ["salary"], "hide_titles_of": ["Geary"]}
    settings = Settings(privacy=privacy, apps={"let_through": ["Slack", "app:pager.example.com"]})
    private = [notification(app) for app in ("Signal", "KeePassXC", "Geary")]
    for each in [*private, from_page(site="bank.example"), notification("Mail", body="Your Salary")]:
        assert why_it_passes(each, settings) is Passes.PRIVATE
    for each in (notification(), from_page(site="pager.example.com")):
        assert why_it_passes(each, settings) is Passes.LET_THROUGH
    assert why_it_passes(from_page(site="incognito.example.com"), settings) is None


@pytest.mark.parametrize(
    ("sent", "front", "passes"),
    [
        (notification(), ("com.slack.Slack", ""), True),
        (notification("Telegram Desktop"), ("org.telegram.desktop", ""), True),
        (notification("Mail", desktop_entry="org.gnome.Geary"), ("geary", ""), True),
        (notification(), ("code", "slack.py"), False),
        (notification("Signal Desktop"), ("org.telegram.desktop", ""), False),
        (from_page(), ("Chromium", "Design notes"), False),
        (notification("Firefox"), ("firefox", "Design notes"), False),
        (from_page(), ("foot", "chat.example.com"), False),
        (from_page(), ("Chromium", "chat.example.com/general"), True),
        (from_page(), ("chrome-chat.example.com__-Default", "General"), True),
    ],
)
def test_the_app_in_front_passes_and_a_browser_is_not_every_site(sent, front, passes):
    assert (why_it_passes(sent, Settings(), FrontWindow(*front)) is Passes.IN_FRONT) == passes


@pytest.mark.parametrize(
    ("sent", "sender", "content"),
    [
        (notification("  Google\nChat ", body="<b>a</b> &lt; b<br>c < d"), "app:google chat", "a < b\nc < d"),
        (notification("", desktop_entry="org.gnome.Geary", body=""), "app:geary", "Kim"),
        (notification("Lull"), "app:lull", "anyone for lunch?"),
        (from_page("bank.example\n\nhi"), "app:chat.example.com", "bank.example\n\nhi"),
        (from_page("hi", site="slack"), "app:chromium", "slack\n\nhi"),
        (notification("Chromium", body="127.0.0.1:8000\n\nhi", **CHROMIUM), "app:127.0.0.1", "hi"),
        (notification("Chromium", body="a.example", **CHROMIUM), "app:a.example", "Kim"),
        (
            notification("Chromium", body="bank.example\n\nhi", x_kde_origin_name="a.example", **CHROMIUM),
            "app:a.example",
            "bank.example\n\nhi",
        ),
        (notification("Firefox", body="bank.example\n\nhi"), "app:firefox", "bank.example\n\nhi"),
    ],
)
def test_the_sender_is_the_app_or_the_site_and_the_text_is_plain(sent, sender, content):
    draft = sent.to_draft()
    assert (draft.sender, draft.content) == (sender, content)


@given(st.text(), st.text(), st.text(), st.text(), st.sampled_from([1, 3000]), st.booleans())
def test_any_notification_makes_an_ordinary_draft(app, title, body, hint, times, is_page):
    fields = CHROMIUM if is_page else {"desktop_entry": hint * times}
    sent = notification(app * times, title * times, body * times, x_kde_origin_name=hint, urgency=2, **fields)
    why_it_passes(sent, Settings(), FrontWindow(hint, title))
    draft = sent.to_draft()
    assert (draft.sender[:4], draft.urgency, draft.url, draft.choices) == ("app:", 3, None, [])
