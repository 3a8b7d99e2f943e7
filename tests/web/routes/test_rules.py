import asyncio
from contextlib import suppress

from lull.store.database import StoreError
from lull.web.rule_form import rule_ids
from tests.support.gateway import bearer
from tests.support.servers import PLAIN_CONFIG, run_lull, running_lull

SECRET = '[[rules]]\ncontains = ["incident", "takeover"]\n'


async def add(live, **rule):
    answer = await live.api.post("/api/rules", json=rule)
    assert answer.status_code == 204, answer.text
    return f"/api/rules/{rule_ids(live.hub.settings.rules)[rule.get('place', 1) - 1]}"


async def now(live, message):
    await live.hub.settled()
    return await live.get(f"/api/messages/{message['id']}")


async def test_a_new_changed_or_removed_rule_reaches_what_is_held(live):
    message, other = await live.send("An Incident", urgency=2), await live.send("lunch")
    rule = await add(live, words=["incident"], effect="4")
    raised = await now(live, message)
    assert (raised["urgency"], raised["expires_at"]) == (4, None)
    assert raised["history"][-1]["reason"] == "One of your rules changed urgency 2 to 4."

    await live.api.delete(rule)
    lowered = await now(live, message)
    assert (lowered["urgency"], lowered["rule"]) == (2, None)
    assert lowered["expires_at"]

    rule = await add(live, words=["incident"], effect="digest_only")
    assert "briefing or the review" in (await now(live, message))["reason"]
    await live.api.put(rule, json={"words": ["incident"], "effect": "drop"})
    assert (await now(live, message))["status"] == "dropped"
    assert (await now(live, other))["history"] == other["history"]


async def test_a_message_goes_once_the_rule_that_kept_it_is_removed(live):
    screen, rule = live.screen(), await add(live, sender="ci", effect="digest_only")
    message = await live.send(sender="ci")
    await live.wait("5m")
    assert not screen.popups
    await live.api.delete(rule)
    assert (await now(live, message))["status"] == "delivered"


async def test_effects_survive_a_restart_and_follow_an_edit_made_meanwhile(home):
    home.config.write_text(f"{PLAIN_CONFIG}{SECRET}digest_only = true\n[[rules]]\ncontains = 'fyi'\nurgency = 1\n")
    async with running_lull(home) as live:
        kept, lowered, plain = [await live.send(text, urgency=4) for text in ("incident", "fyi", "spam")]
    async with running_lull(home) as live:
        assert [await now(live, message) for message in (kept, lowered)] == [kept, lowered]

    home.config.write_text(f"{PLAIN_CONFIG}[[rules]]\ncontains = 'spam'\ndrop = true\n")
    async with running_lull(home) as live:
        live.screen()
        after = [await now(live, message) for message in (kept, lowered, plain)]
    assert [(m["status"], m["urgency"]) for m in after] == [("delivered", 4), ("delivered", 4), ("dropped", 4)]


async def test_a_snoozed_message_is_not_dropped_and_sheds_a_rule_that_is_gone(live):
    live.screen()
    rule = await add(live, sender="ci", effect="5")
    message = await now(live, await live.send(sender="ci"))
    await live.api.put(rule, json={"sender": "ci", "effect": "drop"})
    snoozed = (await live.api.post(f"/api/messages/{message['id']}/snooze")).json()
    assert (message["urgency"], snoozed["urgency"], snoozed["status"]) == (5, 3, "held")


async def test_the_owner_is_told_the_rule_and_a_token_is_not(home):
    for effect in ("drop = true", "urgency = 2", "digest_only = true"):
        home.config.write_text(f"{PLAIN_CONFIG}{SECRET}{effect}\n")
        async with running_lull(home) as live:
            made = await live.api.post("/api/tokens", json={"name": effect[:4], "scope": "agent"})
            token = bearer(made.json()["token"])
            sent = await live.api.post("/api/messages", json={"content": "INCIDENT"}, headers=token)
            path = f"/api/messages/{sent.json()['id']}"
            for answer in (sent, *[await live.api.get(p, headers=token) for p in (path, "/api/messages")]):
                assert "INCIDENT" in answer.text
                assert "incident" not in answer.text
                assert "takeover" not in answer.text
            assert (await live.api.post("/api/rules", json={"effect": "5"}, headers=token)).status_code == 403
            assert "takeover" in (await live.get(path))["rule"]
            if effect == "drop = true":
                why = (await asyncio.to_thread(run_lull, "why", sent.json()["id"])).stdout
                assert "Rule 1 (containing “incident” or “takeover”): drop." in why
                assert "One of your rules dropped it." in why


async def test_a_page_that_is_out_of_date_changes_no_other_rule(live, home):
    first = await add(live, sender="a", effect="drop")
    await add(live, sender="b", effect="drop")
    assert (await live.api.delete(first)).status_code == 204
    assert (await live.api.delete(first)).status_code == 404
    assert (await live.api.post("/api/rules", json={"words": [" "], "effect": "1"})).status_code == 422
    assert [rule.sender for rule in live.hub.settings.rules] == ["b"]


async def test_a_dismissal_is_undone_but_a_rules_drop_is_not(live):
    message, replaced = await live.send("review this"), await live.send("failed", key="build")
    paths = [f"/api/messages/{m['id']}/dismiss" for m in (message, replaced)]
    for path in paths:
        await live.api.post(path)
    await live.send("passed", key="build")
    back, stale = [(await live.api.delete(path)).json() for path in paths]
    assert (back["status"], back["unread"], back["read_at"]) == ("held", True, None)
    assert (stale["status"], stale["reason"][:11]) == ("dropped", "Replaced by")

    await add(live, words=["spam"], effect="drop")
    spam = await live.send("spam")
    assert not spam["unread"]
    assert (await live.api.delete(f"/api/messages/{spam['id']}/dismiss")).status_code == 422
    live.screen()
    assert (await now(live, message))["status"] == "delivered"


async def test_a_rule_reaches_what_is_held_once_the_disk_works_again(live):
    message = await live.send("spam")
    live.hub.db.execute("PRAGMA query_only = 1")
    await add(live, words=["spam"], effect="drop")
    with suppress(StoreError):  # If the failing commit is still to come.
        await live.hub.settled()
    assert (await live.get(f"/api/messages/{message['id']}"))["status"] == "held"
    live.hub.db.execute("PRAGMA query_only = 0")
    live.hub.start()  # What its timer does every ten seconds.
    assert (await now(live, message))["status"] == "dropped"
