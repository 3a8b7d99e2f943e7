"""The twenty settings that people change. The cockpit's Settings and docs/settings.md both lead with them."""

from typing import NamedTuple


class Everyday(NamedTuple):
    key: str
    label: str
    hint: str = ""
    example: str = ""


class Group(NamedTuple):
    anchor: str
    """Its panel's name, which links use."""
    heading: str
    settings: tuple[Everyday, ...]


GROUPS = (
    Group(
        "your-day",
        "Your day",
        (
            Everyday("quiet_hours", "Quiet hours", "Ordinary messages wait. Leave it empty for none.", "21:00-07:00"),
            Everyday("working_hours", "Working hours", example="09:00-17:00"),
            Everyday("working_days", "Working days"),
            Everyday("jobs.daily_briefing.at", "Morning briefing at", "A summary of the day ahead."),
            Everyday("jobs.evening_review.at", "Evening review at", "What you did, and what was held back."),
            Everyday("timezone", "Time zone", "Leave it empty to follow this computer's."),
        ),
    ),
    Group(
        "dial",
        "Waiting for a break",
        (
            Everyday("timing.dial", "From sooner to quieter"),
            Everyday("gate.normal_wait", "Longest wait", "In Balanced mode. After it, a message interrupts you."),
            Everyday("gate.snooze", "Snooze for"),
        ),
    ),
    Group(
        "budget",
        "Interruptions",
        (
            Everyday(
                "budget.balanced",
                "Interruptions a day",
                "How often Lull may cut in or offer advice, in Balanced mode. Urgent messages do not count.",
            ),
            Everyday(
                "break_through",
                "Always let through",
                "Senders that nothing holds, not even Focus mode or a focus block.",
                "pager",
            ),
            Everyday("apps.let_through", "Apps to leave alone", "Their notifications show as without Lull.", "signal"),
            Everyday("desktop.popups", "Show pop-ups", "Through this desktop's own notifications."),
            Everyday("desktop.tray", "Show the tray icon"),
        ),
    ),
    Group(
        "your-work",
        "Your work",
        (
            Everyday("states.work_apps", "Apps for deep work", "Common editors and terminals count already.", "Figma"),
            Everyday("git.repos", "Git repositories", "A commit in one is a break.", "~/code/app"),
            Everyday("tasks.files", "Task files", "A Markdown note, a directory of notes or a todo.txt.", "~/notes"),
            Everyday("me", "Your email addresses", "So that a meeting you declined leaves you free.", "me@example.com"),
        ),
    ),
    Group(
        "your-privacy",
        "Privacy",
        (
            Everyday("privacy.store_titles", "Store window titles", "Otherwise only the names of apps are kept."),
            Everyday("privacy.exclude_apps", "Leave out these apps", "Lull ignores their windows.", "Signal"),
        ),
    ),
)
EVERYDAY = {setting.key: setting for group in GROUPS for setting in group.settings}
