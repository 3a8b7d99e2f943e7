"""The same requests to Lull and to a real `ntfy serve`, and Home Assistant's client against Lull."""

import json

import httpx
import pytest

from lull import limits
from tests.support.gateway import messages, new_token, ntfy_server, run

ALERT = {
    "labels": {"alertname": "DiskFull", "instance": "nas:9100", "severity": "critical"},
    "annotations": {"summary": "Disk is full", "description": "2% left"},
    "startsAt": "2026-03-02T08:00:00Z",
    "endsAt": "0001-01-01T00:00:00Z",
    "generatorURL": "https://example.com/graph",
    "values": {"B": 97.5, "A": 1},
}
ALERTS = {"status": "firing", "receiver": "desk", "title": "[FIRING:1] Disk", "message": "2% left", "alerts": [ALERT]}
USER = {"login": "someone", "html_url": "https://example.com/someone"}
EVENT = {"sender": USER, "repository": {"name": "api", "html_url": "https://example.com/api"}}
POST = {"number": 7, "title": "Crash", "user": USER, "html_url": "https://example.com/7", "body": "It fails."}
WEBHOOKS = [
    *((name, ALERTS | {"status": status}) for name in ("grafana", "alertmanager") for status in ("firing", "resolved")),
    ("grafana", {"message": "m" * 2500}),
    ("github", EVENT | {"action": "created", "starred_at": "2026-03-02"}),
    ("github", EVENT | {"action": "started"}),
    ("github", EVENT | {"action": "created", "issue": POST, "comment": POST}),
    ("github", EVENT | {"action": "opened", "pull_request": POST | {"head": {"ref": "fix"}, "base": {"ref": "main"}}}),
    ("github", EVENT | {"action": "closed", "issue": POST | {"labels": [{"name": "bug"}, {"name": "urgent"}]}}),
]
TEMPLATES = [
    "{{.title}}: {{ .missing }}",
    "{{(index .alerts 0).labels.alertname}} {{len .alerts}} {{(first .alerts).values}}",
    "{{range .alerts}}{{.annotations.summary}}\\n{{range $k, $v := .values}}- {{$k}}={{$v}}\\n{{end}}{{end}}",
    '{{if eq .status "resolved"}}ok{{else if and .title (not .x)}} a {{- " b" -}} c{{else}}no{{end}}',
    '{{.x | default "none" | upper}} {{.title | trunc 3}} {{with .alerts}}{{$.receiver | title}}{{end}}',
    "{{$a := first .alerts}}{{if gt $a.values.B 90.0}}high{{end}}{{/* a comment */}}",
]
LINK = "https://example.com/a?b=1"
ACTIONS = [
    f"view, Open, {LINK}, clear=true",
    f"http, Stop, https://example.com/stop; view, 'Look, now; or later', \"{LINK}\"",
    f"action=view, url={LINK}, label=Open",
    json.dumps([{"action": "view", "label": "Open", "url": LINK}]),
]


@pytest.fixture
async def both(live, tmp_path):
    """Sends one request to each. With no `upstream-base-url` in its settings, ntfy contacts no other host."""
    async with ntfy_server(tmp_path) as server, httpx.AsyncClient(trust_env=False, verify=False) as client:

        async def post(path, **request):
            ours = await live.api.post(path, **request)
            return ours.json(), (await client.post(f"http://{server.address}{path}", **request)).json()

        yield post


def gist(answer):
    return answer.get("title"), answer["message"], answer.get("priority", 3)


@pytest.mark.needs("ntfy")
async def test_lull_reads_each_form_as_ntfy_does(both):
    for name, body in WEBHOOKS:
        ours, theirs = await both(f"/t?template={name}", json=body)
        assert ours["title"] == theirs["title"]
        assert "".join(ours["message"].split()) == "".join(theirs["message"].split())
    for template in TEMPLATES:
        options = {"tpl": "yes", "m": template, "t": "{{.status}}", "p": "{{if .title}}5{{end}}"}
        ours, theirs = await both("/t", params=options, json=ALERTS)
        assert gist(ours) == gist(theirs)
    for actions in ACTIONS:
        ours, theirs = await both("/t", headers={"Actions": actions})
        assert ours["click"] == theirs["actions"][-1]["url"] == LINK

    view = {"Action": "view", "Label": "Open", "URL": LINK}
    ours, theirs = await both("/", json={"Topic": "t", "MESSAGE": "m", "Title": "T", "Priority": 4, "Actions": [view]})
    assert gist(ours) == gist(theirs) == ("T", "m", 4)
    assert ours["click"] == theirs["actions"][0]["url"]

    for path in ("/t?p=9", "/t?delay=soonish", "/t?tpl=yes&m={{.a"):
        ours, theirs = await both(path, content="{}")
        assert ours["code"] == theirs["code"]
        assert ours["error"] == ours["detail"]
    assert all("time" in answer for answer in await both("/t?delay=10am tomorrow"))


async def test_a_long_log_is_cut_and_a_photo_left_out_but_the_message_is_kept(live):
    log, urgent = "start\n" + "é line\n" * 300_000 + "FAILED", {"Priority": "5", "Message": "Backup"}
    await live.api.post("/log", content=log, headers=urgent | {"Title": "t" * 2000})
    await live.api.put("/file", content=log, headers=urgent | {"Filename": "backup.log"})
    await live.api.post("/", json={"topic": "json", "message": f"Backup\n\n{log[:100_000]}FAILED", "priority": 5})
    await live.api.put("/photo", content=b"\xff\xd8\xff" + bytes(2 * limits.MB), headers=urgent)
    too_large = await live.api.put("/photo", content=bytes(limits.NTFY_BYTES + 1))

    *logs, photo = await messages(live)
    assert len(logs) == 3
    for message in logs:
        assert message["content"].startswith("Backup\n\nstart\né line")
        assert message["content"].endswith("FAILED")
        assert "characters here.)" in message["content"]
    assert (photo["urgency"], photo["content"]) == (
        5,
        "Backup\n\n(Lull keeps no files, so the attachment was left out.)",
    )
    assert (too_large.status_code, "15,728,640 bytes" in too_large.json()["detail"]) == (413, True)


async def test_a_view_link_that_open_does_not_take_is_added_to_the_text(live):
    headers = {"Click": "https://example.com/", "Actions": f"view, Logs, {LINK}"}
    assert (await live.api.post("/t", content="Done", headers=headers)).json()["message"] == f"Done\n\nLogs: {LINK}"


HOME_ASSISTANT = """
import asyncio, sys
from aiohttp import ClientSession
from aiontfy import Message, Ntfy, ViewAction
from yarl import URL

async def main(url, password):
    async with ClientSession() as session:
        setup = Ntfy(url, session, "home", password)
        print((await setup.account()).username)
        ntfy = Ntfy(url, session, token=(await setup.generate_token("Home Assistant")).token)
        view = [ViewAction(label="Camera, front", url=URL("https://example.com/door"))]
        await ntfy.publish(Message(topic="home", message="Leak", priority=5, actions=view))
        await ntfy.publish(Message(topic="home", message="Door", filename="a.jpg", actions=view), bytes(2_000_000))
        for refused in (
            Ntfy(url, session, token="tk_wrong").account(),
            ntfy.publish(Message(topic="other")),
            ntfy.publish(Message(topic="home", delay="soonish")),
            ntfy.can_subscribe(["home"]),
            ntfy.version(),
        ):
            print(type((await asyncio.gather(refused, return_exceptions=True))[0]).__name__)

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.needs("aiontfy-python")
async def test_home_assistants_client_sets_up_publishes_and_understands_errors(live):
    done = await run("aiontfy-python", "-I", "-c", HOME_ASSISTANT, live.url, await new_token(live, "home"))

    assert done.out.split() == [
        "home",
        "NtfyUnauthorizedAuthenticationError",
        "NtfyForbiddenAccessError",
        "NtfyBadRequestDelayCannotParseError",
        "NtfyForbiddenAccessError",
        "NtfyNotFoundPageError",
    ], done.err
    assert [(message["content"][:4], message["url"]) for message in await messages(live)] == [
        ("Leak", "https://example.com/door"),
        ("Door", "https://example.com/door"),
    ]
