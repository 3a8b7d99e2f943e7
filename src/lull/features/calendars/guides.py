"""Where each calendar service keeps what Lull needs. The command line and the cockpit both show these."""

from typing import NamedTuple


class Guide(NamedTuple):
    title: str
    type: str
    steps: str
    address: str = ""
    """Filled in for services where it is the same for everyone."""


GUIDES = (
    Guide(
        "Google Calendar",
        "ics",
        'In Google Calendar on the web, open Settings, pick your calendar, and under "Integrate calendar" copy '
        '"Secret address in iCal format". If your organisation hides it, choose Google by OAuth instead.',
    ),
    Guide(
        "Outlook",
        "ics",
        'In Outlook on the web, open Settings > Calendar > Shared calendars. Under "Publish a calendar", '
        "publish yours and copy the ICS link.",
    ),
    Guide(
        "iCloud",
        "caldav",
        "At account.apple.com, make an app-specific password under Sign-In and Security. "
        "The user name is your Apple Account's address.",
        "https://caldav.icloud.com/",
    ),
    Guide(
        "Fastmail",
        "caldav",
        "Under Settings > Privacy & Security, make an app password for calendars (CalDAV). "
        "The user name is your Fastmail address.",
        "https://caldav.fastmail.com/",
    ),
    Guide(
        "Nextcloud, or another CalDAV server",
        "caldav",
        "Give the server's address for all your calendars, or one calendar's address for only that one. "
        "In Nextcloud, make an app password under Personal settings > Security.",
    ),
    Guide("An .ics file or feed", "ics", "Give the file's path, or an address that starts with https:// or webcal://."),
    Guide(
        "Google by OAuth",
        "google",
        "This recognises focus time and out-of-office events, but needs your own OAuth client. "
        'At console.cloud.google.com, enable the Google Calendar API, make an OAuth client of the type "Desktop app", '
        "and download its JSON file.",
        "primary",
    ),
)
