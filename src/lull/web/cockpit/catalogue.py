"""Lists every feature's pages and panels."""

from lull.errors import NotFound
from lull.web.cockpit.activitywatch import panels as activitywatch
from lull.web.cockpit.agents import panels as agents
from lull.web.cockpit.ambient import panels as ambient
from lull.web.cockpit.apps import panels as apps
from lull.web.cockpit.assets import SCRIPTS, STYLES
from lull.web.cockpit.assistant import panels as assistant
from lull.web.cockpit.calendars import panels as calendars
from lull.web.cockpit.demo import panels as demo
from lull.web.cockpit.desktop import panels as desktop
from lull.web.cockpit.forget import panels as forget
from lull.web.cockpit.git import panels as git
from lull.web.cockpit.goals import panels as goals
from lull.web.cockpit.inbox import panels as inbox
from lull.web.cockpit.now import panels as now
from lull.web.cockpit.on_state import panels as on_state
from lull.web.cockpit.parts import Page, Panel
from lull.web.cockpit.phone import panels as phone
from lull.web.cockpit.plan import panels as plan
from lull.web.cockpit.planner import panels as planner
from lull.web.cockpit.rules import panels as rules
from lull.web.cockpit.senders import panels as senders
from lull.web.cockpit.settings import panels as settings
from lull.web.cockpit.setup import panels as setup
from lull.web.cockpit.tasks import panels as tasks
from lull.web.cockpit.timing import panels as timing
from lull.web.cockpit.today import panels as today

PARTS: list[Page | Panel] = [
    *activitywatch.PARTS,
    *agents.PARTS,
    *ambient.PARTS,
    *apps.PARTS,
    *assistant.PARTS,
    *calendars.PARTS,
    *demo.PARTS,
    *desktop.PARTS,
    *forget.PARTS,
    *git.PARTS,
    *goals.PARTS,
    *inbox.PARTS,
    *now.PARTS,
    *on_state.PARTS,
    *phone.PARTS,
    *plan.PARTS,
    *planner.PARTS,
    *rules.PARTS,
    *senders.PARTS,
    *settings.PARTS,
    *setup.PARTS,
    *tasks.PARTS,
    *timing.PARTS,
    *today.PARTS,
]


class Catalogue:
    def __init__(self) -> None:
        parts = sorted(PARTS, key=lambda part: part.order)
        self._pages = {part.name: part for part in parts if isinstance(part, Page)}
        self._panels = {part.name: part for part in parts if isinstance(part, Panel)}
        self.styles = [f"/static/css/{name}.css" for name in STYLES]
        self.scripts = [f"/static/js/{name}.js" for name in SCRIPTS]

    def page(self, name: str) -> Page:
        if name not in self._pages:
            raise NotFound("The cockpit has no such page")
        return self._pages[name]

    def panel(self, name: str) -> Panel:
        if name not in self._panels:
            raise NotFound("The cockpit has no such panel")
        return self._panels[name]

    def panels_in(self, place: str) -> list[Panel]:
        return [panel for panel in self._panels.values() if panel.place == place]

    def navigation(self) -> list[Page]:
        return [page for page in self._pages.values() if "/" not in page.name]

    def family(self, page: Page) -> list[Page]:
        """The page in the navigation that this one belongs to, and then its tabs."""
        parent = page.name.partition("/")[0]
        tabs = [tab for tab in self._pages.values() if tab.name.startswith(f"{parent}/") and self.panels_in(tab.name)]
        return [self._pages[parent], *tabs]
