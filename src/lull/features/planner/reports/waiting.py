"""Who is waiting on the user: blocked agents, then reviews and their own pull requests, then questions."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple
from zlib import crc32

from lull.client.reports import AGENT_NAMES
from lull.core.draft import APP_SENDER, LULL, STRATEGIST, is_from_app
from lull.features.agents.store import AgentRun
from lull.features.github.search import SENDER, Concern, Reason
from lull.markdown import plain
from lull.settings.fields import DAY
from lull.settings.schema import Settings
from lull.store.database import Database
from lull.store.messages import Message, find_message
from lull.text import count, shorten

QUESTIONS_STAND_FOR = 7 * DAY
MOST_QUESTIONS = 50

_ASKS = re.compile(r"\?(?![\w=&])|[？؟]")
_QUESTIONS = """
    SELECT * FROM messages WHERE created_at >= :since AND scheduled IS NULL AND NOT reminder
      AND sender NOT IN (:lull, :strategist) AND status IN ('held', 'delivered', 'expired') AND iif(
        json_array_length(choices) > 0,
        answer IS NULL AND status != 'expired' AND coalesce(expires_at, :now) >= :now,
        unread AND substr(content, 1, 1000) GLOB '*[?？؟]*'
          AND urgency > 1 AND NOT digest_only AND sender NOT IN (SELECT value FROM json_each(:quieted))
      )
    ORDER BY urgency DESC, seq DESC LIMIT :most
"""


class Waiting(NamedTuple):
    kind: Literal["agent", "github", "question"]
    who: str
    what: str
    since: float
    url: str | None = None
    message: Message | None = None
    terminal: str | None = None
    """The id of a run whose terminal can be brought to the front."""

    @property
    def key(self) -> str:
        return f"waiting-{crc32(ascii((self.who, self.url or self.since, self.what)).encode()):08x}"

    @property
    def app(self) -> str | None:
        """The app or site whose notification it was."""
        message = self.message
        return message.sender.removeprefix(APP_SENDER) if message and is_from_app(message.sender, message.key) else None


def say_waiting(waiting: Iterable[Waiting]) -> list[str]:
    """In the form in which forgetting looks for quotes. Reports keep no app's text, so those are counted."""
    lines = Counter((each.app, "" if each.app else shorten(f"{each.who}: {each.what}", 140)) for each in waiting)
    return [line or f"{count(number, 'question')} in {shorten(app or '', 40)}" for (app, line), number in lines.items()]


def gather_waiting(
    db: Database, runs: Iterable[AgentRun], concerns: Iterable[Concern], settings: Settings, now: float
) -> list[Waiting]:
    """A question mark in what the user has quieted, such as a newsletter, keeps nobody waiting."""
    agents = [_agent(db, run) for run in sorted(runs, key=lambda run: run.since) if run.state == "blocked"]
    listed = {waiting.message.id for waiting in agents if waiting.message}
    quieted = [
        sender
        for sender, rule in settings.senders.items()
        if rule.digest_only or (rule.muted_until and rule.muted_until.timestamp() > now)
    ]
    wanted = {"since": now - QUESTIONS_STAND_FOR, "now": now, "most": MOST_QUESTIONS, "quieted": json.dumps(quieted)}
    found = map(Message.from_row, db.query(_QUESTIONS, {**wanted, "lull": LULL, "strategist": STRATEGIST}))
    questions = [
        Waiting("question", message.title or message.sender, _text(message), message.created_at, message.url, message)
        for message in found
        if message.id not in listed
        and message.sender != SENDER
        and (message.choices or _ASKS.search(message.content, 0, 1000))
    ]
    github = [Waiting("github", c.reason.label, c.text, c.updated_at, c.url) for c in concerns]
    # An issue may stay assigned for months, and nobody is held up by it as by a question.
    issues = [each for each in github if each.who == Reason.ASSIGNED.label]
    return [*agents, *(each for each in github if each not in issues), *questions, *issues]


def _text(question: Message) -> str:
    return (
        question.content if question.prompt else plain(question.content[:1000], keep_asterisks=bool(question.choices))
    )


def _agent(db: Database, run: AgentRun) -> Waiting:
    message = find_message(db, run.message_id) if run.message_id else None
    who = (message.title or message.sender) if message else AGENT_NAMES.get(run.agent, run.agent)
    what = message.content if message else "It is waiting for your answer."
    return Waiting("agent", who, what, run.since, message=message, terminal=run.run if run.origin else None)
