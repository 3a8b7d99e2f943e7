"""Random days, with channels that fail. The checks read only what went in and what came out."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from lull.core.events import CalendarRead, Committed, Tick
from lull.core.requests import (
    ChannelKind,
    ChooseMode,
    CloseChannel,
    Confirm,
    DeclareBlock,
    Dismiss,
    Fail,
    MarkRead,
    OpenChannel,
    ShowEverything,
    Snooze,
    Withdraw,
)
from lull.core.vocabulary import CalendarEvent, Mode
from tests.support.timeline import Timeline

NO_BREAK = ("Its longest wait", "Its sender allowed no wait", "Active mode", "Lull cannot see", "It rode along")


class RandomDay(Timeline):
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sent = []
        self.conditions = {}
        self.paid = []
        self.mode, self.block_until = "balanced", 0
        super().__init__("16:00", with_phone=seed % 2, break_through=["pager"], budget={"balanced": 1, "active": 2})
        self.confirming = False
        for _ in range(150):
            self.act()

    def tell(self, event):
        step = super().tell(event)
        for delivery in step.deliveries:
            locked = getattr(self._sensors.get("local"), "locked", False)
            asked_for = {ticket.id for ticket in delivery.tickets if ticket.requested or ticket.reminder}
            self.conditions[delivery.id] = (self.mode, self.now < self.block_until, locked, step.situation, asked_for)
        for delivery in step.deliveries:
            self._answer(delivery)
        return step

    def _answer(self, delivery):
        luck = self.random.random()
        if luck < 0.8:
            is_free = any(t.urgency >= 4 or t.requested or t.reminder or t.sender == "pager" for t in delivery.tickets)
            if not is_free and all(reason.startswith(NO_BREAK) for reason in delivery.reasons.values()):
                self.paid.append((self.now, self.mode))
            self.tell(Confirm(delivery.id))
        elif luck < 0.9:
            self.tell(Fail(delivery.id, "It broke."))

    def act(self):
        pick = self.random.choice
        actions = [self._send] * 6 + [self._wait] * 6 + [self._sense] * 3
        pick([*actions, self._declare, self._book, self._handle, self._switch_channel, self._restart])()

    def _send(self):
        pick = self.random.choice
        self.sent.append(
            self.send(
                pick([None, None, "same"]),
                urgency=pick([1, 2, 3, 3, 3, 3, 3, 3, 4, 5]),
                sender=pick(["ci"] * 8 + ["cron"] * 8 + ["pager"]),
                key=pick([None, None, None, "build"]),
                requested=pick([False] * 9 + [True]),
                max_wait=pick([None, None, 0, 120]),
                expires_in=pick([None, None, None, 600]),
            )
        )

    def _wait(self):
        self.wait(self.random.choice(["1s", "20s", "2m", "2m", "7m", "40m"]))

    def _sense(self):
        pick = self.random.choice
        self.work_in(
            pick(["Code", "Firefox", "Slack"]), locked=pick([False] * 4 + [True]), in_call=pick([False] * 9 + [True])
        )
        pick([self.stop_typing, self.silence, lambda: self.tell(Committed("app")), lambda: None])()

    def _declare(self):
        if self.random.random() < 0.7:
            self.mode = self.random.choice(["focus", "balanced", "balanced", "active"])
            self.tell(ChooseMode(Mode(self.mode)))
        else:
            self.block_until = self.now + 900
            self.tell(DeclareBlock(900))

    def _book(self):
        self._events += (CalendarEvent("Standup", self.now, self.now + 600),)
        self.tell(CalendarRead(self._events))

    def _handle(self):
        if held := list(self.engine.held.values()):
            ticket = self.random.choice(held)
            acts = [Withdraw(ticket.id), MarkRead(ticket.id), Dismiss(ticket.id), Snooze(ticket, self.now + 300)]
            self.tell(self.random.choice(acts))

    def _switch_channel(self):
        opening = OpenChannel("desktop", "local", ChannelKind.DESKTOP)
        self.tell(self.random.choice([opening, opening, CloseChannel("desktop")]))

    def _restart(self):
        self.engine.restore(self.engine.saved, [t for t in self.tickets.values() if t.status == "held" or t.paging])
        self.tell(Tick())


@pytest.fixture(scope="module")
def days():
    return [RandomDay(seed) for seed in range(40)]


def test_every_accepted_message_is_accounted_for_exactly_once(days):
    endings = Counter()
    for day in days:
        for id in day.sent:
            ends = [(status, reason) for _, status, reason in day.history[id] if status != "held"]
            assert len(ends) + (id in day.engine.held) == 1
            assert day.reason(id).endswith(".")
            endings.update(status for status, _ in ends)
    assert set(endings) == {"delivered", "expired", "dropped", "withdrawn"}


def test_nothing_that_is_held_has_been_forgotten():
    for day in (RandomDay(seed) for seed in range(10)):
        day.work_in("Code", locked=False)
        day._answer = lambda delivery, day=day: day.tell(Confirm(delivery.id))
        day.wait("10m")
        day.tell(OpenChannel("desktop", "local", ChannelKind.DESKTOP))
        day.tell(ShowEverything())
        assert day.engine.held == {}


def test_the_budget_is_never_overspent(days):
    limits_reached = 0
    for day in days:
        spent = Counter()
        for at, mode in day.paid:
            budget_day = (datetime.fromtimestamp(at, day.settings.zone) - timedelta(hours=7)).date()
            spent[budget_day] += 1
            allowance = {"balanced": 1, "active": 2}[mode]
            assert spent[budget_day] <= allowance
            limits_reached += spent[budget_day] == allowance
    assert limits_reached > 5


def test_nothing_passes_a_state_that_should_hold_it(days):
    states = set()
    for day in days:
        for delivery in day.deliveries:
            mode, in_block, locked, situation, asked_for = day.conditions[delivery.id]
            to_phone = delivery.channel == "phone"
            states.add(situation.state)
            assert to_phone or not locked
            for ticket in (ticket for ticket in delivery.tickets if ticket.sender != "pager"):
                assert mode != "focus"
                assert not in_block
                if ticket.urgency < 4:
                    assert not to_phone
                    assert situation.desk or situation.blind
                    assert situation.state not in ("in_meeting", "away")
                    assert not situation.quiet or ticket.id in asked_for
                if ticket.urgency == 4:
                    assert situation.state != "in_meeting" or situation.between_meetings
                    assert situation.state != "away" or to_phone
                    assert not situation.quiet or situation.desk
    assert len(states) == 6
