"""Who is waiting on the user: blocked agents, then reviews and their own pull requests, then questions."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple
from zlib import crc32

from lull.client.reports import AGENT_NAMES
from lull.core.draft import APP_SENDER, LULL, STRATEGIST, is_from_app
from lull.features.agents.store import AgentRun
from lull.features.github.search import SENDER, Concern, Reason
from lull.settings.fields import DAY
from lull.store.database import Database
from lull.store.messages import Message, find_message
from lull.text import shorten

QUESTIONS_STAND_FOR = 7 * DAY
MOST_QUESTIONS = 50

_ASKS = re.compile(r"\?(?![\w=&])|[？؟]")
_QUESTIONS = """
    SELECT * FROM messages WHERE created_at >= :since AND scheduled IS NULL AND NOT reminder
      AND sender NOT IN (:lull, :strategist) AND status IN ('held', 'delivered', 'expired') AND iif(
        json_array_length(choices) > 0,
        answer IS NULL AND status != 'expired' AND coalesce(expires_at, :now) >= :now,
        unread AND substr(content, 1, 1000) GLOB '*[?？؟]*'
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
    def line(self) -> str:
        """In the form in which forgetting a message looks for its quotes."""
        if self.message and is_from_app(self.message.sender, self.message.key):  # Reports keep none of their text.
            return f"A question in {self.message.sender.removeprefix(APP_SENDER)}"
        return shorten(f"{self.who}: {self.what}", 140)


def gather_waiting(db: Database, runs: Iterable[AgentRun], concerns: Iterable[Concern], now: float) -> list[Waiting]:
    agents = [_agent(db, run) for run in sorted(runs, key=lambda run: run.since) if run.state == "blocked"]
    listed = {waiting.message.id for waiting in agents if waiting.message}
    wanted = {"since": now - QUESTIONS_STAND_FOR, "now": now, "most": MOST_QUESTIONS}
    found = map(Message.from_row, db.query(_QUESTIONS, {**wanted, "lull": LULL, "strategist": STRATEGIST}))
    questions = [
        Waiting("question", message.title or message.sender, message.content, message.created_at, message.url, message)
        for message in found
        if message.id not in listed
        and message.sender != SENDER
        and (message.choices or _ASKS.search(message.content, 0, 1000))
    ]
    github = [Waiting("github", c.reason.label, c.text, c.updated_at, c.url) for c in concerns]
    # An issue may stay assigned for months, and nobody is held up by it as by a question.
    issues = [each for each in github if each.who == Reason.ASSIGNED.label]
    return [*agents, *(each for each in github if each not in issues), *questions, *issues]


def _agent(db: Database, run: AgentRun) -> Waiting:
    message = find_message(db, run.message_id) if run.message_id else None
    who = (message.title or message.sender) if message else AGENT_NAMES.get(run.agent, run.agent)
    what = message.content if message else "It is waiting for your answer."
    return Waiting("agent", who, what, run.since, message=message, terminal=run.run if run.origin else None)
