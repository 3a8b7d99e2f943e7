import httpx
import pytest
from websockets.exceptions import InvalidStatus

from lull.store.credentials import issue_credential
from lull.web import access
from tests.support.servers import all_routes


@pytest.fixture
async def stranger(live):
    async with httpx.AsyncClient(base_url=live.url, trust_env=False, verify=False) as client:
        yield client


async def test_every_route_but_health_needs_the_token(live, stranger):
    paths = (await live.get("/openapi.json"))["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods if path != "/health"]
    assert len(routes) > 10
    for method, path in [*routes, ("get", "/openapi.json")]:
        for headers in ({}, {"Authorization": "Bearer tk_wrong"}, {"Authorization": "Bearer"}):
            assert (await stranger.request(method, path, headers=headers)).status_code == 401, path
    assert [(await stranger.request(method, "/health")).status_code for method in ("GET", "HEAD")] == [200, 200]


def test_no_topic_can_be_named_like_a_route():
    names = {route.path.split("/")[1] for route in all_routes()} - {"v1"}  # ntfy's own, beside its topics.
    assert {name for name in names if name and "{" not in name} == access.ROUTE_NAMES


async def test_the_token_and_the_database_are_private(live, home):
    assert home.token.read_text().startswith("tk_")
    assert {path.stat().st_mode & 0o777 for path in (home.token, *home.data_dir.glob("lull.db*"))} == {0o600}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Host": "example@localhost"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
async def test_a_foreign_host_or_origin_is_refused_even_with_the_token(live, headers):
    assert (await live.api.get("/api/messages", headers=headers)).status_code == 403


async def test_allowed_hosts_takes_effect_without_a_restart(live):
    live.hub.edit_settings(lambda document: document.update(allowed_hosts=["Desk.example"]))
    assert (await live.api.get("/api/messages", headers={"Host": "desk.example:5855"})).status_code == 200


async def test_the_socket_is_guarded_too(live):
    for options in ({"headers": {}}, {"origin": "https://other.example"}):
        with pytest.raises(InvalidStatus):
            await live.socket(**options)


async def test_a_cookie_needs_the_exact_origin_to_write_or_open_a_socket(live, stranger):
    session = issue_credential(live.hub.db, "session", "browser", live.hub.now())
    cookie = {"Cookie": f"lull_{httpx.URL(live.url).port}={session}"}
    assert (await stranger.get("/api/messages", headers=cookie)).status_code == 200
    assert (await stranger.delete("/api/focus", headers=cookie)).status_code == 403
    assert (await stranger.delete("/api/focus", headers={**cookie, "Origin": live.url})).status_code == 200
    with pytest.raises(InvalidStatus):
        await live.socket(headers=cookie)


async def test_no_documentation_page_loads_from_another_host(live):
    for path in ("/docs", "/redoc"):
        assert (await live.api.get(path)).status_code >= 400
