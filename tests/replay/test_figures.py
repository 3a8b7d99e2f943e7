from collections import Counter

import pytest

from benchmarks import timing
from lull.replay.arrivals import busy_arrivals
from lull.replay.figures import count_interruptions, measure_waits
from tests.support.recordings import NINE, Workday, busy_days

HOUR = 3600


def two_sittings():
    return Workday().use("Code", HOUR).gap(HOUR).use("Code", 3 * HOUR).recording


def test_a_busy_day_has_twelve_different_messages_for_each_hour_at_the_desk_and_is_always_the_same():
    recording = two_sittings()
    arrivals = busy_arrivals(recording)
    assert Counter(draft.urgency for _, _, draft in arrivals) == {3: 32, 2: 16}
    assert len({draft.content for _, _, draft in arrivals}) == 48
    assert all(recording.scorer().was_at_desk(at) for at, _, _ in arrivals)
    assert arrivals == sorted(busy_arrivals(recording))


def test_what_pops_up_in_an_absence_is_one_interruption_and_no_cut_in():
    popups = [NINE + offset for offset in (1800, HOUR + 60, HOUR + 900, 9 * HOUR)]
    assert count_interruptions(two_sittings().scorer(), popups) == (2 / 4, 1 / 4)


def test_a_wait_is_time_at_the_desk_and_the_end_of_the_recording_hides_nothing_late():
    over_the_absence, slow = (NINE + HOUR - 60, NINE + 2 * HOUR + 60), (NINE, NINE + 4 * HOUR)
    quick, never, cut_short = (NINE, NINE + 60), (NINE, None), (NINE + 4 * HOUR, None)
    scorer = two_sittings().scorer()
    assert measure_waits(scorer, [over_the_absence, slow, quick, never, cut_short]) == (90, 120, 0.5)
    assert measure_waits(scorer, [cut_short]) is None


@pytest.mark.parametrize("people", [1, 2])
def test_the_benchmark_prints_both_sets_of_figures_for_any_exports(people, tmp_path, monkeypatch, capsys):
    exports = [str(busy_days(8, seed).save(tmp_path / f"person-{seed}.json")) for seed in range(people)]
    monkeypatch.setattr("sys.argv", ["timing", *exports, "--rounds", "1"])
    timing.main()
    _, busy, agents, quiet = capsys.readouterr().out.split("\n\n")
    at_once, _, lull = (float(line[24:].split()[0]) for line in busy.splitlines()[1:4])
    assert lull < 4 < 12 <= at_once
    assert "blocked most" in agents
    assert quiet.count("person-") == people
