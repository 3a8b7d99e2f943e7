"""Lull's own words in ordinary ones, for the commands, the cockpit and the tray. core/gate/rules.py has the facts."""

import re

MODES = {
    "focus": "Focus mode holds everything but the morning briefing and evening review, until you change mode.",
    "balanced": "Messages wait for a break in your work, such as a pause, a commit or the end of a meeting.",
    "active": "Messages come at once, outside deep work, meetings and quiet hours.",
}
BREAK = "A break is a pause, a commit, a change of task or the end of a meeting."
FOCUS_BLOCK = "A focus block holds everything for a set time, and then ends by itself."
PAST_FOCUS_MODE = "Urgent messages and reminders wait too, unless you always let their sender through."
PAST_FOCUS_BLOCK = "Urgent messages and the briefing wait too. Only senders that you let through get past."
INTERRUPTIONS = "An interruption is a pop-up that cuts into your work, or Lull's own advice. Urgent ones are free."

_MEANINGS = {
    r"\bbreak\b(?! through)": BREAK,
    r"\bbundle": "A bundle is one pop-up with all that was waiting.",
    r"\bbudget\b": "The budget is how often in a day Lull may cut into your work.",
    r"\bchannel": "A channel is anything that shows messages: the desktop, a browser tab or your phone.",
    r"\bcockpit": "The cockpit is Lull's page in your browser, which `lull open` shows.",
    r"\bfocus block": FOCUS_BLOCK,
    r"has focus time|set to do not disturb": "That counts as a focus block, which holds everything until it ends.",
    r"\bgate\b": "The gate is the part of Lull that decides when a message may pop up.",
    r"\bsensor": "A sensor tells Lull which app is in front, and whether you are at the desk.",
    r"\bambient awareness": "Ambient awareness is Lull's guess at your place, attention and energy.",
    r"\bsoul\b": "The soul is what you have written about yourself in soul.md.",
    r"\bstrategist": "The strategist is the language model, when it offers advice unasked.",
    r"\bmemory_consolidation": "Consolidation keeps what is worth remembering from your chat with Lull.",
}


def meanings(*texts: str) -> list[str]:
    """What to add under reasons and notices. Their own wording is stored and in the API, so it is left as it is."""
    said = "\n".join(texts).lower()
    return [meaning for words, meaning in _MEANINGS.items() if re.search(words, said)]
