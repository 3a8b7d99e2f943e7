import pytest

from lull import limits
from lull.core.events import Observed
from lull.errors import TooLarge
from lull.features.desktop.privacy import Privacy, is_private
from lull.settings.desktop import PrivacySettings

DEFAULTS = PrivacySettings()


class FilteredDevice:
    def __init__(self, **settings):
        self.privacy, self.settings = Privacy(), PrivacySettings(**settings)

    def sees(self, text=None, paused=False, **report):
        kept = self.privacy.filter(self.settings, Observed(**report), text, paused=paused)
        return kept.app, kept.title, self.privacy.screen_text(kept.device)


@pytest.mark.parametrize(
    ("app", "title"),
    [
        ("1Password.exe", "Bank"),
        ("1Password 7", "Bank"),
        ("com.agilebits.onepassword7", "Bank"),
        ("org.keepassxc.KeePassXC", "Bank"),
        ("KeePass2", "Bank"),
        (" bitwarden ", "Bank"),
        ("com.apple.keychainaccess", "Bank"),
        ("com.apple.Passwords", "Bank"),
        ("Pinentry-gtk-2", "Unlock"),
        ("firefox", "Vaults | Bitwarden Web vault"),
        ("firefox", "Clinic — Mozilla Firefox Private\xa0Browsing"),
        ("firefox", "Klinik – Mozilla Firefox (Privater Modus)"),
        ("firefox", "Clinique — Navigation privée de Mozilla Firefox"),
        ("firefox", "Clínica — Navegación privada de Mozilla Firefox"),
        ("firefox", "Klinikk — Mozilla Firefox Privat nettlesing"),
        ("firefox-esr", "Klinikka — Yksityinen selaus"),
        ("firefox.exe", "Κλινική — Ιδιωτική περιήγηση Mozilla Firefox"),
        ("Navigator", "Klinyk — Mozilla Firefox-priveenavigaasje"),
        ("org.mozilla.firefox", "Klinika — Mozilla Firefox PRIVÁT BÖNGÉSZÉS"),
        ("firefox", "Phòng khám — Mozilla Firefox duye\u0323\u0302t web riêng tư"),
        ("firefox", "คลินิก — การเรียกดูแบบส่วนตัวใน Mozilla Firefox"),
        ("librewolf", "Clinic — LibreWolf التصفح الخاص"),
        ("Google-chrome", "Clinic - Google Chrome (Incognito)"),
        ("msedge.exe", "Clinic - [InPrivate] - Microsoft\u200b Edge"),
        ("Brave-browser", "Clinic - Brave (Private)"),
        ("Tor Browser", "Clinic"),
        ("Clinic - Private Browsing", ""),
        ("firefox", "x" * 5000 + " Private Browsing"),
    ],
)
def test_password_managers_and_private_windows_are_left_out(app, title):
    assert FilteredDevice().sees(app=app, title=title, text="secret") == ("", "", None)
    assert not is_private(PrivacySettings(exclude_password_managers=False, exclude_private_windows=False), app, title)


@pytest.mark.parametrize(
    ("app", "title"),
    [("Code", "incognito.py"), ("kitty", "man keepassxc-cli"), ("firefox", "Private equity"), ("Compass", "")],
)
def test_their_lookalikes_are_not(app, title):
    assert FilteredDevice().sees(app=app, title=title, text="words") == (app, title, "words")


def test_the_users_rules_go_by_whole_app_names_and_by_phrases_in_titles():
    device = FilteredDevice(
        exclude_apps=["signal", "word", ""], exclude_titles=["my*BANK", "[hr]", ""], hide_titles_of="Thunderbird"
    )
    assert device.sees(app="org.signal.Signal", title="Ana") == ("", "", None)
    assert device.sees(app="Wordle", title="three") == ("Wordle", "three", None)
    assert device.sees(app="firefox", title="Log in to My Savings Bank") == ("", "", None)
    assert device.sees(app="Code", title="[HR] pay.csv") == ("", "", None)
    assert device.sees(app="thunderbird", title="Re: offer", text="Dear") == ("thunderbird", "", None)


@pytest.mark.parametrize(
    ("rule", "app"),
    [
        ("Google Chrome", "chrome.exe"),
        ("Google Chrome", "Google-chrome"),
        ("Google Chrome", "com.google.Chrome"),
        ("Slack", "com.tinyspeck.slackmacgap"),
        ("messages", "com.apple.MobileSMS"),
        ("Microsoft Word", "WINWORD.EXE"),
        ("Edge", "msedge.exe"),
    ],
)
def test_a_rule_finds_an_app_under_each_platforms_name(rule, app):
    assert FilteredDevice(exclude_apps=rule).sees(app=app, title="News") == ("", "", None)


def test_a_report_in_parts_is_judged_as_a_whole():
    device = FilteredDevice()
    assert device.sees(app="Code", title="gate.py", text="def") == ("Code", "gate.py", "def")
    assert device.sees(idle_seconds=1) == ("Code", "gate.py", "def")
    assert device.sees(app="KeePassXC") == ("", "", None)
    assert device.sees(title="Bank") == ("", "", None)
    assert device.sees(text="hunter2") == ("", "", None)
    assert device.sees(device="other", app="Slack") == ("Slack", "", None)
    assert device.sees(app="firefox") == ("firefox", "", None)
    assert device.sees(title="Clinic — Private Browsing") == ("", "", None)
    assert device.sees(title="News") == ("firefox", "News", None)


def test_a_pause_keeps_only_idle_time_and_lock():
    report = Observed("local", "Zoom", "Therapy", 3.0, True, in_call=True, presenting=True, do_not_disturb=True)
    assert Privacy().filter(DEFAULTS, report, paused=True) == Observed("local", "", "", 3.0, True, False, False, False)


def test_what_was_seen_in_a_pause_does_not_surface_after_it():
    device = FilteredDevice()
    device.sees(app="Zoom", title="Therapy", text="notes", paused=True)
    assert device.sees(idle_seconds=0) == ("", "", None)
    device.sees(app="KeePassXC", title="Bank", paused=True)
    assert device.sees(title="Mail", text="hunter2") == ("", "", None)


def test_a_title_is_made_safe_to_store():
    _, title, _ = FilteredDevice().sees(app="firefox", title="t\ud835\x1b[2J" + "x" * 9999)
    assert title.startswith("t\ufffd[2J")
    assert len(title) <= limits.TITLE_CHARS


def test_devices_past_the_limit_are_refused():
    device = FilteredDevice()
    for number in range(limits.DEVICES):
        device.sees(device=str(number))
    with pytest.raises(TooLarge, match="devices"):
        device.sees(device="one more")
