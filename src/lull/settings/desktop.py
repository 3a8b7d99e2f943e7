"""Settings for the desktop sensor and what it may see."""

from typing import Annotated, Literal

from pydantic import Field

from lull.settings.fields import Advanced, Interval, Names, Section


class DesktopSettings(Section):
    platform: Literal["auto", "x11", "wlroots", "gnome", "kde"] = "auto"
    """Which kind of Linux desktop this is, should Lull guess wrong."""
    interval: Advanced[Annotated[Interval, Field(ge=0.1)]] = 5.0
    """How often to look at what the desktop does not announce by itself."""
    heartbeat: Advanced[Annotated[Interval, Field(ge=0.1, le=30)]] = 25.0
    """How often the desktop reports while nothing changes."""
    idle_timeout: Advanced[Interval] = 300.0
    """After this long without input, the screen is not read and a change of window waits for the next report."""
    popups: bool = True
    """Show messages as pop-ups on this desktop."""
    tray: bool = True
    """Show an icon with the state, the unread count and a menu in this desktop's tray or menu bar."""
    not_calls: Names = ()
    """Apps whose open microphone is no call, besides the dictation tools and mixers that Lull knows."""
    presentation_apps: Names = ()
    """Apps in which full screen means presenting, besides those that Lull knows."""


class PrivacySettings(Section):
    store_titles: bool = False
    """Keep window titles in the timeline. Otherwise only app names are stored."""
    exclude_password_managers: bool = True
    """Leave out the windows of password managers."""
    exclude_private_windows: bool = True
    """Leave out browsers' private windows."""
    exclude_apps: Names = ()
    """Leave out every window of these apps."""
    exclude_titles: Names = ()
    """Leave out windows whose title holds one of these phrases, in any case; `*` stands for anything."""
    hide_titles_of: Names = ()
    """Apps whose name Lull may see, but not their titles or text."""
