import base64
import json
import sys

import pytest

from tests.support.gateway import bearer, messages, new_token, run


def gist(message):
    return tuple(message[name] for name in ("sender", "urgency", "title", "content"))


@pytest.mark.needs("ntfy")
async def test_the_real_ntfy_command_publishes_replaces_and_is_refused_without_a_token(live, tmp_path):
    token, topic = await new_token(live, "backups"), f"{live.url}/backups"
    (config := tmp_path / "client.yml").write_text(f"default-host: {live.url}")
    publish = ("ntfy", "publish", "--config", config)
    await live.api.put("/api/focus", json={"duration": "1h"})

    options = (
        "-p",
        "high",
        "-t",
        "Größe ✅",
        "--tags",
        "floppy_disk",
        "--click",
        "https://example.com/log",
        "-S",
        "job",
    )
    first = await run(*publish, "--token", token, *options, topic, "half way")
    second = await run(*publish, "--user", f"anyone:{token}", "-S", "job", topic, "done")
    refused = await run(*publish, topic, "no token")

    assert (first.status, second.status, refused.status) == (0, 0, 1)
    replaced, held = await messages(live)
    answer = json.loads(first.out)
    assert (answer["id"], answer["event"], answer["topic"]) == (replaced["id"], "message", "backups")
    assert gist(replaced) == ("backups", 4, "Größe ✅", "half way")
    assert (replaced["status"], replaced["url"]) == ("dropped", "https://example.com/log")
    assert (held["status"], held["content"]) == ("held", "done")


async def test_apprise_publishes_with_its_priority_in_a_header_and_long_text_as_a_file(live):
    token = await new_token(live, "ci")
    url = f"ntfy://{token}@{live.url.removeprefix('http://')}/ci?mode=private&priority=max&tags=x"
    apprise = (sys.executable, "-c", "from apprise.cli import main; main()")

    assert (await run(*apprise, "-t", "Deploy", "-b", "naïve ✅", url)).status == 0
    assert (await run(*apprise, "-b", "é" * 3000, url)).status == 0

    short, long = await messages(live)
    assert gist(short) == ("ci", 5, "Deploy", "naïve ✅")
    assert long["content"] == "é" * 3000


@pytest.mark.needs("curl")
async def test_curl_signs_in_by_bearer_by_basic_and_by_query(live):
    token = await new_token(live, "cron")
    in_query = base64.b64encode(f"Bearer {token}".encode()).decode().rstrip("=")
    ways = {
        "a=1&b=2": ["-H", f"Authorization: Bearer {token}", f"{live.url}/cron"],
        "basic": ["-u", f":{token}", "-X", "PUT", f"{live.url}/cron"],
        "query": [f"{live.url}/cron?auth={in_query}"],
    }
    for text, way in ways.items():
        assert (await run("curl", "-fsS", "-d", text, *way)).status == 0
    assert [message["content"] for message in await messages(live)] == list(ways)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({}, (3, None, "triggered")),
        ({"params": {"t": "T", "m": "one\\ntwo", "p": "min"}}, (1, "T", "one\ntwo")),
        ({"headers": {"Prio": "URGENT", "X-Message": "header"}, "params": {"m": "query"}}, (5, None, "header")),
        ({"headers": {"Message": "header"}, "content": "body\r\n"}, (3, None, "body")),
        (
            {"headers": {"Title": "=?UTF-8?B?8J+HqfCfh6o=?= =?utf-8?q?_caf=C3=A9?= ü".encode()}},
            (3, "🇩🇪 café ü", "triggered"),
        ),
        ({"headers": {"Title": b"caf\xe9 =?nonsense?q?x?="}}, (3, "café =?nonsense?q?x?=", "triggered")),
        ({"headers": {"Priority": "u=1, i"}, "params": {"priority": "2"}}, (2, None, "triggered")),
        ({"content": "café".encode("utf-16")}, (3, None, "café")),
        ({"json": {"message": "JSON is text here"}}, (3, None, '{"message":"JSON is text here"}')),
        (
            {"headers": {"Filename": "a.png", "Message": "Look"}, "content": b"\x89PNG\0"},
            (3, None, "Look\n\n(Lull keeps no files, so a.png was left out.)"),
        ),
    ],
)
async def test_options_are_read_in_each_of_their_spellings(live, request_, expected):
    answer = await live.api.post("/topic", **request_)
    assert answer.json()["message"] == expected[-1]
    assert [gist(message) for message in await messages(live)] == [("topic", *expected)]


async def test_json_to_the_root_and_a_plain_get_publish_too(live):
    body = {"topic": "a", "message": "m", "title": "t", "priority": 4, "tags": ["x"], "actions": [], "click": None}
    answer = (await live.api.post("/", json=body)).json()
    await live.api.get("/b/publish?message=hook")

    assert (answer["time"], answer["tags"]) == (live.hub.now(), ["x"])
    assert [gist(message) for message in await messages(live)] == [("a", 4, "t", "m"), ("b", 3, None, "hook")]


async def test_bad_input_is_refused_by_name_and_stores_nothing(live):
    post = live.api.post
    refusals = [
        ("priority", await post("/a?p=6")),
        ("priority", await post("/", json={"topic": "a", "priority": True})),
        ("delay", await post("/a?in=soonish")),
        ("delay", await post("/a?at=" + "9" * 400)),
        ("topic", await post("/" + "a" * 65)),
        ("topic", await post("/a b")),
        ("topic", await post("/", json={"message": "m"})),
        ("own routes", await post("/health")),
        ("own routes", await post("/", json={"topic": "api"})),
        ("JSON", await post("/", content="hello")),
        ("JSON", await post("/", content="[" * 100_000)),
        ("surrogate", await post("/", content='{"topic": "a", "message": "\\ud835"}')),
        ("template", await post("/a?tpl=unknown", content="{}")),
        ("must be JSON", await post("/a?tpl=grafana", content="text")),
    ]
    for cause, answer in refusals:
        assert (answer.status_code, cause in answer.text) == (422, True), answer.text
    assert await messages(live) == []


async def test_other_routes_keep_their_own_refusals(live):
    assert (await live.api.get("/nowhere")).status_code == 404
    assert (await live.api.get("/a/json")).status_code == 404
    assert (await live.api.post("/api/nowhere")).status_code == 404
    assert (await live.api.delete("/api/messages")).status_code == 405


async def test_a_delayed_message_waits_for_its_time_and_then_obeys_the_gate(live):
    screen = live.screen()
    await live.api.post("/a", content="stretch", headers={"In": "30m"})
    await live.api.post("/a", content="quiet", headers={"In": "1h", "Priority": "1"})
    await live.wait("29m")
    assert (screen.popups, (await messages(live))[0]["reason"]) == ([], "Its sender delayed it until 10:30.")

    await live.wait("1h")
    assert [popup.body for popup in screen.popups] == ["stretch"]


async def test_a_sequence_id_in_the_path_replaces_and_only_an_agent_may_withdraw_by_it(live):
    sender, agent = bearer(await new_token(live, "ci")), bearer(await new_token(live, "ci", "agent"))
    await live.api.post("/ci/build-7", content="started", headers=sender)
    await live.api.post("/ci/build-7", content="failed", headers=sender)
    await live.api.post("/other/build-7", content="another's")

    assert (await live.api.delete("/ci/build-7", headers=sender)).status_code == 403
    assert (await live.api.delete("/other/build-7", headers=agent)).status_code == 403
    assert (await live.api.delete("/ci/build-7", headers=agent)).json()["event"] == "message_delete"
    assert [message["status"] for message in await messages(live)] == ["dropped", "withdrawn", "held"]


async def test_the_cockpits_cookie_publishes_nothing(live):
    await live.api.get((await live.api.post("/api/sessions")).json()["path"])
    del live.api.headers["Authorization"]
    live.api.headers["Origin"] = live.url

    for method, path in [("POST", "/a"), ("POST", "/"), ("PUT", "/a/b"), ("GET", "/a/trigger")]:
        assert (await live.api.request(method, path, json={"topic": "a"})).status_code == 401
    assert await messages(live) == []
