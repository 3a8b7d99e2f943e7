"""One run of the strategist: whether to call the model, the prompt, and the advice that comes of it."""

import hashlib
from bisect import bisect_left
from datetime import date

from lull.core.ambient.bridge import ChangeKind, Trigger
from lull.core.days import instant_on, local_date
from lull.core.draft import STRATEGIST, Draft
from lull.features.assistant.context import AssistantContext, ModelJobResult
from lull.features.assistant.llm.client import ModelClient
from lull.features.assistant.llm.disclosure import DATA_RULE, Disclosure, Private
from lull.features.assistant.llm.requests import Request, prompt
from lull.features.assistant.llm.tools import MOST_STEPS, complete_with_tools
from lull.features.assistant.lookups import GOALS_IN_PROMPT, lookups, pressing_goals
from lull.features.assistant.prompt_data import describe_present, describe_soul, is_absent
from lull.features.assistant.strategist.decision import SCHEMA, Decision, Silence, read_decision
from lull.features.assistant.strategist.repeats import is_repeat
from lull.features.assistant.strategist.store import GivenAdvice, add_advice, advice_since
from lull.settings.fields import DAY, HOUR
from lull.settings.llm import PrivateKind
from lull.store.values import read_value, write_value
from lull.text import shorten

ADVICE_EXPIRES_IN = 4 * HOUR
PACING_WINDOW = 3 * HOUR
"""A third of the day's calls may be spent in this time, so that a busy morning leaves some for the afternoon."""
DEADLINE_STEPS = (-1, 0, 1, 2, 3, 7, 14)
"""It counts as a change when the days left to a deadline cross one of these."""

_LAST_DIGEST = "strategist_saw"
_ALWAYS_CALL_FOR = (ChangeKind.PLACE, ChangeKind.ENERGY, ChangeKind.SESSION_RESUME)
"""These events justify a call. After any other, the model is called only if the digest has changed."""
_TOPICS: dict[ChangeKind, tuple[PrivateKind, ...]] = {
    ChangeKind.PLACE: ("place",),
    ChangeKind.ENERGY: ("energy",),
    ChangeKind.LONG_STRETCH: ("energy",),
}
_LEVELS = {
    1: "speak only to avert real harm",
    2: "speak only of a clear risk to a goal or a deadline",
    3: "speak of a clear risk or a plainly good opportunity",
    4: "also offer useful suggestions",
    5: "coach actively",
}


def _instructions(level: int) -> str:
    return f"""\
You are the strategist of Lull, which guards one person's attention. Decide whether one specific, useful thing \
is worth telling them now. Usually nothing is. proactivity_level: {level} of 5, so {_LEVELS[level]}. Lull already \
reminds them of meetings, deadlines and pauses, and chooses the moment. Never return to a topic in already_said.
{DATA_RULE}
Answer with one JSON object: reasoning (one sentence), should_intervene (true or false), topic (two or three \
words), content (one or two sentences to the user, or "" for silence), intervention_type ("nudge", "advisory" or \
"alert"), urgency (1 can wait for days, 4 cannot wait an hour)."""


async def think(context: AssistantContext, model: ModelClient, asked: bool, trigger: Trigger | None) -> ModelJobResult:
    events = trigger.events if trigger else ()
    state = _digest(context)
    steps = MOST_STEPS
    if not asked:
        if is_absent(context.present_state(), context.now()):
            return ModelJobResult([], "No call while you are away")
        if (
            not any(event.kind in _ALWAYS_CALL_FOR for event in events)
            and read_value(context.db, _LAST_DIGEST) == state
        ):
            return ModelJobResult([], "No call, as nothing has changed")
        steps = min(steps, _calls_left(context, model))
        if steps <= 0:
            return ModelJobResult([], "No call, as the strategist's share is spent for now")

    disclosure = model.disclosure()
    said = advice_since(context.db, context.now() - context.settings.strategist.cooldown)
    material = {
        "soul": describe_soul(context),
        "context": describe_present(context),
        "goals": pressing_goals(context, GOALS_IN_PROMPT),
        "already_said": [Private(shorten(advice.content, 120), *advice.topics) for advice in said[-5:]],
        "just_happened": [Private(event.summary, *_TOPICS.get(event.kind, ())) for event in events] or None,
    }
    messages = prompt(_instructions(context.settings.strategist.proactivity_level), disclosure.quote(material))
    request = Request("strategist", messages, disclosure, not asked, temperature=0.4, schema=SCHEMA)
    decision = read_decision(await complete_with_tools(model, request, lookups(context), steps))
    write_value(context.db, _LAST_DIGEST, state)
    if isinstance(decision, Silence):
        return ModelJobResult([], decision)
    return _propose(context, decision, disclosure)


def _propose(context: AssistantContext, decision: Decision, disclosure: Disclosure) -> ModelJobResult:
    now = context.now()
    since = now - context.settings.strategist.cooldown
    said, subject = advice_since(context.db, since), decision.topic.casefold()
    earlier = [*(advice.content for advice in said), *context.said_since(since)]
    titles = [
        *(goal["title"] for goal in context.goals.views()),
        *(task.title for task in context.present_state().tasks),
        *(e.title for e in context.events(now, now + 2 * DAY)),
    ]
    if any(advice.subject == subject != "" for advice in said) or is_repeat(decision.content, earlier, titles):
        return ModelJobResult([], "Silent: that topic has been raised already")
    add_advice(context.db, GivenAdvice(now, subject, decision.content, frozenset(disclosure.used)))
    draft = Draft(
        content=decision.content,
        urgency=decision.urgency,
        sender=STRATEGIST,
        expires_in=ADVICE_EXPIRES_IN if decision.urgency >= 3 else None,
        intervention_type=decision.intervention_type,
        reasoning=decision.reasoning or None,
    )
    return ModelJobResult([draft], "Proposed one piece of advice")


def _calls_left(context: AssistantContext, model: ModelClient) -> int:
    daily = context.settings.strategist.daily_calls
    if 3 * model.log.background_calls("strategist", since=context.now() - PACING_WINDOW) >= daily:
        return 0
    return daily - model.log.background_calls("strategist")


def _digest(context: AssistantContext) -> str:
    """A hash of all that could change the advice. It leaves out the window in front and the time of day."""
    now, present = context.now(), context.present_state()
    today = local_date(now, context.settings.zone)
    midnight = instant_on(today, context.settings.zone)

    def deadline_step(due: str | None) -> int | None:
        return bisect_left(DEADLINE_STEPS, (date.fromisoformat(due) - today).days) if due else None

    state = (
        [
            (goal, deadline_step(goal["due_date"]) if goal["pace"] != "done" else None)
            for goal in pressing_goals(context, limit=1000)
        ],
        [(event.title, event.start, event.end) for event in context.events(midnight, midnight + 2 * DAY)],
        [(task.title, deadline_step(str(task.due) if task.due else None)) for task in present.tasks],
        present.mode,
        describe_soul(context),
        context.settings.strategist.proactivity_level,
        context.settings.llm.cheap,
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()
