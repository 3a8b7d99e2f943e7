"""Measure the timing dial on ActivityWatch exports, one for each person, with each left out of the fit in turn.

    python -m benchmarks.dial alice.json bob.json.gz carol.json --plot docs/dial.svg

It plays every notch of the dial, with adapting on and off, through the real engine.
"""

import argparse
import time
from pathlib import Path
from statistics import fmean

from lull.core.timing.model import Model
from lull.core.timing.pace import DIAL
from lull.core.timing.scoring import DeliveryScore, Figures, summarise
from lull.replay.arrivals import sample_arrivals
from lull.replay.export import Recording, read_export
from lull.replay.player import Player
from lull.settings.schema import Settings
from scripts.fit_seams import collect, fit

WIDTH, HEIGHT, LEFT, BOTTOM = 640, 380, 60, 330
LONGEST_WAIT, WORST_CUT_IN = 50, 0.8

Point = tuple[float, float]
"""Mean wait in minutes, and the share that cut in."""


def measure(recording: Recording, model: Model, dial: int, adapt: bool, messages: int) -> Figures:
    timing, budget = {"dial": dial, "adapt": adapt}, {"balanced": 100}
    settings = Settings.model_validate({"timezone": "UTC", "quiet_hours": "", "timing": timing, "budget": budget})
    rounds = -(-messages // len(sample_arrivals(recording)))
    outcomes: list[DeliveryScore] = []
    for number in range(rounds):
        player = Player(recording, settings)
        player.engine.seams.risk = model.risk
        outcomes += player.play(sample_arrivals(recording, phase=(number + 0.5) / rounds)).outcomes()
    figures = summarise(outcomes)
    if figures is None:
        raise SystemExit("A recording is too short for any message to be delivered")
    return figures


def plot(adapting: list[Point], fixed: list[Point], at_once: float) -> str:
    def place(wait: float, cut_in: float) -> tuple[int, int]:
        return round(LEFT + (WIDTH - LEFT - 30) * wait / LONGEST_WAIT), round(BOTTOM - 300 * cut_in / WORST_CUT_IN)

    def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#444") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    def curve(points: list[Point], colour: str, dashes: str) -> list[str]:
        places = [place(*point) for point in points]
        path = " ".join(f"{x},{y}" for x, y in places)
        line = f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>'
        return [line, *(f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in places)]

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" rx="8" fill="#fff"/>']
    for percent in range(0, 81, 20):
        _, y = place(0, percent / 100)
        parts += [
            f'<path d="M{LEFT} {y}H{WIDTH - 30}" stroke="#e4e4e4"/>',
            text(LEFT - 10, y + 4, f"{percent}%", "end"),
        ]
    parts += [text(place(wait, 0)[0], BOTTOM + 20, str(wait)) for wait in range(0, LONGEST_WAIT + 1, 5)]
    parts += [text(WIDTH / 2, BOTTOM + 40, "Mean wait, in minutes at the desk")]
    parts += [text(14, 18, "Messages that cut into settled work", "start")]
    parts += (
        curve(fixed, "#767676", "5 4") + curve(adapting, "#2757c4", "none") + curve([(0, at_once)], "#b3401e", "none")
    )
    for notch, (x, y) in zip(DIAL, (place(*point) for point in adapting), strict=True):
        parts.append(text(x, y + 18, f"{notch} {DIAL[notch].name}", "end", "#2757c4"))
    (x, y), (fixed_x, fixed_y) = place(0, at_once), place(*fixed[2])
    parts += [text(x + 10, y + 4, "At once", "start", "#b3401e"), text(fixed_x, fixed_y - 14, "Adapting off", "start")]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" '
        'font-size="12" role="img">\n<title>Cut-in against mean wait, for each notch of the dial</title>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", nargs="+", type=Path)
    parser.add_argument("--messages", type=int, default=500, help="the least to send each person at each setting")
    parser.add_argument("--plot", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    if len(arguments.exports) < 2:
        parser.error("leaving one person out takes at least two exports")

    recordings = [read_export(path) for path in arguments.exports]
    began = time.process_time()
    examples = [collect(recording) for recording in recordings]
    rate = sum(len(recording.spans) for recording in recordings) / (time.process_time() - began)
    print(f"{rate:,.0f} window events a CPU second")
    models = [fit([other for other in examples if other is not own]) for own in examples]

    curves: dict[bool, list[Point]] = {True: [], False: []}
    print("adapt  dial  cut-in   wait  " + " ".join(f"{path.name.split('.')[0]:>12}" for path in arguments.exports))
    for adapt, curve in curves.items():
        for dial in DIAL:
            people = [measure(*pair, dial, adapt, arguments.messages) for pair in zip(recordings, models, strict=True)]
            wait, cut_in = fmean(person.wait for person in people) / 60, fmean(person.cut_in for person in people)
            curve.append((wait, cut_in))
            each = " ".join(f"{person.cut_in:7.0%}{person.wait / 60:5.1f}" for person in people)
            print(f"{adapt!s:6} {dial:4} {cut_in:7.1%} {wait:6.1f}  {each}", flush=True)
    at_once = fmean(person.cut_in_at_once for person in people)
    print(f"at once     {at_once:7.1%}")
    if arguments.plot:
        arguments.plot.write_text(plot(curves[True], curves[False], at_once))


if __name__ == "__main__":
    main()
