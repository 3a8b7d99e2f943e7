"""Renders a whole page, or one of its panels."""

from inspect import isawaitable
from typing import Any

from markupsafe import Markup

from lull.errors import LullError
from lull.store.messages import Message, find_ticket
from lull.text import sentence
from lull.web.cockpit.catalogue import Catalogue
from lull.web.cockpit.parts import Panel, Visit
from lull.web.cockpit.templating import environment
from lull.web.wording import for_cockpit


class Renderer:
    """For one request. Templates are given values, and never the application."""

    def __init__(self, catalogue: Catalogue, visit: Visit) -> None:
        self._catalogue = catalogue
        self._visit = visit
        hub = visit.lull.hub
        self._shared: dict[str, Any] = {
            "query": visit.query,
            "settings": hub.settings,
            "now": hub.now(),
            "situation": hub.engine.situation,
            "reason_for": visit.lull.inbox.reason,
            "rating_of": visit.lull.timing.rating_of,
            "ticket_of": lambda message: find_ticket(hub.db, message.id),
            "has_terminal": visit.lull.agents.has_terminal,
            "message_controls": self._message_controls,
        }
        self._shared["ui"] = environment().get_template("shared/ui.html").make_module(self._shared)

    async def page(self, name: str, device: str) -> str:
        catalogue = self._catalogue
        page = catalogue.page(name)
        panels = catalogue.panels_in(name)
        return self._fill(
            "shared/shell.html",
            navigation=catalogue.navigation(),
            styles=catalogue.styles,
            scripts=catalogue.scripts,
            presence=self._visit.lull.status.presence(),
            page=page,
            family=catalogue.family(page),
            device=device,
            main=[await self.panel(panel) for panel in panels if not panel.aside],
            aside=[await self.panel(panel) for panel in panels if panel.aside],
            banners=[await self.panel(panel) for panel in catalogue.panels_in("banner")],
            badges={
                panel.place.removeprefix("badge/"): await self.panel(panel)
                for entry in catalogue.navigation()
                for panel in catalogue.panels_in(f"badge/{entry.name}")
            },
            conversation=catalogue.panels_in("conversation"),
        )

    async def panel(self, panel: Panel) -> Markup:
        try:
            values = panel.values(self._visit)
            body = self._fill(panel.template, **(await values if isawaitable(values) else values))
        except LullError as error:
            body = self._shared["ui"].notice(sentence(for_cockpit(error)), "problem")
        return self._fill("shared/panel.html", panel=panel, body=body.strip())

    def _message_controls(self, message: Message) -> Markup:
        panels = self._catalogue.panels_in("message")
        return Markup().join(self._fill(panel.template, message=message) for panel in panels)

    def _fill(self, template: str, /, **values: Any) -> Markup:
        return Markup(environment().get_template(template).render({**self._shared, **values}))
