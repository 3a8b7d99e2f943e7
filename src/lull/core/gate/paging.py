"""Paging: getting an urgent message to the phone when the screen may not have reached the user.

An urgent message waits for the screen and for the phone at once. The first to confirm it makes it `delivered`, but a
pop-up does not prove that anyone saw it, so a page can outlive that status. It ends only on evidence that the user has
the message. For most messages a pop-up at an attended desk is enough, or one send to the phone. A `break_through`
message needs more: input after its pop-up (the user may have just walked off), or an acknowledgement. Until then it
repeats on the phone.

The table below holds every transition but two: `Pager.start` enters QUEUED, and `Pager.stop` leaves any state when the
message is read, dismissed, snoozed, replaced, withdrawn or expired. An event with no row changes nothing. Only whether
a page is open is stored, as `Ticket.paging`, so after a restart a delivered message's page resumes as UNSEEN.
"""

from enum import Enum, auto

from lull.core.draft import is_from_app
from lull.core.gate.deadlines import Deadlines
from lull.core.gate.send_queue import SendQueue
from lull.core.gate.senders import lane_key
from lull.core.step import Change, Delivery, Step
from lull.core.ticket import Ticket
from lull.core.vocabulary import Status
from lull.settings.schema import Settings


class PageState(Enum):
    QUEUED = auto()
    """No channel has shown the message yet."""
    UNSEEN = auto()
    """It popped up on an unattended desktop."""
    AWAITING_INPUT = auto()
    """It popped up at the user's desk, which has had no input since."""
    REPEATING = auto()


class PageEvent(Enum):
    SHOWN_AT_DESK = auto()
    SHOWN_UNATTENDED = auto()
    SENT_TO_PHONE = auto()
    BACK_AT_DESK = auto()
    INPUT = auto()


DONE = None

TRANSITIONS: dict[tuple[PageState, PageEvent], tuple[PageState | None, PageState | None]] = {
    # (state, event): (the next state of most messages, that of a break_through message)
    (PageState.QUEUED, PageEvent.SHOWN_AT_DESK): (DONE, PageState.AWAITING_INPUT),
    (PageState.QUEUED, PageEvent.SHOWN_UNATTENDED): (PageState.UNSEEN, PageState.UNSEEN),
    (PageState.QUEUED, PageEvent.SENT_TO_PHONE): (DONE, PageState.REPEATING),
    (PageState.UNSEEN, PageEvent.BACK_AT_DESK): (DONE, PageState.REPEATING),
    (PageState.UNSEEN, PageEvent.SENT_TO_PHONE): (DONE, PageState.REPEATING),
    (PageState.AWAITING_INPUT, PageEvent.INPUT): (DONE, DONE),
    (PageState.AWAITING_INPUT, PageEvent.SENT_TO_PHONE): (DONE, PageState.REPEATING),
    (PageState.REPEATING, PageEvent.SENT_TO_PHONE): (DONE, PageState.REPEATING),
}


class Pager:
    """The open pages, their states, and the phone's queue. Nothing else sets `Ticket.paging`."""

    def __init__(self, settings: Settings, expiries: Deadlines, has_phone: bool) -> None:
        self.has_phone = has_phone
        self.tickets: dict[str, Ticket] = {}
        self.queue = SendQueue(settings, expiries)
        self._entered: dict[PageState, dict[str, float]] = {state: {} for state in PageState}
        """The ids of the messages in each state, and when each entered it."""
        self._by_subject: dict[tuple[str, str | int], Ticket] = {}

    def wants(self, ticket: Ticket) -> bool:
        settings = self.queue.settings
        if is_from_app(ticket.sender, ticket.key) and not settings.apps.to_phone:
            return False
        wanted = settings.phone.briefing if ticket.scheduled == "briefing" else lane_key(ticket, settings).is_urgent
        return wanted and self.has_phone

    def start(self, ticket: Ticket) -> None:
        ticket.paging = True
        self.tickets[ticket.id] = self._by_subject[_subject(ticket)] = ticket
        state = PageState.QUEUED if ticket.status == Status.HELD else PageState.UNSEEN
        self._entered[state][ticket.id] = ticket.created_at
        self.queue.add(ticket)

    def stop(self, ticket: Ticket) -> None:
        """The caller records the change."""
        ticket.paging = False
        if self.tickets.pop(ticket.id, None):
            self.queue.remove(ticket.id)
            del self._entered[self._state_of(ticket.id)][ticket.id]
        if self._by_subject.get(_subject(ticket)) is ticket:
            del self._by_subject[_subject(ticket)]

    def stop_and_record(self, ticket: Ticket, step: Step) -> None:
        self.stop(ticket)
        step.changes.append(Change(ticket, ticket.status, None))

    def give_way_to(self, newer: Ticket, step: Step) -> None:
        """Stop repeating an earlier message on the same subject, or every repeat of an alarm would add a page."""
        earlier = self._by_subject.get(_subject(newer))
        if earlier and earlier.status != Status.HELD and self._breaks_through(newer):
            self.stop_and_record(earlier, step)

    def shown(self, ticket: Ticket, delivery: Delivery) -> None:
        if ticket.paging:
            self._apply(
                ticket, PageEvent.SHOWN_AT_DESK if delivery.attended else PageEvent.SHOWN_UNATTENDED, delivery.at
            )

    def sent_to_phone(self, ticket: Ticket, now: float) -> None:
        self._apply(ticket, PageEvent.SENT_TO_PHONE, now)
        if ticket.paging:
            self.queue.add(ticket, not_before=now + self.queue.settings.phone.repeat_every)

    def back_at_desk(self, step: Step) -> None:
        """The user now sees the pop-ups that stayed on screen."""
        self._apply_to_all(list(self._entered[PageState.UNSEEN]), PageEvent.BACK_AT_DESK, step)

    def saw_input(self, input_at: float, step: Step) -> None:
        seen = [id for id, shown_at in self._entered[PageState.AWAITING_INPUT].items() if input_at > shown_at]
        self._apply_to_all(seen, PageEvent.INPUT, step)

    def _apply_to_all(self, ids: list[str], event: PageEvent, step: Step) -> None:
        for ticket in [self.tickets[id] for id in ids]:
            self._apply(ticket, event, step.at)
            if not ticket.paging:
                step.changes.append(Change(ticket, ticket.status, None))

    def _apply(self, ticket: Ticket, event: PageEvent, at: float) -> None:
        state = self._state_of(ticket.id)
        usual, breaking_through = TRANSITIONS.get((state, event), (state, state))
        following = breaking_through if self._breaks_through(ticket) else usual
        if following is None:
            self.stop(ticket)
        elif following != state:
            del self._entered[state][ticket.id]
            self._entered[following][ticket.id] = at

    def _state_of(self, id: str) -> PageState:
        return next(state for state, ids in self._entered.items() if id in ids)

    def _breaks_through(self, ticket: Ticket) -> bool:
        return ticket.sender in self.queue.settings.break_through


def _subject(ticket: Ticket) -> tuple[str, str | int]:
    return ticket.sender, ticket.key or ticket.fingerprint
