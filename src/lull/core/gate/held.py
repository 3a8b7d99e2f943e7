"""The life of each message, from its arrival to its end. dispatch.py decides when it goes."""

from lull.core.days import say_time
from lull.core.draft import DEFAULT_SENDER
from lull.core.gate.deadlines import Deadlines
from lull.core.gate.feedback import Feedback, Subject
from lull.core.gate.folding import covers, strengthen
from lull.core.gate.lanes import LaneKey
from lull.core.gate.send_queue import SendQueue
from lull.core.requests import Submit
from lull.core.saved_state import SavedState
from lull.core.step import Accepted, Change, Step
from lull.core.ticket import Ticket, fingerprint
from lull.core.vocabulary import LONG_AGO, Status
from lull.settings.gate import SenderRule
from lull.settings.schema import Settings

_NO_RULE = SenderRule()


class HeldMessages:
    def __init__(self, settings: Settings, saved: SavedState, feedback: Feedback, has_phone: bool) -> None:
        self.settings = settings
        self.saved = saved
        self.feedback = feedback
        self.has_phone = has_phone
        self.held: dict[str, Ticket] = {}
        self.paging: dict[str, Ticket] = {}
        self.to_screen = SendQueue()
        self.to_phone = SendQueue()
        self.expiries = Deadlines()
        self._by_key: dict[tuple[str, str], Ticket] = {}
        self._by_text: dict[tuple[str, int], Ticket] = {}
        self._pages: dict[tuple[str, str | int], Ticket] = {}
        self._reprieved: set[str] = set()

    def restore(self, ticket: Ticket) -> None:
        if ticket.status == Status.HELD:
            self._hold(ticket)
        if ticket.paging:
            self.page(ticket)

    def reconfigure(self, settings: Settings) -> None:
        """Sort everything into lanes again, as the rules for its sender may have changed."""
        self.settings = settings
        for queue, tickets in ((self.to_screen, self.held), (self.to_phone, self.paging)):
            for ticket in tickets.values():
                if ticket.id not in queue.carrying:
                    queue.remove(ticket.id)
                    self.queue(ticket, queue)

    def admit(self, request: Submit, step: Step) -> tuple[Ticket, str]:
        """The new ticket, and a note on how it was changed on the way in."""
        ticket, note = self._issue(request, step.at)
        step.accepted.append(Accepted(ticket, request.draft))
        twin = None if request.delayed else self._twin_of(ticket)
        if twin and covers(twin, ticket):
            self._fold(ticket, twin, step)
            return ticket, note
        if twin:
            strengthen(ticket, twin, self.settings.gate)
            self._take_over(ticket, twin, "Folded into", step)
        elif ticket.key and (earlier := self._by_key.get((ticket.sender, ticket.key))):
            self._take_over(ticket, earlier, "Replaced by", step)
        if ticket.sender in self.settings.break_through and (page := self._pages.get(_subject(ticket))):
            self.stop_repeating(page.id, step)
        self._set_default_expiry(ticket, step.at)
        self._hold(ticket)
        self._page_if_urgent(ticket)
        return ticket, note

    def snooze(self, ticket: Ticket, until: float | None, step: Step) -> None:
        ticket = self.held.get(ticket.id) or self.paging.get(ticket.id) or ticket
        self._release(ticket)
        self.stop_paging(ticket)
        ticket.status, ticket.reminder = Status.HELD, True
        ticket.not_before, ticket.after_meeting = until, until is None
        self._set_default_expiry(ticket, step.at)
        self._hold(ticket)
        self._page_if_urgent(ticket)
        step.changes.append(Change(ticket, Status.HELD, self.why_parked(ticket, step.at)))

    def end(self, id: str, status: Status, reason: str, step: Step) -> None:
        """End a message for good: if a channel has shown it already, that only stops the phone."""
        if ticket := self.held.get(id):
            self.stop_paging(ticket)
            self.close(ticket, status, reason, step)
        else:
            self.stop_repeating(id, step)

    def stop_repeating(self, id: str, step: Step) -> None:
        """The phone is no longer owed a message that has been shown."""
        if id not in self.held and (ticket := self.paging.get(id)):
            self.stop_paging(ticket)
            step.changes.append(Change(ticket, ticket.status, None))

    def close(self, ticket: Ticket, status: Status, reason: str, step: Step, delivery: str | None = None) -> None:
        self._release(ticket)
        ticket.status = status
        step.changes.append(Change(ticket, status, reason, delivery))

    def expire(self, step: Step) -> None:
        for id in self.expiries.pop_due(step.at):
            ticket = self.held.get(id) or self.paging.get(id)
            if ticket is None or id in self.to_screen.carrying:
                continue
            after_mute = self._muted_until(ticket) + self.settings.gate.expiry
            if step.at < after_mute and not ticket.own_expiry:
                self.expiries.set(id, after_mute)
            elif self.saved.budget_exhausted and not ticket.own_expiry and not self.traits(ticket).is_free:
                self._reprieved.add(id)
            else:
                self.end(id, Status.EXPIRED, "It expired before there was a good moment.", step)

    def end_reprieve(self, now: float) -> None:
        for id in sorted(self._reprieved):
            self.expiries.set(id, now)
        self._reprieved.clear()

    def queue(self, ticket: Ticket, queue: SendQueue, not_before: float = LONG_AGO) -> None:
        until = max(not_before, ticket.not_before or LONG_AGO, self._muted_until(ticket))
        if until > LONG_AGO or ticket.after_meeting:
            queue.backlog.park(ticket, self.traits(ticket), until if until > LONG_AGO else None)
        else:
            queue.backlog.add(ticket, self.traits(ticket))
        if ticket.expires_at is not None:
            self.expiries.set(ticket.id, ticket.expires_at)

    def page(self, ticket: Ticket) -> None:
        ticket.paging = True
        self.paging[ticket.id] = self._pages[_subject(ticket)] = ticket
        self.queue(ticket, self.to_phone)

    def set_phone(self, has_phone: bool, step: Step) -> None:
        if has_phone == self.has_phone:
            return
        self.has_phone = has_phone
        for ticket in self.held.values():
            if not ticket.paging:
                self._page_if_urgent(ticket)
        if not has_phone:
            for ticket in list(self.paging.values()):
                self.stop_paging(ticket)
                step.changes.append(Change(ticket, ticket.status, None))

    def stop_paging(self, ticket: Ticket) -> None:
        ticket.paging = False
        if self.paging.pop(ticket.id, None):
            self.to_phone.remove(ticket.id)
        if self._pages.get(_subject(ticket)) is ticket:
            del self._pages[_subject(ticket)]

    def traits(self, ticket: Ticket) -> LaneKey:
        rule = self.settings.senders.get(ticket.sender, _NO_RULE)
        return LaneKey(
            ticket.urgency,
            requested=ticket.requested,
            scheduled=ticket.scheduled is not None,
            reminder=ticket.reminder,
            at_break=ticket.at_break,
            own_wait=ticket.max_wait is not None,
            breaks_through=ticket.sender in self.settings.break_through,
            digest_only=rule.digest_only,
            during_focus=rule.during_focus,
        )

    def why_parked(self, ticket: Ticket, now: float) -> str:
        muted_until = self._muted_until(ticket)
        if muted_until > max(now, ticket.not_before or now):
            return f"You muted its sender until {say_time(muted_until, now, self.settings.zone)}."
        if ticket.not_before is None:
            return "You put it off until the meeting is over."
        who = "You put it off" if ticket.reminder else "Its sender delayed it"
        until = f"{who} until {say_time(ticket.not_before, now, self.settings.zone)}"
        if ticket.expires_at is not None and ticket.expires_at <= ticket.not_before:
            return f"{until}, but it expires at {say_time(ticket.expires_at, now, self.settings.zone)}."
        return f"{until}."

    def _issue(self, request: Submit, now: float) -> tuple[Ticket, str]:
        draft = request.draft
        sender = draft.sender or DEFAULT_SENDER
        sent_at = min(now, request.sent_at or now)
        delay = max(0.0, (request.not_before or now) - now) if request.delayed else 0.0
        ticket = Ticket(
            request.id,
            sender,
            draft.urgency,
            draft.key,
            fingerprint(draft),
            created_at=sent_at,
            waiting_since=self.saved.time_present + delay,
            expires_at=None if draft.expires_in is None else sent_at + draft.expires_in,
            own_expiry=draft.expires_in is not None,
            max_wait=draft.max_wait,
            requested=draft.requested,
            scheduled=request.scheduled,
            reminder=request.after_meeting or (request.not_before is not None and not request.delayed),
            not_before=request.not_before,
            after_meeting=request.after_meeting,
            at_break=request.at_break,
        )
        rule = self.settings.senders.get(sender, _NO_RULE)
        ticket.urgency = min(max(draft.urgency, rule.min_urgency), rule.max_urgency)
        if ticket.urgency != draft.urgency:
            return ticket, f"Your rule for its sender changed urgency {draft.urgency} to {ticket.urgency}. "
        may_be_quieted = ticket.urgency in (2, 3) and not (ticket.scheduled or ticket.reminder)
        if may_be_quieted and (reason := self.feedback.quiets(Subject.of(sender, draft.key, ticket.id), now)):
            ticket.urgency = rule.min_urgency
            return ticket, f"{reason} "
        return ticket, ""

    def _twin_of(self, ticket: Ticket) -> Ticket | None:
        """The held message to fold with. A key replaces instead, but saying the same again must not end a snooze."""
        twin = self._by_text.get((ticket.sender, ticket.fingerprint))
        if twin is None or ticket.reminder or ticket.scheduled or twin.id in self.to_screen.carrying:
            return None
        return twin if twin.reminder or not (twin.key or twin.not_before) else None

    def _take_over(self, ticket: Ticket, earlier: Ticket, verb: str, step: Step) -> None:
        ticket.waiting_since = earlier.waiting_since
        if ticket.fingerprint == earlier.fingerprint and not ticket.scheduled:
            ticket.count += earlier.count
        self.end(earlier.id, Status.DROPPED, f"{verb} the newer message {ticket.id}.", step)

    def _fold(self, ticket: Ticket, twin: Ticket, step: Step) -> None:
        self._set_default_expiry(ticket, step.at)
        twin.count += 1
        if twin.expires_at is not None and (ticket.expires_at is None or ticket.expires_at > twin.expires_at):
            twin.expires_at, twin.own_expiry = ticket.expires_at, ticket.own_expiry
            self._reprieved.discard(twin.id)
            self.expiries.discard(twin.id)
            if twin.expires_at is not None:
                self.expiries.set(twin.id, twin.expires_at)
        ticket.status = Status.DROPPED
        reason = f"Folded into the held message {twin.id}, which says the same."
        step.changes += [Change(twin, Status.HELD, None), Change(ticket, Status.DROPPED, reason)]

    def _set_default_expiry(self, ticket: Ticket, now: float) -> None:
        if not ticket.own_expiry:
            lapses_at = max(now, ticket.not_before or now) + self.settings.gate.expiry
            ticket.expires_at = lapses_at if ticket.urgency <= 3 and not ticket.reminder else None

    def _muted_until(self, ticket: Ticket) -> float:
        muted_until = self.settings.senders.get(ticket.sender, _NO_RULE).muted_until
        return LONG_AGO if muted_until is None else muted_until.timestamp()

    def _page_if_urgent(self, ticket: Ticket) -> None:
        phone = self.settings.phone
        wanted = phone.briefing if ticket.scheduled == "briefing" else self.traits(ticket).is_urgent
        if wanted and self.has_phone:
            self.page(ticket)

    def _hold(self, ticket: Ticket) -> None:
        self.held[ticket.id] = ticket
        self._by_text[ticket.sender, ticket.fingerprint] = ticket
        if ticket.key:
            self._by_key[ticket.sender, ticket.key] = ticket
        self.queue(ticket, self.to_screen)

    def _release(self, ticket: Ticket) -> None:
        self.held.pop(ticket.id, None)
        self.to_screen.remove(ticket.id)
        self._reprieved.discard(ticket.id)
        if not ticket.paging:
            self.expiries.discard(ticket.id)
        if self._by_text.get((ticket.sender, ticket.fingerprint)) is ticket:
            del self._by_text[ticket.sender, ticket.fingerprint]
        if ticket.key and self._by_key.get((ticket.sender, ticket.key)) is ticket:
            del self._by_key[ticket.sender, ticket.key]


def _subject(ticket: Ticket) -> tuple[str, str | int]:
    return ticket.sender, ticket.key or ticket.fingerprint
