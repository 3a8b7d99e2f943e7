"""COMPOUND_TEXT, the ISO 2022 encoding in which older X11 clients give their titles."""

import re

_ESCAPE = re.compile(rb"(\x1b%G.*?(?:\x1b%@|\Z)|\x1b[\x20-\x2f]+[\x30-\x7e])", re.DOTALL)
_UPPER_HALVES = {
    b"\x1b-" + bytes([letter]): f"iso8859-{part}"
    for letter, part in zip(b"ABCDLGFHMVTY_bf", (*range(1, 12), 13, 14, 15, 16), strict=True)
}
_TWO_BYTE_SETS = {b"A": "gb2312", b"B": "euc_jp", b"C": "euc_kr"}


def decode_compound_text(data: bytes) -> str:
    text, upper, lower = [], "latin-1", None
    for part in _ESCAPE.split(data):
        if part.startswith(b"\x1b%G"):
            text.append(part[3:].removesuffix(b"\x1b%@").decode(errors="replace"))
        elif part.startswith((b"\x1b(", b"\x1b$(")):
            lower = _TWO_BYTE_SETS.get(part[3:])
        elif part.startswith(b"\x1b$)"):
            upper = _TWO_BYTE_SETS.get(part[3:], "ascii")
        elif part.startswith(b"\x1b"):
            upper = _UPPER_HALVES.get(part, "ascii")
        else:
            for low, high in re.findall(rb"([\x21-\x7e]+)|([^\x21-\x7e]+)", part):
                # EUC is the same two-byte set, moved to the upper half.
                run = bytes(byte | 0x80 for byte in low) if lower else low
                text.append(run.decode(lower or "ascii", "replace") + high.decode(upper, "replace"))
    return "".join(text)
