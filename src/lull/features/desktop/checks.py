"""The desktop's checks for `lull doctor`."""

import os
from collections.abc import Iterator

from lull.core.vocabulary import LOCAL_DEVICE
from lull.errors import LullError
from lull.features.desktop.ocr import reader
from lull.features.desktop.ocr.providers import provider_of
from lull.features.desktop.popups import channel
from lull.features.desktop.probes import platforms
from lull.runtime.checks import Check, Checkup, judged, not_set_up
from lull.runtime.confirmations import Route, is_confirmed
from lull.runtime.health import Condition, Part
from lull.settings.home import Home
from lull.settings.schema import Settings


def desktop_checks(checkup: Checkup) -> Iterator[Check]:
    """A running server may see another desktop session than this terminal does, so its own report is preferred."""
    settings = checkup.settings
    if not checkup.from_server:
        yield _probes(settings)
        off = "Turned off. Set popups = true under [desktop] to have them."
        yield _popups(checkup.home) if settings.desktop.popups else not_set_up(Part.POPUPS, off)
    if all(condition.name != Part.SCREEN_TEXT.label for condition in checkup.from_server):
        off = "Set enabled = true under [ocr] to let the assistant read the screen."
        yield _screen_text(checkup) if settings.ocr.enabled else not_set_up(Part.SCREEN_TEXT, off)


async def _probes(settings: Settings) -> list[Condition]:
    problems = await platforms.examine(settings.desktop)
    return [judged(Part.DESKTOP if name == "desktop" else Part.PROBE.of(name), said) for name, said in problems.items()]


async def _popups(home: Home) -> list[Condition]:
    problem, method = await channel.examine()
    if method and not problem:
        if os.environ.get("LULL_URL"):  # That Lull keeps the confirmation, and has a notice while it is missing.
            detail = "They count once you have confirmed a test here: `lull setup` sends one."
            return [Condition(Part.POPUPS.label, "ok", detail)]
        if not is_confirmed(home, route := Route(LOCAL_DEVICE, method)):
            problem = route.problem
    return [judged(Part.POPUPS, problem)]


async def _screen_text(checkup: Checkup) -> list[Condition]:
    try:
        await reader.examine(checkup.settings.ocr, checkup.home)
    except LullError as error:
        return [judged(Part.SCREEN_TEXT, str(error))]
    return [Condition(Part.SCREEN_TEXT.label, "ok", f"Read by {provider_of(checkup.settings.ocr)}.")]
