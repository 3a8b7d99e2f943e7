"""Network and battery on Linux, from the kernel's own files."""

from pathlib import Path

from lull.features.desktop.probes.reading import ProbeReading, name_network


def read_machine(root: Path = Path("/")) -> ProbeReading:
    level, charging = _battery(root / "sys/class/power_supply")
    return ProbeReading(network=_network(root), battery_level=level, charging=charging)


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:  # Drivers leave out what they do not know, and devices get unplugged.
        return ""


def _table(path: Path) -> list[list[str]]:
    return [line.split() for line in _read(path).splitlines()]


def _battery(supplies: Path) -> tuple[float | None, bool | None]:
    batteries = [
        supply
        for supply in supplies.glob("*")
        if _read(supply / "type") == "Battery" and _read(supply / "scope") != "Device"  # Not a mouse's.
    ]
    levels = [int(level) for battery in batteries if (level := _read(battery / "capacity")).isdigit()]
    if not levels:
        return None, None
    # As in a browser, a full battery on the mains counts as charging.
    charging = all(_read(battery / "status") != "Discharging" for battery in batteries)
    return min(1.0, sum(levels) / len(levels) / 100), charging


def _network(root: Path) -> str:
    devices = root / "sys/class/net"
    routes = [
        # A real card goes before a VPN, which is the same in every place.
        (not (devices / row[0] / "device").exists(), int(row[6]), row[0], row[2])
        for row in _table(root / "proc/net/route")[1:]
        if row[1] == row[7] == "00000000"
    ]
    routes += [
        (True, int(row[5], 16), row[9], "")
        for row in _table(root / "proc/net/ipv6_route")
        if row[1] == "00" and row[9] != "lo"
    ]
    if not routes:
        return "none"
    *_, device, gateway = min(routes)
    address = ".".join(map(str, reversed(bytes.fromhex(gateway))))
    router = next((row[3] for row in _table(root / "proc/net/arp") if row[0] == address), "")
    kinds = {"DEVTYPE=wlan": "wifi", "DEVTYPE=wwan": "cellular"}
    kind = next((kinds[line] for line in _read(devices / device / "uevent").split() if line in kinds), None)
    return name_network(kind or "ethernet", router)
