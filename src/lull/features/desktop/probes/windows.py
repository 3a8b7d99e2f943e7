"""Windows, through ctypes and the registry alone, so that it can be tested under Wine."""

import ctypes
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from ctypes import byref, c_uint64, c_void_p, wintypes
from dataclasses import replace
from pathlib import PureWindowsPath

from lull.features.desktop.probes.reading import PAUSE, Box, Probe, ProbeReading, name_network
from lull.features.desktop.probes.threads import poll

assert sys.platform == "win32"
import winreg  # noqa: E402

user32, kernel32, shell32, ntdll, iphlpapi = map(ctypes.WinDLL, ("user32", "kernel32", "shell32", "ntdll", "iphlpapi"))
user32.GetForegroundWindow.restype = user32.FindWindowExW.restype = kernel32.OpenProcess.restype = c_void_p
kernel32.GetTickCount64.restype = c_uint64

MICROPHONE_KEY = r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\microphone"
_NOT_PRESENT, _FULL_SCREEN, _EXCLUSIVE_FULL_SCREEN, _PRESENTATION_MODE = 1, 2, 3, 4
_QUERY_LIMITED_INFORMATION = 0x1000
_QUIET_HOURS_PROFILE = 0x0D83063EA3BF1C75
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
_NETWORK_KINDS = {71: "wifi", 243: "cellular", 244: "cellular"}
_ANY_DISTANT_HOST = int.from_bytes(bytes([192, 0, 2, 1]), "little")


def probes() -> list[Probe]:
    screen = poll(read_screen, sooner_if_changed=lambda: (user32.GetForegroundWindow(), _idle_seconds() < PAUSE))
    return [
        Probe("Windows", screen),
        Probe("microphone", poll(read_microphone)),
        Probe("network and battery", poll(read_machine), slow=True),
    ]


def read_screen() -> ProbeReading:
    state = ctypes.c_int()
    shell32.SHQueryUserNotificationState(byref(state))
    front = read_window()
    return replace(
        front,
        last_input=time.monotonic() - _idle_seconds(),
        locked=state.value == _NOT_PRESENT or front.app == "LockApp.exe",
        fullscreen=state.value == _FULL_SCREEN,
        presenting=state.value in (_EXCLUSIVE_FULL_SCREEN, _PRESENTATION_MODE),
        do_not_disturb=_is_quiet(),
    )


def read_window() -> ProbeReading:
    if not (window := c_void_p(user32.GetForegroundWindow())):
        return ProbeReading(app="", title="")
    title, frame = ctypes.create_unicode_buffer(4096), wintypes.RECT()
    user32.GetWindowTextW(window, title, len(title))
    user32.GetWindowRect(window, byref(frame))
    # A Store app's window sits in a frame that belongs to another process.
    content = c_void_p(user32.FindWindowExW(window, None, "Windows.UI.Core.CoreWindow", None))
    pid = wintypes.DWORD()
    user32.GetWindowThreadProcessId(content or window, byref(pid))
    box = Box(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top)
    return ProbeReading(app=_program(pid.value), title=title.value, window=str(window.value), box=box)


def _program(pid: int) -> str:
    if not (process := c_void_p(kernel32.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid))):
        return ""
    path = ctypes.create_unicode_buffer(4096)
    kernel32.QueryFullProcessImageNameW(process, 0, path, byref(wintypes.DWORD(len(path))))
    kernel32.CloseHandle(process)
    return PureWindowsPath(path.value).name


def _idle_seconds() -> float:
    last_input = (wintypes.DWORD * 2)(8, 0)  # Its own size, then the tick of the input.
    user32.GetLastInputInfo(last_input)
    # That tick has 32 bits, which wrap every 49 days, and injected input can lie just ahead of the clock.
    return max(0, (kernel32.GetTickCount64() - last_input[1] + 60_000) % 2**32 - 60_000) / 1000


def _is_quiet() -> bool:
    """Do-not-disturb has no documented call. This is the state that the shell itself publishes."""
    if not hasattr(ntdll, "NtQueryWnfStateData"):
        return False
    name, stamp, profile, size = c_uint64(_QUIET_HOURS_PROFILE), *map(wintypes.DWORD, (0, 0, 4))
    failed = ntdll.NtQueryWnfStateData(byref(name), None, None, byref(stamp), byref(profile), byref(size))
    return not failed and profile.value != 0


def read_microphone() -> ProbeReading:
    # An app that crashed, or lost its power, is still marked as recording.
    names = list(_marked_as_recording(MICROPHONE_KEY))
    if paths := list(_marked_as_recording(MICROPHONE_KEY + r"\NonPackaged")):
        running = _running_programs()
        names += [name for path in paths if (name := path.rpartition("#")[2]).lower() in running]
    return ProbeReading(microphone_users=tuple((name,) for name in names))


def _marked_as_recording(folder: str) -> Iterator[str]:
    booted = time.time() - kernel32.GetTickCount64() / 1000
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, folder) as apps:
        for index in range(winreg.QueryInfoKey(apps)[0]):
            name = winreg.EnumKey(apps, index)
            with suppress(FileNotFoundError), winreg.OpenKey(apps, name) as app:
                start, stop = (winreg.QueryValueEx(app, f"LastUsedTime{end}")[0] for end in ("Start", "Stop"))
                if stop == 0 and start / 1e7 - _SECONDS_FROM_1601_TO_1970 > booted:
                    yield name if "#" in name else name.partition("_")[0]  # Without the publisher's hash.


def _running_programs() -> set[str]:
    pids, size = (wintypes.DWORD * 8192)(), wintypes.DWORD()
    kernel32.K32EnumProcesses(pids, ctypes.sizeof(pids), byref(size))
    return {_program(pid).lower() for pid in pids[: size.value // 4]}


def read_machine() -> ProbeReading:
    status = ctypes.create_string_buffer(12)
    known = kernel32.GetSystemPowerStatus(status)
    on_mains, flags, percent = status.raw[:3]
    if not known or flags & 0x80 or percent > 100:  # No battery, or its level is unknown.
        return ProbeReading(network=_network())
    return ProbeReading(network=_network(), battery_level=percent / 100, charging=on_mains == 1)


def _network() -> str:
    route = (wintypes.DWORD * 14)()  # MIB_IPFORWARDROW. Looking a route up sends nothing.
    if iphlpapi.GetBestRoute(_ANY_DISTANT_HOST, 0, route):
        return "none"
    gateway, index = route[3:5]
    card = (wintypes.DWORD * 215)()  # MIB_IFROW: 256 wide characters of name, then index and type.
    card[128] = index
    iphlpapi.GetIfEntry(card)
    return name_network(_NETWORK_KINDS.get(card[129], "ethernet"), _hardware_address(gateway))


def _hardware_address(host: int) -> str:
    table = ctypes.create_string_buffer(1 << 16)
    if iphlpapi.GetIpNetTable(table, byref(wintypes.ULONG(len(table))), False):
        return ""
    row = struct.Struct("<8x6s2xI4x")  # MIB_IPNETROW: the hardware address and the IP address.
    rows = table.raw[4 : 4 + row.size * int.from_bytes(table.raw[:4], "little")]
    return next((hardware.hex(":") for hardware, address in row.iter_unpack(rows) if address == host), "")
