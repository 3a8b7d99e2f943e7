"""What a feature adds to the cockpit, and what it is given to draw with."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import QueryParams

from lull.app import Lull
from lull.runtime.topics import Topic

ALWAYS_FOLLOWED = (Topic.SETTINGS, Topic.STATE, Topic.PRESENTING, Topic.MINUTE)
"""Every template is given the settings, the situation and the time, so no panel has to remember to follow them."""


@dataclass(frozen=True)
class Visit:
    """One request for a page or a panel."""

    lull: Lull
    query: QueryParams
    """The page's query string, which a panel is also given whenever it is fetched again."""
    is_local: bool = True
    """Whether the browser is on Lull's own machine."""


Values = Mapping[str, Any]


@dataclass(frozen=True)
class Page:
    """Served at /cockpit/NAME. One named `parent/child` is a tab of its parent."""

    name: str
    title: str
    icon: str = ""
    order: int = 50
    lead: str = ""
    """A line under the title."""
    tab: str = ""
    """Its own name among its tabs, or its short name on a phone."""


@dataclass(frozen=True)
class Panel:
    """A part of a page that is fetched again when one of its `topics` is announced."""

    name: str
    place: str
    """A page's name, `conversation` for the side panel, `banner` for above every page, `badge/PAGE` for beside a
    link in the navigation, `message` for under each message, or `delivered` for a card that a script fetches."""
    template: str
    values: Callable[[Visit], Values | Awaitable[Values]] = lambda _: {}
    topics: tuple[Topic, ...] = ()
    title: str = ""
    lead: str = ""
    order: int = 50
    aside: bool = False
    """In the narrow column."""

    @property
    def followed_topics(self) -> list[Topic]:
        """Empty for a panel that names none, such as an editor, whose text must stay as it was loaded."""
        return sorted({*self.topics, *ALWAYS_FOLLOWED}) if self.topics else []
