"""Measure Lull's timing on ActivityWatch exports, one for each person: on a busy day, and at four messages a day.

    python -m benchmarks.timing alice.json bob.json.gz carol.json

Each is played through the real engine, with a model fitted to the others. A single export gets the shipped model.
If alice.tasks.json lies beside alice.json, it lists the ISO times at which she changed tasks.
"""

import argparse
import json
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from pathlib import Path
from random import Random
from statistics import fmean

from lull.core.context.apps import is_work_app
from lull.core.draft import Draft
from lull.core.timing.fitted import FITTED
from lull.errors import BadInput
from lull.replay.arrivals import CHAT, MAIL, Arrival, Stream, busy_arrivals
from lull.replay.export import read_export
from lull.replay.figures import count_interruptions, measure_waits
from lull.replay.player import Player
from lull.settings.fields import DAY, HOUR, MINUTE
from scripts.fit_seams import SETTINGS, collect, fit

FINISHED = Stream(4, Draft(content="Finished", sender="finished", requested=True))
BLOCKED = Stream(1, Draft(content="Blocked", sender="blocked", urgency=4, requested=True, max_wait=2 * MINUTE))
LOADS = {"A busy day": (CHAT, MAIL), "A busy day with agents": (CHAT, MAIL, FINISHED, BLOCKED)}
QUIET_DAY, DAY_STARTS, SHORTEST_DAY = 4, 7 * HOUR, HOUR
SHORTEST_BREAK = 5 * MINUTE

Row = dict[str, float]
"""Figures by the heading of their column."""


class Person:
    def __init__(self, export: Path) -> None:
        self.name = export.name.split(".")[0]
        self.recording = read_export(export)
        self.scorer, self.stays = self.recording.scorer(), self.recording.attended()
        if self.scorer.time_at_desk < SHORTEST_DAY:
            raise BadInput(f"{export}: it has less than an hour at the desk")
        self.model = FITTED
        self.returns = [b.start for a, b in pairwise(self.stays) if b.start - a.end >= SHORTEST_BREAK]
        self.task_changes = _read_task_changes(export.with_name(f"{self.name}.tasks.json"))
        self._ends = [stay.end for stay in self.stays]

    def stays_from(self, moment: float) -> range:
        return range(bisect_right(self._ends, moment), len(self.stays))

    def quiet_arrivals(self, seed: int) -> list[Arrival]:
        """Four ordinary messages at random moments of each day that has an hour at the desk."""
        random, moments = Random(seed), list[float]()
        for _, group in groupby(self.stays, lambda stay: (stay.start - DAY_STARTS) // DAY):
            day = list(group)
            lengths = [stay.end - stay.start for stay in day]
            if sum(lengths) >= SHORTEST_DAY:
                moments += [random.uniform(s.start, s.end) for s in random.choices(day, lengths, k=QUIET_DAY)]
        return [Arrival(at, str(n), Draft(content=str(n), expires_in=30 * DAY)) for n, at in enumerate(sorted(moments))]


Policy = Callable[[Person, Sequence[Arrival]], Sequence[float | None]]
"""When each message is delivered, if it ever is."""


def lull(person: Person, arrivals: Sequence[Arrival]) -> list[float | None]:
    player = Player(person.recording, SETTINGS)
    player.engine.seams.risk = person.model.risk
    return [message.delivered_at for message in player.play(arrivals).messages]


def at_once(person: Person, arrivals: Sequence[Arrival]) -> list[float]:
    return [arrival.at for arrival in arrivals]


def batch(period: float) -> Policy:
    """On the clock, but for requested messages, which go at once."""
    return lambda _, arrivals: [at if draft.requested else at - at % period + period for at, _, draft in arrivals]


def next_switch(person: Person, arrivals: Sequence[Arrival]) -> list[float | None]:
    """At the next switch of app, or return to the desk."""

    def after(moment: float) -> float | None:
        pairs = ((person.stays[a], person.stays[b]) for a, b in pairwise(person.stays_from(moment)))
        return next((b.start for a, b in pairs if b.app != a.app or b.start - a.end > 2 * MINUTE), None)

    return [after(arrival.at) for arrival in arrivals]


def outside_ide(person: Person, arrivals: Sequence[Arrival]) -> list[float | None]:
    """As soon as no IDE or terminal is in front."""

    def after(moment: float) -> float | None:
        stays = (person.stays[index] for index in person.stays_from(moment))
        return next((max(moment, stay.start) for stay in stays if not is_work_app(stay.app)), None)

    return [after(arrival.at) for arrival in arrivals]


BUSY_POLICIES: dict[str, Policy] = {"At once": at_once, "Every half hour": batch(HOUR / 2), "Lull": lull}
QUIET_POLICIES: dict[str, Policy] = {
    "At once": at_once,
    "Outside an IDE": outside_ide,
    "Every hour": batch(HOUR),
    "Next switch of app": next_switch,
    "Lull": lull,
}


def busy_row(person: Person, policy: Policy, streams: Sequence[Stream]) -> Row:
    arrivals = busy_arrivals(person.recording, streams)
    deliveries = policy(person, arrivals)
    popups, cut_ins = count_interruptions(person.scorer, (at for at in deliveries if at is not None))
    row = {"pop-ups/h": popups, "cut-ins/h": cut_ins}
    for _, draft in streams:
        own = [(a.at, at) for a, at in zip(arrivals, deliveries, strict=True) if a.draft.sender == draft.sender]
        if waits := measure_waits(person.scorer, own):
            row[f"{draft.sender} wait"] = waits.mean / MINUTE
            if draft.requested:
                row[f"{draft.sender} most"] = waits.longest / MINUTE
            else:
                row[f"{draft.sender} late %"] = 100 * waits.late
    return row


def quiet_row(person: Person, policy: Policy, rounds: int) -> Row:
    scorer, sent = person.scorer, list[tuple[float, float | None]]()
    for arrivals in map(person.quiet_arrivals, range(rounds)):
        sent += zip((arrival.at for arrival in arrivals), policy(person, arrivals), strict=True)
    moments = [(arrived, scorer.next_at_desk(at)) for arrived, at in sent if at is not None]
    seen = [(arrived, at) for arrived, at in moments if scorer.was_at_desk(at)]
    if not seen:
        return {}
    row = {
        "cut-in %": 100 * fmean(scorer.cuts_in(at) for _, at in seen),
        "wait": fmean(scorer.wait(*message) for message in seen) / MINUTE,
        "unseen %": 100 * (1 - len(seen) / len(sent)),
        "on a return %": _percent_near(person.returns, (at for _, at in seen)),
    }
    if person.task_changes:
        row["at a seam %"] = _percent_near(sorted(person.task_changes + person.returns), (at for _, at in seen))
    return row


def print_table(title: str, people: Sequence[Person], rows: dict[str, list[Row]]) -> None:
    """Each policy as the mean of the people, and then Lull for each of them."""
    columns = list(dict.fromkeys(column for each in rows.values() for row in each for column in row))
    lines = [*rows.items(), *((f"  {person.name}", [row]) for person, row in zip(people, rows["Lull"], strict=True))]
    print(f"\n{title:24}" + "".join(f"  {column:>9}" for column in columns))
    for label, each in lines:
        cells = [_cell([row[column] for row in each if column in row], column) for column in columns]
        print(f"{label:24}{''.join(cells)}", flush=True)


def _cell(values: list[float], column: str) -> str:
    text = f"{fmean(values):.{2 if column.endswith('/h') else 1}f}" if values else "-"
    return f"  {text:>{max(9, len(column))}}"


def _percent_near(events: Sequence[float], moments: Iterable[float]) -> float:
    return 100 * fmean(bisect_left(events, at - MINUTE) < bisect_right(events, at + MINUTE) for at in moments)


def _read_task_changes(path: Path) -> list[float]:
    if not path.exists():
        return []
    try:
        return [datetime.fromisoformat(text).timestamp() for text in json.loads(path.read_bytes())]
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path}: it is not a JSON list of ISO 8601 times ({error})") from error


def _read_people(exports: Sequence[Path]) -> list[Person]:
    people = [Person(export) for export in exports]
    if len(people) > 1:
        examples = [collect(person.recording) for person in people]
        for person, own in zip(people, examples, strict=True):
            person.model = fit([other for other in examples if other is not own])
    return people


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=10, help="how often to play each person at four messages a day")
    arguments = parser.parse_args()
    try:
        people = _read_people(arguments.exports)
    except BadInput as error:
        sys.exit(f"timing: {error}")

    print("Hours at the desk: " + ", ".join(f"{p.name} {p.scorer.time_at_desk / HOUR:.0f}" for p in people))
    print("Waits are in minutes at the desk.")
    for title, streams in LOADS.items():
        rows = {name: [busy_row(p, policy, streams) for p in people] for name, policy in BUSY_POLICIES.items()}
        print_table(title, people, rows)
    rows = {name: [quiet_row(p, policy, arguments.rounds) for p in people] for name, policy in QUIET_POLICIES.items()}
    print_table("Four messages a day", people, rows)


if __name__ == "__main__":
    main()
