"""A busy hour's messages: one noisy chat channel, several other senders, and a question from the boss."""

BOSS = "Can you send me the Q3 numbers before the 2 pm call?"
_CHATTER = ["haha", "Who took my mug", "That **is** the best one so far", "Lunch is at 12:30 today", "+1"]


async def send_busy_hour(live, total=55):
    """Returns the boss's message, which comes early and is neither more urgent than the rest nor the latest."""
    others = [
        {"sender": "mail", "title": "Your boss", "content": BOSS},
        *({"sender": "ci", "content": f"**main** passed: [run {n}](https://ci.example/{n})"} for n in range(811, 817)),
        {"sender": "agent", "title": "Refactor done", "content": "## Summary\nMoved `parse()` and fixed **3** tests."},
        *(
            {"sender": "github", "title": f"Pull request {n}", "content": "A review was requested"}
            for n in (41, 42, 43)
        ),
        *({"sender": "rss", "urgency": 1, "content": f"Release notes, part {n}"} for n in (1, 2, 3)),
        {"sender": "backup", "urgency": 2, "content": "The nightly backup finished"},
    ]
    chat = [
        {"sender": "chat", "title": "#random", "content": f"{_CHATTER[n % len(_CHATTER)]} [{n}]"}
        for n in range(total - len(others))
    ]
    return [await live.send(**fields) for fields in (*chat[:5], *others, *chat[5:])][5]
