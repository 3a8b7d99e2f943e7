"""Each gate alone. test_awareness.py has them together, behind the engine."""

import pytest

from lull.core.ambient.bridge import AmbientEvent, Bridge, ChangeKind
from lull.core.ambient.dimensions import Estimate
from lull.core.vocabulary import NEVER
from lull.settings.ambient import BridgeSettings
from lull.settings.fields import HOUR, MINUTE


class Bench:
    def __init__(self):
        self.bridge = Bridge(BridgeSettings())
        self.now = 0.0
        self.focused = False
        self.triggers = []
        for kind in (ChangeKind.PLACE, ChangeKind.ATTENTION, ChangeKind.ENERGY):
            self.see(kind, "first")

    def see(self, kind, value, confidence=0.9):
        if kind is ChangeKind.SESSION_RESUME:
            self.bridge.notice(AmbientEvent(kind, self.now, "You are back."))
        else:
            self.bridge.watch(kind, Estimate(value, confidence, ""), self.now)
        self.bridge.advance(self.now, self.focused)

    def wait(self, seconds):
        end = self.now + seconds
        while self.bridge.deadline <= end:
            if trigger := self.bridge.advance(self.bridge.deadline, self.focused):
                self.triggers.append(trigger)
        self.now = end

    @property
    def outcomes(self):
        return [event.outcome for event in self.bridge.outcomes]


@pytest.fixture
def bench():
    return Bench()


def test_a_first_value_is_no_change(bench):
    assert bench.bridge.deadline == NEVER


def test_a_change_seen_once_fires_on_the_bridges_own_deadline(bench):
    bench.see(ChangeKind.PLACE, "work")
    bench.wait(HOUR)
    [trigger] = bench.triggers
    assert (trigger.at, trigger.summary) == (150, "Your place went from first to work.")
    assert bench.outcomes == ["fired"]
    assert bench.bridge.deadline == NEVER


def test_seeing_it_again_does_not_start_the_wait_again(bench):
    for _ in range(10):
        bench.see(ChangeKind.PLACE, "work")
        bench.wait(30)
    assert [trigger.at for trigger in bench.triggers] == [150]


def test_a_change_that_does_not_hold_for_ninety_seconds_is_noise(bench):
    bench.see(ChangeKind.PLACE, "work")
    bench.wait(89)
    bench.see(ChangeKind.PLACE, "first")
    bench.wait(HOUR)
    assert bench.outcomes == ["unstable"]


def test_a_third_value_starts_its_own_wait(bench):
    bench.see(ChangeKind.PLACE, "transit")
    bench.wait(50)
    bench.see(ChangeKind.PLACE, "work")
    bench.wait(HOUR)
    assert bench.outcomes == ["unstable", "fired"]
    assert bench.triggers[0].at == 200


@pytest.mark.parametrize(("confidence", "outcome"), [(0.59, "unsure"), (0.6, "fired")])
def test_it_takes_a_confidence_of_six_tenths(bench, confidence, outcome):
    bench.see(ChangeKind.PLACE, "work", confidence)
    bench.wait(HOUR)
    assert bench.outcomes == [outcome]


def test_the_confidence_that_counts_is_the_latest(bench):
    bench.see(ChangeKind.PLACE, "work", 0.3)
    bench.wait(60)
    bench.see(ChangeKind.PLACE, "work", 0.8)
    bench.wait(HOUR)
    assert bench.outcomes == ["fired"]


@pytest.mark.parametrize(
    ("kind", "minutes"),
    [(ChangeKind.PLACE, 45), (ChangeKind.ATTENTION, 30), (ChangeKind.ENERGY, 120), (ChangeKind.SESSION_RESUME, 15)],
)
@pytest.mark.parametrize(("early", "outcome"), [(1, "cooling"), (0, "fired")])
def test_each_kind_has_its_cooldown(bench, kind, minutes, early, outcome):
    bench.see(kind, "second")
    bench.wait(150 + minutes * MINUTE - 90 - early)
    bench.see(kind, "third")
    bench.wait(HOUR)
    assert bench.outcomes == ["fired", outcome]


def test_one_kinds_cooldown_does_not_hold_another(bench):
    bench.see(ChangeKind.PLACE, "work")
    bench.wait(5 * MINUTE)
    bench.see(ChangeKind.ENERGY, "low")
    bench.wait(5 * MINUTE)
    assert bench.outcomes == ["fired", "fired"]


@pytest.mark.parametrize("focus_begins", [10, 120])
def test_deep_focus_suppresses_an_event_and_starts_no_cooldown(bench, focus_begins):
    bench.see(ChangeKind.PLACE, "work")
    bench.wait(focus_begins)
    bench.focused = True
    bench.wait(5 * MINUTE)
    assert not bench.triggers
    bench.focused = False
    bench.see(ChangeKind.PLACE, "home")
    bench.wait(5 * MINUTE)
    assert bench.outcomes == ["focused", "fired"]


def test_events_within_a_minute_become_one_trigger(bench):
    bench.see(ChangeKind.ENERGY, "low")
    bench.wait(59)
    bench.see(ChangeKind.PLACE, "work")
    bench.wait(2)
    bench.see(ChangeKind.ATTENTION, "casual")
    bench.wait(HOUR)
    assert [[event.kind for event in trigger.events] for trigger in bench.triggers] == [
        [ChangeKind.ENERGY, ChangeKind.PLACE],
        [ChangeKind.ATTENTION],
    ]
    assert [trigger.is_break for trigger in bench.triggers] == [True, False]


def test_every_fate_gives_its_reason(bench):
    bench.see(ChangeKind.PLACE, "work", 0.4)
    bench.see(ChangeKind.ENERGY, "low")
    bench.wait(20)
    bench.see(ChangeKind.ENERGY, "first")
    bench.wait(HOUR)
    assert [event.reason for event in bench.bridge.outcomes] == [
        "It held for 20 s, and needed 90 s.",
        "Lull was 40% sure, and acts from 60%.",
    ]
