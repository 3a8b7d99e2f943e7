"""How a back end and Lull talk on the session bus. The GNOME extension's gate.js speaks the same.

A back end keeps each banner from showing while it asks Lull, and shows it after all on any answer but a prompt yes.
A `ref` is the back end's name for one notification, which stays the same through its updates.

Calls to `GATE`, which Lull owns while the feature is on:

    Offer(s json) -> b    A new or updated `Notification`. True once it is on disk as a message.
    Closed(s ref)         Its app closed it, or the desktop showed it after all.
    Ping() -> b           Whether Lull can still deliver what it took.
    LastTest() -> s       The text of the latest test notification that it took.

Calls to `BACKEND`:

    Click(s ref) -> b     Do what a click on the banner would. False if the app no longer listens.
    Settle(s ref)         Lull has delivered it, so it need not show if Lull fails. Its click stays alive.
    Close(s ref)          Tell its app that it was dismissed.
    Leave()               The wrapper only: give the daemon its place back.
"""

from lull.system.dbus import DAEMON, Bus, BusService

GATE = BusService.named("org.lull_guardian.Gate")
BACKEND = BusService.named("org.lull_guardian.Backend")
NOTIFY_SIGNATURE = "susssasa{sv}i"

_DO_NOT_QUEUE, _PRIMARY_OWNER = 4, 1


async def own_name(bus: Bus, name: str, *, queue: bool = False) -> bool:
    """Whether the name is ours now. With `queue`, it becomes ours when its owner ends."""
    return bool(await bus.call(DAEMON, "RequestName", "su", name, 0 if queue else _DO_NOT_QUEUE) == _PRIMARY_OWNER)
