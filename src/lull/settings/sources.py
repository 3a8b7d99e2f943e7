"""Settings for calendars, tasks, git and ActivityWatch."""

from typing import Literal, Self

from pydantic import model_validator

from lull.settings.fields import DAY, Advanced, Interval, Names, Section


class CalendarSettings(Section):
    url: str = ""
    """A path, or an https:// or webcal:// address. `lull calendar add` keeps a feed's with the secrets."""
    name: str = ""
    """What Lull calls it, and under which its secrets are kept."""
    type: Literal["ics", "caldav", "google"] = "ics"
    """How it is read: `ics`, `caldav` or `google`."""
    username: str = ""
    """Your name on a CalDAV server."""

    @model_validator(mode="after")
    def _findable(self) -> Self:
        if not self.url.strip() and (self.type == "caldav" or not self.name):
            raise ValueError("url is missing")
        if self.type != "ics" and not self.name:
            raise ValueError("name is missing: set this calendar up with `lull calendar add`")
        return self


class TaskSettings(Section):
    files: Names = ()
    """Markdown checklists, each a file or a folder of notes, and todo.txt files."""
    taskwarrior: bool = False
    """Read Taskwarrior's tasks, through its `task` command."""


class AppsSettings(Section):
    enabled: bool = False
    """Hold other apps' notifications for a break. `lull apps on` sets this, and prepares the desktop."""
    let_through: Names = ()
    """Apps and sites whose notifications show untouched, such as `"signal"` or `"pager.example.com"`."""
    keep: Interval = 7 * DAY
    """How long other apps' notifications are kept."""
    to_phone: bool = False
    """Let those that your rules make urgent go to your phone."""


class GitSettings(Section):
    repos: Names = ()
    """Repositories whose commits are breaks. Their worktrees count too."""
    every: Advanced[Interval] = 2.0
    """How often to look for a new commit."""


class GitHubSettings(Section):
    enabled: bool = False
    """Ask GitHub, through your own `gh`, for reviews, pull requests and issues that wait for you."""


class ActivityWatchSettings(Section):
    enabled: bool = False
    """Take the window in front and idle time from a running ActivityWatch."""
    url: str = "http://127.0.0.1:5600"
    """Where ActivityWatch's server listens."""
    hostname: str = ""
    """Whose buckets to read, where the server holds several machines'. Empty takes the server's own."""
    every: Advanced[Interval] = 5.0
    """How often to ask it."""
