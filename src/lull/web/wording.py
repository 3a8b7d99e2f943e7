"""Rewords an error or a reason for someone at the cockpit, who has a form in front of them and no terminal.

Errors are written once, for the API and the command line. This takes out ids, patterns, the validator's jargon and
advice to run a command. Keys are left in, for static/js/labels.js to replace with the form's labels.
"""

import re

from lull.errors import BadInput, LullError
from lull.text import printable, shorten

LONGEST_ERROR = 1000

_REST = r"[^;]*"
_REWORDINGS = {
    # Ids.
    r"^The message .+? (cannot|can no longer|is not|has been) ": r"This message \1 ",
    r"is not, or is no longer, a question": "no longer takes an answer",
    r"\b[Tt]here is no (message|goal|memory|proposal|trait|entry|note) (['\"].*['\"]|\d+)": r"that \1 no longer exists",
    r"^No (token|message) (has the id|stands delivered by) .*": r"that \1 no longer exists",
    r", or else give a message_id": "",
    # Pydantic's messages.
    r"Field required|String should have at least 1 character": "fill this in",
    r"Input should be a valid string": "fill this in",
    r"String should match pattern '.*?'(?=;|$)": "it has a character that is not allowed here",
    r"String should have at most (\d+) characters": r"use at most \1 characters",
    rf"(?:List|Tuple|Value) should have at most (\d+) items?{_REST}": r"give at most \1",
    rf"(?:List|Tuple|Value) should have at least (\d+) items?{_REST}": r"give at least \1",
    rf"Input should be a valid integer{_REST}": "write a whole number",
    rf"Input should be a (?:valid|finite) number{_REST}": "write a number",
    rf"Input should be a valid (?:date|datetime){_REST}": "choose a date",
    r"Input should be greater than or equal to": "it must be at least",
    r"Input should be less than or equal to": "it must be at most",
    r"Input should be greater than": "it must be more than",
    r"Input should": "it must",
    r"(^|: )(is|has|cannot) ": r"\1it \2 ",
    # The file behind the settings' forms.
    r"^(?:/|[A-Z]:)[^:]*config\.toml: ": "",
    r', or "" for none': ", or leave it empty",
}
_ORDINARY_WORDS = {
    r"\bbundle": "pop-up",
    r"\bBundles": "Ordinary pop-ups",
    r"Today's budget is spent": "Today's interruptions are used up",
    r"\bthe refill": "the next day",
    r"\bUrgency (\d)": r"Urgency \1 of 5",
    r"\bno open cockpit": "Lull is not open in a browser",
    r"\bbreaks through everything": "is always let through",
}
_BUTTONS = {"calendar add": "Calendars", "model test": "Test", "phone set": "Phone", "phone test": "Test the phone"}
# A clause, after the first, that names a command.
_COMMAND_ADVICE = re.compile(r"[.:] (?:(?!\. )[^:`])*`lull [^`]*`(?:(?!\. )[^;])*")


def for_api(error: LullError) -> str:
    return printable(shorten(str(error), LONGEST_ERROR))


def for_cockpit(error: LullError) -> str:
    text = buttons_for_commands(for_api(error))
    if not isinstance(error, BadInput):
        return text  # No form mends a damaged database, so the command that does is still named.
    text = _COMMAND_ADVICE.sub("", text)
    for pattern, plain in _REWORDINGS.items():
        text = re.sub(pattern, plain, text)
    return text


def in_ordinary_words(reason: str) -> str:
    """A reason is read at a glance here, with no room to explain a word."""
    for words, ordinary in _ORDINARY_WORDS.items():
        reason = re.sub(words, ordinary, reason)
    return reason


def buttons_for_commands(text: str) -> str:
    """Names the cockpit's own button or form in place of each command that has one."""
    for command, label in _BUTTONS.items():
        text = re.sub(rf"\brun (?=`lull {command})", "use ", text)
        text = re.sub(rf"`lull {command}[^`]*`", f"“{label}” in Settings", text)
    return text
