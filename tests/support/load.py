"""Kinds of load for a Lull that is killed again and again. Each notes what Lull accepted, and checks it in the end."""

import json
import re
import subprocess
import time
from collections import Counter
from contextlib import suppress

import httpx
from websockets.exceptions import WebSocketException

from lull.features.github.search import Reason
from lull.features.tasks.task import Task
from lull.settings.file import load_settings
from lull.settings.home import write_private
from lull.web.rule_form import rule_ids
from tests.support.servers import LULL, TIMEOUT_SECONDS


class Load:
    def __init__(self, everything):
        self.everything = everything
        self.accepted = []

    @property
    def api(self):
        return self.everything.server.api

    @property
    def is_alive(self):
        return self.everything.server.process.poll() is None

    @property
    def progress(self):
        return len(self.accepted)

    def prepare(self):
        """Called while Lull is down."""

    def run(self):
        with suppress(httpx.TransportError):
            while self.is_alive:
                self.step()

    def step(self):
        raise NotImplementedError

    def check(self, db):
        raise NotImplementedError


def rows(db, where, *values):
    return db.execute(f"SELECT * FROM messages WHERE {where}", values).fetchall()


def doubled(names):
    return [name for name, times in Counter(names).items() if times > 1]


class Sender(Load):
    """Begins each round with the message that got no answer. It reads some, and a rule drops some."""

    def __init__(self, everything, name):
        super().__init__(everything)
        self.name, self.asked_to_read, self.read = name, set(), set()

    def step(self):
        number = len(self.accepted)
        id = f"{self.name}-{number}"
        content = f"{id} joined the channel" if number % 7 == 6 else f"{id} is done"
        message = {"id": id, "sender": self.name, "content": content, "urgency": 5}
        self.api.post("/api/messages", json=message).raise_for_status()
        self.accepted.append(id)
        if number % 5 == 4:
            self.asked_to_read.add(id)
            one, several = (f"/api/messages/{id}/read", None), ("/api/inbox/read", {"ids": [id]})
            path, body = one if number % 2 else several
            self.api.post(path, json=body).raise_for_status()
            self.read.add(id)

    def check(self, db):
        stored = rows(db, "sender = ?", self.name)
        assert doubled(row["content"] for row in stored) == []
        assert set(self.accepted) - {row["id"] for row in stored} == set()
        for row in stored:
            assert (row["status"] == "dropped") == ("joined" in row["content"]), dict(row)
            if row["id"] in self.read or row["status"] == "dropped":
                assert not row["unread"], dict(row)
                assert row["status"] != "held", dict(row)


class Tab(Load):
    """A cockpit tab in front, which confirms every delivery. Until it has connected, they go to dunst."""

    def __init__(self, everything, senders):
        super().__init__(everything)
        self.senders, self.quoted = senders, {}

    def run(self):
        with suppress(WebSocketException, OSError, EOFError), self.everything.open_tab(in_front=True) as tab:
            for frame in map(json.loads, tab):
                if frame["type"] in ("proactive", "proactive_bundle") and not frame.get("copy"):
                    self.quoted[frame["delivery_id"]] = set(frame["quoted"])
                    self.accepted.append(frame["delivery_id"])
                    tab.send(json.dumps({"type": "ack", "delivery_id": frame["delivery_id"]}))

    def check(self, db):
        channels = dict(db.execute("SELECT id, channel FROM deliveries").fetchall())
        assert self.quoted.keys() <= channels.keys(), "a delivery was sent before it was on disk"
        on_banners = set(re.findall(r"([\w-]+) is done", self.everything.session.log))
        may_be_seen = on_banners.union(*self.quoted.values(), *(sender.asked_to_read for sender in self.senders))
        stored = [row for sender in self.senders for row in rows(db, "sender = ?", sender.name)]
        assert any(row["delivery_id"] in self.quoted for row in stored)
        for row in stored:
            assert row["history"].count('"delivered"') == (row["status"] == "delivered"), dict(row)
            if row["delivery_id"] and channels[row["delivery_id"]].startswith("client"):
                assert row["delivery_id"] in self.quoted, f"delivered, but never shown: {dict(row)}"
                assert not (row["unread"] and row["id"] in self.quoted[row["delivery_id"]]), dict(row)
            if not row["unread"] and row["status"] != "dropped":
                assert row["id"] in may_be_seen, f"read, but never seen: {dict(row)}"
        unread = self.api.get("/api/observer/state").json()["unread"]
        assert unread == len(rows(db, "unread"))


class ChatApp(Load):
    """Half of its notifications are raised by a rule."""

    def step(self):
        title = f"Chat {len(self.accepted)}"
        self.everything.session.run("notify-send", "-a", "Slack", title, "an incident" if self.progress % 2 else "hi")
        self.accepted.append(title)
        time.sleep(0.1)

    def prepare(self):
        self.everything.dunst.clear()

    def check(self, db):
        stored = [row["title"] for row in rows(db, "sender = 'app:slack'")]
        shown = re.findall(r"appname: 'Slack'\s+summary: '(.*?)'", self.everything.session.log)
        assert stored, "none passed the gate"
        assert (doubled(stored), doubled(shown)) == ([], [])
        assert set(self.accepted) - {*stored, *shown} == set()


class Agents(Load):
    """A hook keeps what it cannot report, so every turn counts as accepted."""

    def step(self):
        run = f"turn-{len(self.accepted)}"
        pane = self.everything.start_agent(run, "UserPromptSubmit", "Stop")
        self.everything.tmux("kill-pane", "-t", pane)
        self.accepted.append(run)

    def check(self, db):
        for run in self.accepted:
            ids = [row["id"] for row in rows(db, "sender = 'claude-code' AND key = ?", run)]
            stored = db.execute("SELECT state, message_id FROM agent_runs WHERE run = ?", (run,)).fetchall()
            assert len(ids) == 1, run
            assert list(map(tuple, stored)) == [("finished", ids[0])], run


class Approvals(Load):
    """The hook prints the user's answer or nothing, and no question outlives its hook."""

    def __init__(self, everything):
        super().__init__(everything)
        self.asked = 0

    def step(self):
        self.asked += 1
        run, choice, answered = f"request-{self.asked}", ("Allow", "Deny")[self.asked % 2], None
        event = {"hook_event_name": "PermissionRequest", "session_id": run, "tool_name": "Bash"}
        command, pipe = [*LULL, "hook", "claude-code", "--approve"], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as hook:
            hook.stdin.write(json.dumps(event | {"tool_input": {"command": f"make {run}"}}))
            hook.stdin.close()
            with suppress(httpx.TransportError):
                while not answered and hook.poll() is None:
                    time.sleep(0.05)
                    runs = self.api.get("/api/agents").json()["agents"]
                    answered = next((each["message_id"] for each in runs if each["run"] == run), None)
                    if (
                        answered
                        and self.api.post(f"/api/messages/{answered}/answer", json={"choice": choice}).is_success
                    ):
                        self.accepted.append((answered, choice))
            hook.wait(TIMEOUT_SECONDS)
            if printed := hook.stdout.read():
                assert answered
                assert json.loads(printed)["hookSpecificOutput"]["decision"]["behavior"] == choice.lower()

    def check(self, db):
        answers = {(row["id"], row["answer"]) for row in rows(db, "answer IS NOT NULL")}
        assert set(self.accepted) - answers == set()
        assert [dict(row) for row in rows(db, "choices IS NOT NULL AND answer IS NULL")] == []
        known = {run for (run,) in db.execute("SELECT run FROM agent_runs")}
        assert {f"request-{number + 1}" for number in range(self.asked)} - known == set()


class Rules(Load):
    """Puts a new rule for the held news first, and takes the older ones out."""

    def __init__(self, everything):
        super().__init__(everything)
        self.tried, self.removed = 0, set()

    def editions(self):
        rules = load_settings(self.everything.home).rules
        return {id: rule.contains[0] for id, rule in zip(rule_ids(rules), rules, strict=True) if rule.sender == "news"}

    def step(self):
        self.tried += 1
        word = f"edition {self.tried}"
        if self.tried % 10 == 1:
            self.api.post("/api/messages", json={"sender": "news", "content": f"weekly {word}"}).raise_for_status()
        self.api.post(
            "/api/rules", json={"sender": "news", "words": [word, "weekly"], "effect": "2"}
        ).raise_for_status()
        self.accepted.append(word)
        for id, older in list(self.editions().items())[1:]:
            self.api.delete(f"/api/rules/{id}").raise_for_status()
            self.removed.add(older)
        time.sleep(0.1)

    def prepare(self):
        words = list(self.editions().values())
        assert doubled(words) == []
        assert self.removed.isdisjoint(words)
        assert not self.accepted or self.accepted[-1] in words

    def check(self, db):
        self.prepare()
        first, news = next(iter(self.editions().values())), rows(db, "sender = 'news'")
        assert news
        assert [dict(row) for row in news if row["status"] != "held" or f"“{first}”" not in row["rule"]] == []


class Tasks(Load):
    """Ticks a task off, and asks for the review. Only Lull knows the day on which that was."""

    def __init__(self, everything):
        super().__init__(everything)
        self.file, self.ticked = everything.notes / "chores.md", 0
        self.write()

    def write(self):
        lines = (f"- [{'x' if number < self.ticked else ' '}] Chore {number}\n" for number in range(self.ticked + 50))
        write_private(self.file, "".join(lines).encode())

    def step(self):
        if "Tasks ~/notes" in self.everything.not_working():
            time.sleep(0.05)
            return
        self.ticked += 1
        self.write()
        self.api.post("/api/reports/review", json={}).raise_for_status()
        self.accepted.append(Task(f"Chore {self.ticked - 1}", "markdown", str(self.file)).id)
        self.api.get("/cockpit/plan").raise_for_status()

    def check(self, db):
        (ticked,) = db.execute("SELECT json FROM named_values WHERE name = 'tasks_ticked'").fetchone()
        assert set(self.accepted) - json.loads(ticked).keys() == set()


class Reviews(Load):
    """GitHub changes while Lull is down, as Lull asks it at its start."""

    NEW_EACH_ROUND, MOST_OPEN = 8, 40

    def __init__(self, everything):
        super().__init__(everything)
        self.open = everything.github.open[Reason.REVIEW.query]

    @property
    def progress(self):
        return len(self.everything.github.server.asked)

    def prepare(self):
        for _ in range(self.NEW_EACH_ROUND):
            self.everything.github.add(Reason.REVIEW, self.open[-1]["number"] + 1)
        del self.open[: -self.MOST_OPEN]

    def run(self):
        """Lull does the asking."""

    def check(self, db):
        stored, still_open = rows(db, "sender = 'github'"), {item["html_url"] for item in self.open}
        assert doubled(row["url"] for row in stored) == []
        assert still_open - {row["url"] for row in stored if row["status"] != "withdrawn"} == set()
        settled = [row for row in stored if row["url"] not in still_open]
        assert [dict(row) for row in settled if row["unread"] or row["status"] == "held"] == []
