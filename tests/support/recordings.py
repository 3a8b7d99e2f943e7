"""Made-up ActivityWatch exports, and a loopback server that answers as ActivityWatch's does."""

import json
import random
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from lull.core.draft import Draft
from lull.replay.arrivals import Arrival
from lull.replay.export import parse_export
from lull.replay.player import Player
from lull.settings.schema import Settings

NINE = datetime(2026, 3, 9, 9, tzinfo=UTC).timestamp()
"""A Monday morning. The times of a Workday are seconds after it."""


def stamp(offset, start=NINE):
    return datetime.fromtimestamp(start + offset, UTC).isoformat()


def plain_settings(**settings):
    return Settings.model_validate({"timezone": "UTC", "quiet_hours": "", **settings})


class Workday:
    def __init__(self, host="laptop", start=NINE):
        self.host, self.start, self.now = host, start, 0
        self.windows, self.statuses = [], []

    def use(self, app, seconds, title=None):
        self.window(self.now, seconds, app, title)
        self.now += seconds
        return self

    def gap(self, seconds):
        self.now += seconds
        return self

    def idle_in(self, app, seconds):
        return self.status(self.now, seconds).use(app, seconds)

    def window(self, at, seconds, app, title=None):
        data = {"app": app, "title": f"{app} window" if title is None else title}
        self.windows.append({"timestamp": stamp(at, self.start), "duration": seconds, "data": data})
        return self

    def status(self, at, seconds, status="afk"):
        self.statuses.append({"timestamp": stamp(at, self.start), "duration": seconds, "data": {"status": status}})
        return self

    @property
    def buckets(self):
        """Newest first, and with no AFK bucket unless there is something for it."""
        kinds = (("window", "currentwindow", self.windows), ("afk", "afkstatus", self.statuses))
        return {
            f"aw-watcher-{name}_{self.host}": {"type": kind, "hostname": self.host, "events": events[::-1]}
            for name, kind, events in kinds
            if events
        }

    @property
    def recording(self):
        return parse_export({"buckets": self.buckets})

    def save(self, path):
        path.write_text(json.dumps({"buckets": self.buckets}))
        return path

    def play(self, *arrivals, meetings=(), **settings):
        return Player(self.recording, plain_settings(**settings)).play(arrivals, meetings)


def arrival(at, **fields):
    return Arrival(NINE + at, f"m{at}", Draft(content=f"sent at {at}", **fields))


def delivery_times(replay):
    return [message.delivered_at and round(message.delivered_at - NINE, 3) for message in replay.messages]


def busy_days(hours, seed=0, start=NINE):
    """Tasks that each keep to two apps, with detours through Docs. Mail is only ever read between tasks."""
    dice, day = random.Random(seed), Workday(start=start)
    while day.now < hours * 3600:
        main, task_ends = dice.choice(["Writer", "Sheets", "Figma"]), day.now + dice.randint(600, 2400)
        while day.now < task_ends:
            day.use(main, dice.randint(120, 400), f"{main} {task_ends}")
            day.use("Docs", dice.randint(5, 70), f"page {dice.randint(1, 30)}")
        day.use(main, 200, f"{main} {task_ends}").use("Mail", dice.randint(200, 400))
        if dice.random() < 0.2:
            day.gap(dice.randint(400, 4000))
    return day


class ActivityWatchServer:
    """Serves its days' buckets as they stand. `answer` replaces every answer with (status, body)."""

    def __init__(self, *days):
        self.days, self.hostname, self.key, self.answer, self.paths = days, "laptop", None, None, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.respond = self._respond
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, target, authorization):
        self.paths.append(target)
        if self.answer:
            return self.answer
        if self.key and authorization != f"Bearer {self.key}":
            return 401, "{}"
        url = urlsplit(target)
        buckets = {name: bucket for day in self.days for name, bucket in day.buckets.items()}
        match [unquote(part) for part in url.path.split("/")]:
            case ["", "api", "0", "info"]:
                return 200, json.dumps({"hostname": self.hostname})
            case ["", "api", "0", "buckets", ""]:
                return 200, json.dumps({name: {**bucket, "events": None} for name, bucket in buckets.items()})
            case ["", "api", "0", "buckets", name, "events"] if name in buckets:
                return 200, json.dumps(buckets[name]["events"][: int(parse_qs(url.query)["limit"][0])])
        return 404, '{"message": "not found"}'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.respond(self.path, self.headers["Authorization"])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
