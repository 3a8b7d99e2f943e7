"""The held messages: admitting, folding, snoozing and ending them. dispatch.py decides when they go."""

from collections.abc import Mapping

from lull.core.days import say_time
from lull.core.draft import DEFAULT_SENDER, LULL, TEST_KEY, Draft
from lull.core.gate.deadlines import Deadlines
from lull.core.gate.feedback import Feedback, Subject
from lull.core.gate.folding import covers, strengthen
from lull.core.gate.lifecycle import MessageEvent, allows, move
from lull.core.gate.paging import Pager
from lull.core.gate.send_queue import SendQueue
from lull.core.gate.senders import apply_rule, attach_match, lane_key, muted_until, rule_for, ruled_urgency
from lull.core.matching import RuleMatch, Wording, first_match
from lull.core.requests import Snooze, Submit
from lull.core.saved_state import SavedState
from lull.core.step import Accepted, Change, Repeat, Step
from lull.core.ticket import Ticket, fingerprint
from lull.core.vocabulary import Status
from lull.settings.schema import Settings

DROPPED_BY_RULE = "One of your rules dropped it."
TRIED = (
    "The desktop took its pop-up, but cannot tell whether it showed. It stays held until another channel shows it,"
    " or you confirm the test pop-up of `lull setup`."
)
TEST_TRIED = "The desktop took it, but cannot tell whether it showed. Say whether you saw it."


class HeldMessages:
    """Owns the ticket of every held message, the screen's queue and the pager."""

    def __init__(self, settings: Settings, saved: SavedState, feedback: Feedback, has_phone: bool) -> None:
        self.settings = settings
        self.saved = saved
        self.feedback = feedback
        self.held: dict[str, Ticket] = {}
        self.expiries = Deadlines()
        self.to_screen = SendQueue(settings, self.expiries)
        self.pager = Pager(settings, self.expiries, has_phone)
        self._by_key: dict[tuple[str, str], Ticket] = {}
        self._by_text: dict[tuple[str, int], Ticket] = {}
        self._expiry_deferred: set[str] = set()
        """Past their default expiry, but kept until the budget has refilled and there has been a break."""
        self._failure_recorded: set[str] = set()
        self._rule_changed: set[str] = set()

    def find(self, id: str) -> Ticket | None:
        return self.held.get(id) or self.pager.tickets.get(id)

    def open_tickets(self) -> list[Ticket]:
        """Those that are held, or delivered and still paging."""
        return list((self.held | self.pager.tickets).values())

    def due_test(self) -> Ticket | None:
        """The test message, if its time has come and no channel has had it."""
        test = self._by_key.get((LULL, TEST_KEY))
        return test if test and not test.tried and self.to_screen.lanes.lane_of(test.id) else None

    def restore(self, ticket: Ticket) -> None:
        if ticket.status == Status.HELD:
            self._hold(ticket)
        if ticket.paging:
            self.pager.start(ticket)
        elif ticket.status == Status.HELD:
            self._page_if_urgent(ticket)
        self._check_rule(ticket)

    def discard(self, id: str) -> None:
        """Let go of a ticket and record nothing, because the store has no such message or has it otherwise."""
        if ticket := self.find(id):
            self.pager.stop(ticket)
            self._release(ticket)

    def reconfigure(self, settings: Settings) -> None:
        self.settings = settings
        self.to_screen.reconfigure(settings, self.held.values())
        self.pager.queue.reconfigure(settings, self.pager.tickets.values())
        for ticket in self.open_tickets():
            self._check_rule(ticket)

    def apply_sender_rules(self, step: Step) -> None:
        """Bring a floor or a cap that was set, changed or lifted to the messages that arrived before."""
        while self._rule_changed:
            if (ticket := self.find(self._rule_changed.pop())) is None:
                continue
            was_urgent = ticket.urgency >= 4
            if reason := apply_rule(ticket, self.settings):
                self._requeue(ticket, was_urgent, reason, step)

    def apply_text_rules(self, matches: Mapping[str, RuleMatch | None], step: Step) -> None:
        """Bring a rule on text that was added, changed or removed to the messages that arrived before."""
        for id, match in matches.items():
            if (ticket := self.held.get(id)) is None:
                continue
            was_urgent, was_digest_only = ticket.urgency >= 4, ticket.digest_only
            is_news = attach_match(ticket, match)
            if match and match.rule.drop:
                self.end(id, MessageEvent.DROPPED_BY_RULE, DROPPED_BY_RULE, step)
            elif is_news:
                had_urgency = ticket.urgency
                reason = apply_rule(ticket, self.settings)
                if reason and not ticket.rule_urgency:
                    reason = f"Your rules no longer give it urgency {had_urgency}, so it is {ticket.urgency}."
                if ticket.digest_only != was_digest_only and not ticket.reminder:
                    keep = "now keep" if ticket.digest_only else "no longer keep"
                    reason = f"Your rules {keep} it for the briefing or the review. {reason or ''}".rstrip()
                self._requeue(ticket, was_urgent, reason, step)

    def _requeue(self, ticket: Ticket, was_urgent: bool, reason: str | None, step: Step) -> None:
        """Put a ticket where it belongs after a rule has changed it."""
        if was_urgent != (ticket.urgency >= 4):
            self._set_default_expiry(ticket, step.at)
            self._reset_expiry(ticket)
        if self.pager.wants(ticket) and ticket.paging:
            self.pager.queue.requeue(ticket)
        elif self.pager.has_phone:
            self.pager.stop(ticket)
        if ticket.status == Status.HELD:
            self.to_screen.requeue(ticket)
            self._page_if_urgent(ticket)
        step.changes.append(Change(ticket, ticket.status, reason if ticket.status == Status.HELD else None))

    def admit(self, request: Submit, step: Step) -> tuple[Ticket, str]:
        """The new ticket, and a note on how it was changed on the way in."""
        ticket, draft = self._make_ticket(request, step.at), request.draft
        wording = Wording(ticket.sender, draft.title, draft.content, ticket.scheduled is not None, ticket.reminder)
        attach_match(ticket, match := first_match(self.settings.rules, wording))
        note = self._set_urgency(ticket, draft, step.at)
        step.accepted.append(Accepted(ticket, draft))
        if match and match.rule.drop:
            move(ticket, MessageEvent.DROPPED_BY_RULE, DROPPED_BY_RULE, step)
            return ticket, note
        if newer := request.replaced_by or self._newer_than(ticket, step.at):
            move(ticket, MessageEvent.SUPERSEDED, f"Replaced by the newer message {newer}.", step)
            return ticket, note
        duplicate = None if request.delayed else self._duplicate_of(ticket)
        if duplicate and covers(duplicate, ticket):
            self._fold(ticket, duplicate, step)
            return ticket, note
        if duplicate:
            strengthen(ticket, duplicate, self.settings.gate)
            self._supersede(ticket, duplicate, "Folded into", step)
        elif ticket.key and (earlier := self._by_key.get((ticket.sender, ticket.key))):
            self._supersede(ticket, earlier, "Replaced by", step)
        self.pager.give_way_to(ticket, step)
        self._set_default_expiry(ticket, step.at)
        self._hold(ticket)
        self._page_if_urgent(ticket)
        return ticket, note

    def snooze(self, request: Snooze, step: Step) -> None:
        ticket, until = self.find(request.ticket.id) or request.ticket, request.until
        if not allows(ticket.status, MessageEvent.SNOOZED):
            return
        self._release(ticket)
        self.pager.stop(ticket)
        ticket.reminder, ticket.not_before, ticket.after_meeting = True, until, until is None
        ticket.timer_began = step.at if request.is_timer else None
        ticket.tried = False
        apply_rule(ticket, self.settings)
        self._set_default_expiry(ticket, step.at)
        move(ticket, MessageEvent.SNOOZED, self.why_parked(ticket, step.at), step)
        self._hold(ticket)
        self._page_if_urgent(ticket)

    def undismiss(self, ticket: Ticket, step: Step) -> None:
        """Hold it again, with the wait and the expiry that it had."""
        if ticket.id in self.held or not allows(ticket.status, MessageEvent.UNDISMISSED):
            return
        move(ticket, MessageEvent.UNDISMISSED, "You undid the dismissal.", step)
        if newer := self._by_key.get((ticket.sender, ticket.key or "")):
            move(ticket, MessageEvent.SUPERSEDED, f"Replaced by the newer message {newer.id}.", step)
        else:
            self.restore(ticket)

    def hold_again(self, ticket: Ticket, step: Step) -> None:
        """It waits as it did before, unless a newer message has its key by now."""
        is_replaced = ticket.key is not None and (ticket.sender, ticket.key) in self._by_key
        if allows(ticket.status, MessageEvent.READ_UNDONE) and not is_replaced and not self.find(ticket.id):
            move(ticket, MessageEvent.READ_UNDONE, "You undid marking it as read.", step)
            self._hold(ticket)
            self._page_if_urgent(ticket)

    def end(self, id: str, event: MessageEvent, reason: str, step: Step) -> None:
        """End a message and its page. One that was delivered already keeps its status."""
        if (ticket := self.find(id)) is None:
            return
        if allows(ticket.status, event):
            self.pager.stop(ticket)
            self._release(ticket)
            move(ticket, event, reason, step)
        else:
            self.pager.stop_and_record(ticket, step)

    def mark_delivered(self, ticket: Ticket, reason: str, delivery_id: str, step: Step) -> None:
        """A channel confirmed it. Its page, if it has one, may go on."""
        self._release(ticket)
        move(ticket, MessageEvent.CONFIRMED, reason, step, delivery_id)

    def mark_tried(self, ticket: Ticket, delivery_id: str, step: Step) -> None:
        """An unconfirmed channel took it. The test goes nowhere else, or the answer could be about either."""
        ticket.tried = True
        if ticket.is_test:
            self._reset_expiry(ticket)
        else:
            self.to_screen.add(ticket)
        step.changes.append(Change(ticket, Status.HELD, TEST_TRIED if ticket.is_test else TRIED, delivery_id))

    def record_failure(self, ticket: Ticket, cause: str, step: Step) -> None:
        """Only a message's first failed delivery gets a line, or its history would grow with every try."""
        if ticket.status == Status.HELD and ticket.id not in self._failure_recorded:
            self._failure_recorded.add(ticket.id)
            step.changes.append(Change(ticket, Status.HELD, f"{cause} Lull will try again."))

    def expire(self, step: Step) -> None:
        for id in self.expiries.pop_due(step.at):
            ticket = self.find(id)
            if ticket is None or id in self.to_screen.delivery_of:
                continue
            after_mute = muted_until(ticket, self.settings) + self.settings.gate.expiry
            awaits_budget = self.saved.budget_exhausted and not lane_key(ticket, self.settings).needs_no_budget
            if step.at < after_mute and not ticket.own_expiry:
                self.expiries.set(id, after_mute)
            elif awaits_budget and not ticket.own_expiry:
                self._expiry_deferred.add(id)
            else:
                before = "any channel confirmed it" if ticket.tried else "there was a good moment"
                self.end(id, MessageEvent.EXPIRED, f"It expired before {before}.", step)

    def resume_expiries(self, now: float) -> None:
        for id in sorted(self._expiry_deferred):
            self.expiries.set(id, now)
        self._expiry_deferred.clear()

    def set_phone(self, has_phone: bool, step: Step) -> None:
        if has_phone == self.pager.has_phone:
            return
        self.pager.has_phone = has_phone
        for ticket in self.held.values():
            self._page_if_urgent(ticket)
        if not has_phone:
            for ticket in list(self.pager.tickets.values()):
                self.pager.stop_and_record(ticket, step)

    def why_parked(self, ticket: Ticket, now: float) -> str:
        mute_ends = muted_until(ticket, self.settings)
        if mute_ends > max(now, ticket.not_before or now):
            return f"You muted its sender until {say_time(mute_ends, now, self.settings.zone)}."
        if ticket.not_before is None:
            return "You put it off until the meeting is over."
        who = "You put it off" if ticket.reminder else "Its sender delayed it"
        until = f"{who} until {say_time(ticket.not_before, now, self.settings.zone)}"
        if ticket.expires_at is not None and ticket.expires_at <= ticket.not_before:
            return f"{until}, but it expires at {say_time(ticket.expires_at, now, self.settings.zone)}."
        return f"{until}."

    def _make_ticket(self, request: Submit, now: float) -> Ticket:
        draft = request.draft
        sender = draft.sender or DEFAULT_SENDER
        sent_at = min(now, request.sent_at or now)
        delay = max(0.0, (request.not_before or now) - now) if request.delayed else 0.0
        return Ticket(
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
            timer_began=now if request.is_timer else None,
            prompt=request.prompt,
        )

    def _set_urgency(self, ticket: Ticket, draft: Draft, now: float) -> str:
        """Apply the user's rules and ratings to a new ticket. Returns a note on what they changed."""
        if reason := apply_rule(ticket, self.settings):
            return f"{reason} "
        may_be_quieted = ticket.urgency in (2, 3) and not (ticket.scheduled or ticket.reminder or ticket.rule_urgency)
        subject = Subject.of(ticket.sender, draft.key, ticket.id, draft.title, draft.content)
        if may_be_quieted and (reason := self.feedback.quiets(subject, now)):
            ticket.urgency = rule_for(ticket.sender, self.settings).min_urgency
            return f"{reason} "
        return ""

    def _check_rule(self, ticket: Ticket) -> None:
        if ruled_urgency(ticket, self.settings) != ticket.urgency:
            self._rule_changed.add(ticket.id)

    def _newer_than(self, ticket: Ticket, now: float) -> str | None:
        """The id of a held message with the same key that overtook this one while it lay in an outbox."""
        held = self._by_key.get((ticket.sender, ticket.key)) if ticket.key else None
        return held.id if held and ticket.created_at < held.created_at <= now else None

    def _duplicate_of(self, ticket: Ticket) -> Ticket | None:
        """The held message to fold with. One with a key is replaced instead, unless that would end its snooze."""
        duplicate = self._by_text.get((ticket.sender, ticket.fingerprint))
        if duplicate is None or ticket.reminder or ticket.scheduled or duplicate.id in self.to_screen.delivery_of:
            return None
        return duplicate if duplicate.reminder or not (duplicate.key or duplicate.not_before) else None

    def _supersede(self, ticket: Ticket, earlier: Ticket, verb: str, step: Step) -> None:
        ticket.waiting_since = earlier.waiting_since
        if ticket.fingerprint == earlier.fingerprint and not ticket.scheduled:
            ticket.count += earlier.count
            step.repeats.append(Repeat(earlier.id, ticket.id))
        self.end(earlier.id, MessageEvent.SUPERSEDED, f"{verb} the newer message {ticket.id}.", step)

    def _fold(self, ticket: Ticket, duplicate: Ticket, step: Step) -> None:
        self._set_default_expiry(ticket, step.at)
        duplicate.count += 1
        if duplicate.tried:  # Said again, it may pop up again, as it would had the first been delivered.
            duplicate.tried = False
            self.to_screen.requeue(duplicate)
        if duplicate.expires_at is not None and (ticket.expires_at is None or ticket.expires_at > duplicate.expires_at):
            duplicate.expires_at, duplicate.own_expiry = ticket.expires_at, ticket.own_expiry
            self._reset_expiry(duplicate)
        step.repeats.append(Repeat(ticket.id, duplicate.id))
        step.changes.append(Change(duplicate, Status.HELD, None))
        move(
            ticket, MessageEvent.SUPERSEDED, f"Folded into the held message {duplicate.id}, which says the same.", step
        )

    def _reset_expiry(self, ticket: Ticket) -> None:
        self._expiry_deferred.discard(ticket.id)
        self.expiries.discard(ticket.id)
        if ticket.expires_at is not None:
            self.expiries.set(ticket.id, ticket.expires_at)

    def _set_default_expiry(self, ticket: Ticket, now: float) -> None:
        if not ticket.own_expiry:
            lapses_at = max(now, ticket.not_before or now) + self.settings.gate.expiry
            ticket.expires_at = lapses_at if ticket.urgency <= 3 and not ticket.reminder else None

    def _page_if_urgent(self, ticket: Ticket) -> None:
        if not ticket.paging and self.pager.wants(ticket):
            self.pager.start(ticket)

    def _hold(self, ticket: Ticket) -> None:
        self.held[ticket.id] = ticket
        self._by_text[ticket.sender, ticket.fingerprint] = ticket
        if ticket.key:
            self._by_key[ticket.sender, ticket.key] = ticket
        self.to_screen.add(ticket)

    def _release(self, ticket: Ticket) -> None:
        self.held.pop(ticket.id, None)
        self.to_screen.remove(ticket.id)
        self._expiry_deferred.discard(ticket.id)
        self._failure_recorded.discard(ticket.id)
        if not ticket.paging:
            self.expiries.discard(ticket.id)
        if self._by_text.get((ticket.sender, ticket.fingerprint)) is ticket:
            del self._by_text[ticket.sender, ticket.fingerprint]
        if ticket.key and self._by_key.get((ticket.sender, ticket.key)) is ticket:
            del self._by_key[ticket.sender, ticket.key]
