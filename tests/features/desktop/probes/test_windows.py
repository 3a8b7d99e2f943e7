"""The probes run in a Windows Python under Wine, and print each reading as a line of JSON."""

import json
import time

import pytest

from lull.features.desktop.probes.machine import read_machine
from tests.support.desktops import needs_x11
from tests.support.servers import eventually

pytestmark = [pytest.mark.heavy, pytest.mark.needs("wine", "wineserver"), needs_x11, pytest.mark.timeout(600)]

WATCH = """
import asyncio, dataclasses, json, sys, time
from lull.features.desktop.probes import windows

async def main(name, every):
    probe = next(probe for probe in windows.probes() if probe.name == name)
    async for reading in probe.watch(float(every)):
        idle = reading.last_input and time.monotonic() - reading.last_input
        print(json.dumps(dataclasses.asdict(reading) | {"idle": idle}), flush=True)

asyncio.run(main(*sys.argv[1:]))
"""
CONSENTS = r"HKCU\Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\microphone"


@pytest.fixture
def watch(session, wine):
    session.start_x11()
    wine.boot()

    def watch(probe, every=0.2):
        python = wine.start("-c", WATCH, probe, every)
        return lambda: json.loads(python.stdout.readline() or pytest.fail(python.stderr.read()))

    return watch


def open_notepad(session):
    (session.folder / "Grüße.txt").touch()
    process = session.start("wine", "notepad", f"Z:{session.folder}/Grüße.txt")
    window = eventually(lambda: session.run("xdotool", "search", "--onlyvisible", "--class", "notepad", check=False))
    session.run("xdotool", "windowactivate", "--sync", window.split()[-1])
    return process


def test_the_window_in_front_and_idle_time_are_seen(session, watch):
    look = watch("Windows")
    open_notepad(session)
    reading = eventually(lambda: (reading := look())["title"].startswith("Grüße.txt") and reading)
    assert reading["app"] == "notepad.exe"
    assert reading["box"][2] > 100
    assert not any(reading[flag] for flag in ("locked", "presenting", "do_not_disturb"))
    eventually(lambda: look()["idle"] > 3)
    session.press_a_key()
    eventually(lambda: look()["idle"] < 1)


def test_a_switch_of_window_does_not_wait_for_the_next_look(session, watch):
    look = watch("Windows", every=3600)
    assert look()["app"] != "notepad.exe"
    open_notepad(session)
    eventually(lambda: look()["app"] == "notepad.exe")


def test_a_microphone_counts_unless_its_mark_is_stale(session, watch):
    def mark(app, start, stop):
        for name, moment in (("LastUsedTimeStart", start), ("LastUsedTimeStop", stop)):
            ticks = moment and round((moment + 11_644_473_600) * 1e7)
            session.run("wine", "reg", "add", rf"{CONSENTS}\{app}", "/v", name, "/t", "REG_QWORD", "/d", ticks, "/f")

    look = watch("microphone")
    assert look()["microphone_users"] == []
    open_notepad(session)
    now = time.time()
    mark(r"NonPackaged\C:#Zoom#Crashed.exe", now, 0)
    mark("Before.LastBoot_8wekyb3d8bbwe", 1, 0)
    mark("HungUp_8wekyb3d8bbwe", now, now + 1)
    mark("MSTeams_8wekyb3d8bbwe", now, 0)
    mark(r"NonPackaged\C:#windows#notepad.exe", now, 0)
    eventually(lambda: look()["microphone_users"] == [["MSTeams"], ["notepad.exe"]])
    mark("MSTeams_8wekyb3d8bbwe", now, now + 1)
    eventually(lambda: look()["microphone_users"] == [["notepad.exe"]])


def test_network_and_battery_agree_with_the_linux_underneath(watch):
    reading, underneath = watch("network and battery")(), read_machine()
    assert (reading["network"] == "none") == (underneath.network == "none")
    assert (reading["battery_level"] is None) == (underneath.battery_level is None)
