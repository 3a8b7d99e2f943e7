"""How `lull status`, `lull mode` and `lull focus` tell a mode from a focus block."""

from lull.cli.output import clock_time
from lull.core.vocabulary import Mode
from lull.glossary import INTERRUPTIONS, MODES, PAST_FOCUS_BLOCK, PAST_FOCUS_MODE
from lull.text import count

BLOCK_ENDS = "Unlike Focus mode, a focus block ends by itself. `lull focus off` ends it now."
FOCUS_MODE_ENDS = "`lull mode balanced` ends it."


def say_left(mode: Mode, left: int) -> str:
    return "" if mode == Mode.FOCUS else f", with {count(left, 'interruption')} left today"


def describe_mode(mode: Mode) -> list[str]:
    if mode != Mode.FOCUS:
        return [MODES[mode], INTERRUPTIONS]
    return [MODES[mode], PAST_FOCUS_MODE, f"{FOCUS_MODE_ENDS} For a set time, use a focus block: `lull focus 50m`."]


def describe_block(until: str) -> list[str]:
    return [f"Whatever the mode, everything is held until {clock_time(until)}.", PAST_FOCUS_BLOCK, BLOCK_ENDS]
