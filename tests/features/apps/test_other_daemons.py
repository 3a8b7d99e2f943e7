import shutil

import pytest

from tests.support.apps import ENABLED, await_gate, send_and_listen, start_block, stored, wrap
from tests.support.servers import eventually

pytestmark = [pytest.mark.heavy, pytest.mark.needs("swaync", "xfconf-query", "sway", "Xvfb", "notify-send")]

XFCE = "/usr/lib/x86_64-linux-gnu/xfce4/notifyd/xfce4-notifyd"


def start_swaync(session):
    session.start_sway()
    wrap(session, ["env", "GDK_BACKEND=wayland", "swaync"])
    return lambda: int(session.run("swaync-client", "--count")), ("swaync-client", "--dnd-on")


def start_xfce(session):
    wrap(session, [XFCE])
    search = ("xdotool", "search", "--onlyvisible", "--class", "xfce4-notifyd")
    quiet = ("xfconf-query", "-c", "xfce4-notifyd", "-p", "/do-not-disturb", "-n", "-t", "bool", "-s", "true")
    return lambda: len(session.run(*search, check=False).split()), quiet


@pytest.mark.parametrize("start", [start_swaync, start_xfce])
def test_it_holds_and_passes_and_the_daemons_own_switch_still_works(session, home, server, start):
    (services := session.folder / "services").mkdir()
    for name in ("org.xfce.Xfconf", "ca.desrt.dconf"):
        shutil.copy(f"/usr/share/dbus-1/services/{name}.service", services)
    session.start_x11()
    session.start_bus(f"<servicedir>{services}</servicedir>")
    banners, switch_to_quiet = start(session)
    home.config.write_text(f"{ENABLED}[desktop]\ninterval = 0.2\n")
    await_gate(server.start(desktop=True))
    start_block(server)
    mail = send_and_listen(session, "-a", "Mail", "Sam")
    (message,) = eventually(lambda: stored(server, "held"))
    session.run("notify-send", "-u", "critical", "Battery low")
    assert eventually(banners) == 1
    server.api.post(f"/api/messages/{message['id']}/open")
    assert mail.communicate(timeout=60)[0] == "default\n"

    server.api.delete("/api/focus")
    eventually(lambda: not server.api.get("/api/availability").json()["busy"])
    session.run(*switch_to_quiet)
    eventually(lambda: server.api.get("/api/availability").json()["busy"])
