"""Plasma's notification settings. While Lull inhibits pop-ups, only this file tells the user's own wish."""

import os
import re
import time
from pathlib import Path


def settings_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "plasmanotifyrc")


def read_group(name: str) -> dict[str, str]:
    try:
        text = settings_file().read_text(errors="replace")
    except FileNotFoundError:
        return {}
    group = f"\n{text}".partition(f"\n[{name}]\n")[2].partition("\n[")[0]
    return dict(re.findall(r"^(\w+)=(.*)", group, re.MULTILINE))


def user_wants_quiet() -> bool:
    """`Until` is a local time, written as year,month,day,hour,minute,second."""
    until = re.findall(r"\d+", read_group("DoNotDisturb").get("Until", ""))
    return tuple(map(int, until[:6])) > time.localtime()[:6]
