"""Draws the icon: a coloured tile with the state's sign or the unread count.

The tile brings its own background, so that it reads on light and dark panels alike. It is drawn from strokes, as an
imaging library and a font would not fit in the server's memory. Coordinates run from -1 to 1, with y pointing down.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from math import ceil, cos, floor, hypot, radians, sin
from typing import NamedTuple

LARGEST_COUNT = 99

Stroke = list[tuple[float, float]]


class Face(NamedTuple):
    state: str
    """A `State`, or "unreachable"."""
    is_free: bool = False
    """The tile is round while the user is free, and square otherwise, for those who cannot tell the colours apart."""
    unread: int = 0


def _arc(x: float, y: float, width: float, height: float, start: int, end: int) -> Stroke:
    """Part of an ellipse with those radii, in degrees clockwise from three o'clock."""
    angles = (radians(start + (end - start) * step / 16) for step in range(17))
    return [(x + width * cos(angle), y + height * sin(angle)) for angle in angles]


COLOURS = {
    "available": (0x2B, 0x85, 0x5E),
    "transitioning": (0xB0, 0x74, 0x0A),
    "deep_work": (0x6F, 0x6A, 0xDE),
    "in_meeting": (0xC8, 0x55, 0x36),
    "winding_down": (0x52, 0x73, 0xA8),
    "away": (0x76, 0x76, 0x7E),
    "unreachable": (0x76, 0x76, 0x7E),
}
_SIGNS: dict[str, list[Stroke]] = {
    "available": [[(-0.4, 0.03), (-0.12, 0.32), (0.4, -0.28)]],
    "transitioning": [[(-0.2, -0.36), (-0.2, 0.36)], [(0.2, -0.36), (0.2, 0.36)]],
    "deep_work": [_arc(0, 0, 0.5, 0.5, 0, 360), _arc(0, 0, 0.05, 0.05, 0, 360)],
    "in_meeting": [_arc(0, -0.27, 0.22, 0.22, 0, 360), _arc(0, 0.55, 0.46, 0.32, 180, 360)],
    "winding_down": [_arc(0, 0, 0.48, 0.48, 10, 260) + _arc(0.27, -0.27, 0.4, 0.4, 205, 65)],
    "away": [[(-0.4, 0), (0.4, 0)]],
    "unreachable": [[(-0.36, -0.36), (0.36, 0.36)], [(0.36, -0.36), (-0.36, 0.36)]],
}
_SIX = [_arc(0, 0.36, 1, 0.64, 0, 360), _arc(0.5, 0.36, 1.5, 1.36, 180, 272)]
_DIGITS: dict[str, list[Stroke]] = {
    "0": [_arc(0, 0, 1, 1, 0, 360)],
    "1": [[(-0.7, -0.55), (0.25, -1), (0.25, 1)]],
    "2": [[*_arc(0, -0.45, 0.95, 0.55, 190, 390), (-1, 1), (1, 1)]],
    "3": [_arc(-0.05, -0.53, 0.9, 0.47, 205, 450) + _arc(-0.05, 0.47, 1.05, 0.53, 270, 515)],
    "4": [[(0.55, 1), (0.55, -1), (-1.05, 0.45), (1.05, 0.45)]],
    "5": [[(0.85, -1), (-0.7, -1), *_arc(-0.05, 0.37, 1.05, 0.63, 220, 510)]],
    "6": _SIX,
    "7": [[(-1, -1), (1, -1), (-0.35, 1)]],
    "8": [_arc(0, -0.54, 0.85, 0.46, 0, 360), _arc(0, 0.46, 1, 0.54, 0, 360)],
    "9": [[(-x, -y) for x, y in stroke] for stroke in _SIX],
}
_PEN_RADIUS = 0.1
_TILE_RADIUS, _CORNER_RADIUS = 0.96, 0.36


def draw(face: Face, size: int) -> bytes:
    """`size` rows of `size` pixels, each as alpha, red, green and blue."""
    pixel = 2 / size
    centres = [(index + 0.5) * pixel - 1 for index in range(size)]
    ink = _ink(list(_count(face.unread)) if face.unread else _SIGNS[face.state], centres, pixel)
    corner = _TILE_RADIUS if face.is_free else _CORNER_RADIUS
    beyond_straight = [max(0, abs(centre) - _TILE_RADIUS + corner) for centre in centres]
    pixels = bytearray()
    for row, column in product(range(size), repeat=2):
        alpha = _coverage(hypot(beyond_straight[row], beyond_straight[column]) - corner, pixel)
        white = ink.get((row, column), 0)
        pixels.append(round(255 * alpha))
        pixels.extend(round(part + (255 - part) * white) for part in COLOURS[face.state])
    return bytes(pixels)


def _count(number: int) -> Iterator[Stroke]:
    digits = str(min(number, LARGEST_COUNT))
    places, width, height = ((0.0,), 0.3, 0.5) if len(digits) == 1 else ((-0.37, 0.37), 0.22, 0.43)
    for digit, place in zip(digits, places, strict=True):
        for stroke in _DIGITS[digit]:
            yield [(place + x * width, y * height) for x, y in stroke]


def _ink(strokes: list[Stroke], centres: list[float], pixel: float) -> dict[tuple[int, int], float]:
    """How much of each pixel the pen covers, by row and column."""

    def near(a: float, b: float) -> range:
        return range(floor((min(a, b) - _PEN_RADIUS + 1) / pixel), ceil((max(a, b) + _PEN_RADIUS + 1) / pixel))

    ink: dict[tuple[int, int], float] = {}
    for (x0, y0), (x1, y1) in (segment for stroke in strokes for segment in pairwise(stroke) if len(set(segment)) == 2):
        dx, dy = x1 - x0, y1 - y0
        for row, column in product(near(y0, y1), near(x0, x1)):
            x, y = centres[column] - x0, centres[row] - y0
            along = min(1, max(0, (x * dx + y * dy) / (dx * dx + dy * dy)))
            covered = _coverage(hypot(x - along * dx, y - along * dy) - _PEN_RADIUS, pixel)
            ink[row, column] = max(covered, ink.get((row, column), 0))
    return ink


def _coverage(outside_by: float, pixel: float) -> float:
    """Of a pixel whose centre is that far outside a shape's edge."""
    return min(1, max(0, 0.5 - outside_by / pixel))
