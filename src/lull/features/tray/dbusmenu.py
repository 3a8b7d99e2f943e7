"""The tray's menu as com.canonical.dbusmenu, from which a Linux panel builds a menu of its own."""

from collections.abc import Callable, Hashable
from typing import Annotated, Any

from dbus_fast import DBusError, ErrorType, PropertyAccess, Variant
from dbus_fast.annotations import DBusBool, DBusInt32, DBusSignature, DBusStr, DBusUInt32, DBusVariant
from dbus_fast.service import ServiceInterface, dbus_method, dbus_property, dbus_signal

from lull.features.tray.view import MenuAction, MenuEntry

MENU_PATH = "/MenuBar"

_ROOT = 0
_NODE = "(ia{sv}av)"
_Ids = Annotated[list[int], DBusSignature("ai")]
_Names = Annotated[list[str], DBusSignature("as")]


class ExportedMenu(ServiceInterface):
    """An id stands for one action for good, so a click on a menu that has just changed never does something else."""

    def __init__(self, choose: Callable[[MenuAction], object]) -> None:
        super().__init__("com.canonical.dbusmenu")
        self._choose = choose
        self._ids: dict[Hashable, int] = {}
        self._entries = {_ROOT: MenuEntry("Lull")}
        self._children: dict[int, list[int]] = {_ROOT: []}
        self._revision = 0

    def show(self, menu: tuple[MenuEntry, ...]) -> None:
        entries, children = self._entries, self._children
        self._entries, self._children = {}, {}
        self._add(_ROOT, MenuEntry("Lull", children=menu))
        # GNOME does not read the properties of an entry again when the layout changes.
        if changed := [id for id, entry in self._entries.items() if id != _ROOT and entries.get(id, entry) != entry]:
            self.properties_updated(changed)
        if self._children != children:
            self._revision += 1
            self.layout_updated()

    def _add(self, id: int, entry: MenuEntry) -> None:
        self._entries[id], self._children[id] = entry, []
        for position, child in enumerate(entry.children):
            key = child.action or (child.label if child.children else (id, position, bool(child.label)))
            self._children[id].append(child_id := self._ids.setdefault(key, len(self._ids) + 1))
            self._add(child_id, child)

    def _properties(self, id: int) -> dict[str, Variant]:
        if (entry := self._entries.get(id)) is None:
            raise DBusError(ErrorType.INVALID_ARGS, f"The menu has no entry {id}")
        if not entry.label:
            return {"type": Variant("s", "separator")}
        properties = {"label": Variant("s", entry.label), "enabled": Variant("b", entry.enabled)}
        if entry.children:
            properties["children-display"] = Variant("s", "submenu")
        if entry.checked is not None:
            properties |= {"toggle-type": Variant("s", "radio"), "toggle-state": Variant("i", int(entry.checked))}
        return properties

    def _node(self, id: int, depth: int) -> tuple[int, dict[str, Variant], list[Variant]]:
        """A negative depth is no limit."""
        properties = self._properties(id)
        return id, properties, [Variant(_NODE, self._node(child, depth - 1)) for child in self._children[id] if depth]

    def _hear(self, id: int, event: str) -> None:
        if event == "clicked" and (entry := self._entries.get(id)) and entry.action:
            self._choose(entry.action)

    @dbus_property(PropertyAccess.READ, "Version")
    def version(self) -> DBusUInt32:
        return 3  # From 3 on, panels send EventGroup and AboutToShowGroup.

    @dbus_property(PropertyAccess.READ, "Status")
    def status(self) -> DBusStr:
        return "normal"

    @dbus_method("GetLayout")
    def layout(
        self, parent: DBusInt32, depth: DBusInt32, names: _Names
    ) -> Annotated[list[Any], DBusSignature(f"u{_NODE}")]:
        return [self._revision, self._node(parent, depth)]

    @dbus_method("GetGroupProperties")
    def group_properties(self, ids: _Ids, names: _Names) -> Annotated[list[Any], DBusSignature("a(ia{sv})")]:
        return [(id, self._properties(id)) for id in ids or self._entries if id in self._entries]

    @dbus_method("Event")
    def event(self, id: DBusInt32, event: DBusStr, data: DBusVariant, time: DBusUInt32) -> None:
        self._hear(id, event)

    @dbus_method("EventGroup")
    def events(self, events: Annotated[list[Any], DBusSignature("a(isvu)")]) -> _Ids:
        for id, event, _, _ in events:
            self._hear(id, event)
        return [id for id, *_ in events if id not in self._entries]

    @dbus_method("AboutToShow")
    def needs_update(self, id: DBusInt32) -> DBusBool:
        return False

    @dbus_method("AboutToShowGroup")
    def need_updates(self, ids: _Ids) -> Annotated[list[Any], DBusSignature("aiai")]:
        return [[], []]

    @dbus_signal("LayoutUpdated")
    def layout_updated(self) -> Annotated[list[Any], DBusSignature("ui")]:
        return [self._revision, _ROOT]

    @dbus_signal("ItemsPropertiesUpdated")
    def properties_updated(self, ids: list[int]) -> Annotated[list[Any], DBusSignature("a(ia{sv})a(ias)")]:
        return [[(id, self._properties(id)) for id in ids], []]
