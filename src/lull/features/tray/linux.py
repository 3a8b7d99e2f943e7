"""The icon on Linux: a StatusNotifierItem, which the panel reads over D-Bus and draws itself."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated, Any

from dbus_fast import PropertyAccess
from dbus_fast.annotations import DBusBool, DBusInt32, DBusObjectPath, DBusSignature, DBusStr
from dbus_fast.service import ServiceInterface, dbus_method, dbus_property, dbus_signal

from lull.errors import LullError
from lull.features.tray.dbusmenu import MENU_PATH, ExportedMenu
from lull.features.tray.icon import draw
from lull.features.tray.tray import NoPanel, Tray
from lull.features.tray.view import OPEN_COCKPIT, UNREACHABLE, TrayView
from lull.system.dbus import Bus, BusRefused, BusService, connect

WATCHER = BusService("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher")
ITEM_PATH = "/StatusNotifierItem"
SIZES = (16, 22, 32, 48)

_NO_PANEL = "No panel with a tray is running. The icon appears when one starts; GNOME needs the AppIndicator extension"
_READ = PropertyAccess.READ


async def show_icon(tray: Tray) -> None:
    """Register with each panel that starts, until the bus goes away. The icon leaves when the connection closes."""
    async with _session_bus() as bus:
        await bus.follow(WATCHER.name)
        item = _ExportedItem(tray)
        bus.connection.export(ITEM_PATH, item)
        bus.connection.export(MENU_PATH, item.menu)
        while True:
            if await _has_panel(bus):
                await _serve_panel(bus, tray, item)
            else:
                tray.report(NoPanel(_NO_PANEL))
                await bus.wait(None)


async def examine() -> None:
    async with _session_bus() as bus:
        if not await _has_panel(bus):
            raise NoPanel(_NO_PANEL)


@asynccontextmanager
async def _session_bus() -> AsyncIterator[Bus]:
    async with AsyncExitStack() as stack:
        try:
            bus = await stack.enter_async_context(connect())
        except LullError as error:
            raise NoPanel(str(error)) from error
        yield bus


async def _has_panel(bus: Bus) -> bool:
    return WATCHER.name in await bus.running()


async def _serve_panel(bus: Bus, tray: Tray, item: "_ExportedItem") -> None:
    """Returns when the panel stops, or another takes its place."""
    views = tray.views()
    item.show(await anext(views))
    try:
        await bus.call(WATCHER, "RegisterStatusNotifierItem", "s", bus.connection.unique_name)
    except BusRefused as error:
        if await _has_panel(bus):
            raise LullError(f"The panel refused the icon ({error}). Lull will try again") from error
        return
    tray.report(None)

    async def follow() -> None:
        async for view in views:
            item.show(view)

    async with asyncio.TaskGroup() as tasks:
        following = tasks.create_task(follow())
        await bus.wait(None)
        following.cancel()


class _ExportedItem(ServiceInterface):
    """org.kde.StatusNotifierItem. Its status is always Active: a panel may blink one that needs attention."""

    def __init__(self, tray: Tray) -> None:
        super().__init__("org.kde.StatusNotifierItem")
        self.menu = ExportedMenu(tray.choose)
        self._tray = tray
        self._view = UNREACHABLE
        self._pixmaps: list[Any] = []

    def show(self, view: TrayView) -> None:
        before, self._view = self._view, view
        if view.face != before.face:
            self._pixmaps = []
            self.new_icon()
        if view.lines != before.lines:
            self.new_tooltip()
        self.menu.show(view.menu)

    @dbus_property(_READ, "Id")
    def id(self) -> DBusStr:
        return "lull"

    @dbus_property(_READ, "Title")
    def title(self) -> DBusStr:
        return "Lull"

    @dbus_property(_READ, "Category")
    def category(self) -> DBusStr:
        return "Communications"

    @dbus_property(_READ, "Status")
    def status(self) -> DBusStr:
        return "Active"

    @dbus_property(_READ, "IconName")
    def icon_name(self) -> DBusStr:
        return ""

    @dbus_property(_READ, "IconPixmap")
    def pixmaps(self) -> Annotated[list[Any], DBusSignature("a(iiay)")]:
        self._pixmaps = self._pixmaps or [(size, size, draw(self._view.face, size)) for size in SIZES]
        return self._pixmaps

    @dbus_property(_READ, "ToolTip")
    def tooltip(self) -> Annotated[tuple[Any, ...], DBusSignature("(sa(iiay)ss)")]:
        return "", [], "Lull", "\n".join(self._view.lines)

    @dbus_property(_READ, "Menu")
    def menu_path(self) -> DBusObjectPath:
        return MENU_PATH

    @dbus_property(_READ, "ItemIsMenu")
    def is_menu(self) -> DBusBool:
        return True

    @dbus_method("Activate")
    def activate(self, x: DBusInt32, y: DBusInt32) -> None:
        """A left click, on the panels that do not open the menu for one."""
        self._tray.choose(OPEN_COCKPIT)

    @dbus_signal("NewIcon")
    def new_icon(self) -> None: ...

    @dbus_signal("NewToolTip")
    def new_tooltip(self) -> None: ...
