import re

import pytest

from lull.features.desktop.probes.machine import read_machine

ROUTES = """Iface Destination Gateway Flags RefCnt Use Metric Mask MTU Window IRTT
tun0 00000000 0100080A 0003 0 0 50 00000000 0 0 0
wlan0 00000000 0101A8C0 0003 0 0 600 00000000 0 0 0
wlan0 0001A8C0 00000000 0001 0 0 600 00FFFFFF 0 0 0"""


@pytest.fixture
def machine(tmp_path):
    def read(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return read_machine(tmp_path)

    return read


def supply(name, **values):
    return {f"sys/class/power_supply/{name}/{key}": value for key, value in values.items()}


def test_a_machine_that_tells_nothing_has_no_network_and_no_battery(machine):
    reading = machine({})
    assert (reading.network, reading.battery_level, reading.charging) == ("none", None, None)


def test_a_network_is_known_by_its_router_and_not_by_the_vpn_over_it(machine):
    def behind(router):
        card = {"sys/class/net/wlan0/uevent": "DEVTYPE=wlan\nINTERFACE=wlan0", "sys/class/net/wlan0/device": ""}
        arp = f"IP address HW type Flags HW address Mask Device\n192.168.1.1 0x1 0x2 {router} * wlan0"
        return machine(card | {"proc/net/route": ROUTES, "proc/net/arp": arp}).network

    assert re.fullmatch("wifi:[0-9a-f]{4}", home := behind("02:00:00:00:00:01"))
    assert behind("02:00:00:00:00:02") != home == behind("02:00:00:00:00:01")
    assert behind("00:00:00:00:00:00") == "wifi"


def test_a_network_without_ipv4_is_still_a_network(machine):
    route = f"{'0' * 32} 00 {'0' * 32} 00 fe80{'0' * 27}1 00000400 00000001 00000000 00000003 wwan0"
    assert machine({"proc/net/ipv6_route": route, "sys/class/net/wwan0/uevent": "DEVTYPE=wwan"}).network == "cellular"


def test_the_laptops_batteries_count_and_the_mouses_does_not(machine):
    reading = machine(
        supply("AC", type="Mains")
        | supply("BAT0", type="Battery", capacity=40, status="Discharging")
        | supply("BAT1", type="Battery", capacity=80, status="Not charging")
        | supply("mouse", type="Battery", capacity=5, scope="Device")
    )
    assert (reading.battery_level, reading.charging) == (0.6, False)
    assert machine(supply("BAT0", status="Full")).charging
