"""Searches GitHub with `gh api`, which brings the user's login and host, so that Lull never sees a token."""

import json
import re
from datetime import datetime
from enum import Enum
from hashlib import sha256
from typing import Any, NamedTuple

from lull.errors import LullError
from lull.system.processes import NotInstalled, finish, last_line, start_program
from lull.text import printable, shorten

SENDER = "github"
TIMEOUT_SECONDS = 30.0
PAGE_SIZE = 100
MOST_PAGES = 3
"""Five searches of three pages keep within GitHub's 30 a minute."""
SHORTEST_WAIT = 60.0
"""GitHub asks for this much after a rate limit that names no time."""
LONGEST_WAIT = 3600.0

_NEEDS_LOGIN = 4
"""An exit status of `gh`."""
_ENVIRONMENT = {"GH_NO_UPDATE_NOTIFIER": "1", "GH_PROMPT_DISABLED": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
_ENVIRONMENT["GOGC"] = "400"  # So short a run need not collect its garbage, which is a quarter of its CPU time.
_MINE = "is:pr is:open archived:false author:@me"


class Reason(Enum):
    """Why something waits for the user, the most pressing first."""

    REVIEW = "Review requested", 3, "is:pr is:open archived:false draft:false user-review-requested:@me"
    SENT_BACK = "Changes requested", 3, f"{_MINE} review:changes_requested"
    RED = "Checks failed", 3, f"{_MINE} draft:false status:failure"
    APPROVED = "Approved", 3, f"{_MINE} draft:false review:approved"
    ASSIGNED = "Assigned to you", 2, "is:issue is:open archived:false assignee:@me"

    def __init__(self, label: str, urgency: int, query: str) -> None:
        self.label, self.urgency, self.query = label, urgency, query

    def owns(self, key: str) -> bool:
        return bool(re.fullmatch(f"{self.name.lower()}-[0-9a-f]{{16}}", key))


class Concern(NamedTuple):
    """A pull request or an issue, with one reason for which it waits."""

    reason: Reason
    reference: str
    """Such as `owner/repo#12`."""
    title: str
    url: str
    updated_at: float

    @property
    def text(self) -> str:
        return f"{self.title} ({self.reference})"

    @property
    def key(self) -> str:
        """It is stored after the message has been forgotten, so it tells nothing but the reason."""
        return f"{self.reason.name.lower()}-{sha256(ascii(self.url).encode()).hexdigest()[:16]}"


class SearchResult(NamedTuple):
    concerns: list[Concern]
    total: int
    is_whole: bool
    """If not, what is missing from it may still be open."""


class RateLimited(LullError):
    def __init__(self, wait: float) -> None:
        super().__init__("GitHub's rate limit is used up. Lull waits until it is reset")
        self.wait = min(max(wait, SHORTEST_WAIT), LONGEST_WAIT)


async def search(reason: Reason, now: float) -> SearchResult:
    concerns: dict[str, Concern] = {}
    total, timed_out = 0, False
    for page in range(1, MOST_PAGES + 1):
        fields = {"q": reason.query, "sort": "created", "per_page": PAGE_SIZE, "page": page}
        headers, body = await _get("search/issues", fields, now)
        try:
            answer = json.loads(body)
            concerns |= {item["html_url"]: _concern(reason, item) for item in answer["items"]}
            total, timed_out = max(total, answer["total_count"]), timed_out or answer["incomplete_results"]
        except (ValueError, LookupError, TypeError) as error:
            raise LullError("The answer is not GitHub's. Check the network and `gh auth status`") from error
        if 'rel="next"' not in headers.get("link", ""):
            break
    # An item that closes between two pages moves another across the gap, and then the count is short.
    return SearchResult(list(concerns.values()), total, not timed_out and len(concerns) >= total)


async def signed_in_as(now: float) -> str:
    _, body = await _get("user", {}, now)
    try:
        return printable(json.loads(body)["login"])
    except (ValueError, LookupError, TypeError) as error:
        raise LullError("The answer is not GitHub's. Check the network and `gh auth status`") from error


async def _get(path: str, fields: dict[str, Any], now: float) -> tuple[dict[str, str], str]:
    """The headers and the body. `--paginate` is not used, as it has no limit on pages."""
    command = ["gh", "api", "--include", "--method", "GET", path, *(f"--raw-field={k}={v}" for k, v in fields.items())]
    try:
        process = await start_program(command, name="`gh`", env=_ENVIRONMENT)
    except NotInstalled as error:
        raise LullError(f"{error}. Install GitHub's command line, or set enabled = false under [github]") from error
    output, errors = await finish(process, b"", timeout=TIMEOUT_SECONDS, name="`gh`")
    head, _, body = output.decode(errors="replace").replace("\r\n", "\n").partition("\n\n")
    headers = {name.lower(): value for name, value in re.findall(r"^([\w-]+): (.*)$", head, re.M)}
    if not process.returncode:
        return headers, body
    status = "".join(head.split()[1:2])
    if status == "401" or process.returncode == _NEEDS_LOGIN:
        raise LullError("`gh` is not signed in. Run `gh auth login`")
    if status == "429" or (status == "403" and "rate limit" in body.lower()):
        retry, reset = (headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
        is_spent = headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal()
        raise RateLimited(float(retry) if retry.isdecimal() else float(reset) - now if is_spent else 0)
    raise LullError(f"GitHub cannot be read ({last_line(errors)}). Lull will try again")


def _concern(reason: Reason, item: dict[str, Any]) -> Concern:
    repository = "/".join(item["repository_url"].split("/")[-2:])
    return Concern(
        reason,
        printable(shorten(f"{repository}#{item['number']}", 150)),
        printable(shorten(item["title"], 300)),
        printable(shorten(item["html_url"], 1000)),
        datetime.fromisoformat(item["updated_at"]).timestamp(),
    )
