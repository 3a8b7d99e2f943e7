"""The cockpit's telemetry and “What Lull knows”, in Chromium."""

import json
import logging
import re

import pytest
from playwright.async_api import expect

from lull.core.ambient.geohash import centre
from tests.support.ambient import on_disk, potter, report
from tests.support.browser import NARROW, check_accessible
from tests.support.servers import soon

pytestmark = pytest.mark.needs("chromium")

SHIBUYA, SHIBUYA_CELL = {"latitude": 35.659487, "longitude": 139.700557}, "xn76fg"
KYOTO = {"latitude": 34.985849, "longitude": 135.758767}
COORDINATES = re.compile(r"35\.659|139\.70|34\.985|135\.75|latitude")
WITHOUT_CHROMIUMS_APIS = "delete Navigator.prototype.getBattery; delete Navigator.prototype.connection;"


class Traffic:
    """All that a page sends, from its next load on."""

    def __init__(self, page):
        self.texts, self.telemetry = [], []
        page.on("request", self._request)
        page.on("websocket", lambda socket: socket.on("framesent", lambda frame: self.texts.append(str(frame))))

    def _request(self, request):
        self.texts.append(f"{request.url} {request.headers} {request.post_data}")
        if request.url.endswith("/telemetry"):
            self.telemetry.append(json.loads(request.post_data))


async def load(page, path):
    await page.goto(path)
    await page.wait_for_selector("body[data-connected]")


def values(live):
    return {name: reading["value"] for name, reading in live.lull.ambient.dimensions().items()}


async def test_a_phone_in_tokyo_gives_the_right_context_and_no_coordinate(cockpit, live, home, caplog):
    caplog.set_level(logging.DEBUG, "lull")
    phone = {"viewport": NARROW, "is_mobile": True, "has_touch": True, "timezone_id": "Asia/Tokyo", "locale": "ja-JP"}
    # A page that is being left loses its emulated touch screen, and its last report would say "desktop".
    page = await cockpit.sign_in(geolocation=SHIBUYA, permissions=["geolocation"], **phone)
    traffic = Traffic(page)
    await load(page, "/cockpit/knows")
    await expect(page.locator("#dimension-device_context")).to_contain_text("Evening check on the phone")
    await expect(page.locator("#trait-region")).to_contain_text("JP")
    await soon(lambda: traffic.telemetry)
    assert not any("geohash" in sent for sent in traffic.telemetry), "permission alone is not opting in"

    await page.get_by_role("switch", name="location").tap()
    await expect(page.locator("#location-status")).to_contain_text(SHIBUYA_CELL)
    await soon(lambda: live.engine.ambient.device.fingerprint.cell == SHIBUYA_CELL)
    await soon(lambda: live.hub.engine.situation.desk)
    await live.wait("1m")
    assert (values(live)["place"], values(live)["mobility"]) == ("home", "stationary")

    await load(page, "/cockpit/settings")  # The choice holds on every page.
    await page.context.set_geolocation(KYOTO)
    await soon(lambda: values(live)["mobility"] == "traveling")

    await load(page, "/cockpit/knows")
    await page.get_by_role("switch", name="location").tap()
    await soon(lambda: live.engine.ambient.device.fingerprint.cell is None)

    written = on_disk(home).decode("latin-1")
    assert SHIBUYA_CELL in written
    assert not COORDINATES.search("\n".join([*traffic.texts, caplog.text, written]))
    assert {len(sent.get("geohash", "")) for sent in traffic.telemetry} == {0, 6}


async def test_it_works_without_the_battery_and_network_apis_and_sends_only_changes(cockpit, live):
    page = await cockpit.open("/cockpit/settings", timezone_id="America/Sao_Paulo", locale="pt-BR")
    await page.add_init_script(WITHOUT_CHROMIUMS_APIS)
    await page.clock.install()
    await load(page, "/cockpit/settings")
    traffic = Traffic(page)
    await page.keyboard.press("Shift")
    await soon(lambda: live.hub.engine.situation.desk == "local")
    await page.clock.run_for("10:00")
    await soon(lambda: live.engine.ambient.device.rate == 0)

    signals = {"device": "local", "device_class": "desktop", "timezone": "America/Sao_Paulo", "locale": "pt-BR"}
    assert [sent for sent in traffic.telemetry if "interactions_per_minute" in sent] == [
        {**signals, "visible": True, "interactions_per_minute": rate} for rate in (1, 0)
    ]
    assert len(traffic.telemetry) <= 4  # The two pages' own first and last words may be among them.
    assert values(live)["device_context"] == "morning session at the computer"


async def test_a_refused_location_says_what_to_do_and_the_pages_cells_are_the_servers(cockpit):
    page = await cockpit.open("/cockpit/settings/sources", permissions=[])
    await page.get_by_role("switch", name="location").click()
    await expect(page.locator("#location-status")).to_contain_text("Allow location for this site")
    await expect(page.get_by_role("switch", name="location")).not_to_be_checked()

    points = [(57.64911, 10.40744), (-33.8688, 151.2093), (-22.9068, -43.1729), (90, 180), (-90, -180), (0, 0)]
    encode = "async (points) => { const { cellOf } = await import('/static/js/geohash.js');"
    cells = await page.evaluate(
        f"{encode} return points.map(([latitude, longitude]) => cellOf({{latitude, longitude}})) }}", points
    )
    assert cells[0] == "u4pruy"
    for point, cell in zip(points, cells, strict=True):
        assert centre(cell) == pytest.approx(point, abs=0.0055)


async def test_everything_on_the_page_can_be_corrected_or_deleted(cockpit, live):
    await report(live, from_sensor=True, network="<b>wifi</b>:0f1a", locale="de-DE")
    await potter(live, 5)
    page = await cockpit.open("/cockpit/knows")
    page.on("dialog", lambda dialog: dialog.accept())
    await expect(page.locator(".place")).to_contain_text("network <b>wifi</b>:0f1a")
    await expect(page.locator("[data-heat='4']")).to_have_attribute("title", re.compile("Tuesday 10:00"))
    await check_accessible(page)

    await page.get_by_label("What this place is").select_option("home")
    await expect(page.locator("#dimension-place")).to_contain_text("You said so.")
    await page.get_by_label("What this place is").select_option("")
    await expect(page.locator("#dimension-place")).to_contain_text("A guess")

    for name in ("Delete this place", "Delete region", "Delete these counts", "Clear these places"):
        await page.get_by_role("button", name=name).click()
        await expect(page.get_by_role("button", name=name)).to_have_count(0)
    knowledge = live.lull.ambient.knowledge
    assert (knowledge.places.known, list(knowledge.traits), list(knowledge.visits)) == ({}, ["language"], [])

    await page.get_by_role("button", name="Let it learn again").click()
    await soon(lambda: not knowledge.forgotten)


async def test_turning_location_on_keeps_a_correction_and_lists_no_move(cockpit, live):
    page = await cockpit.sign_in(geolocation=SHIBUYA, permissions=["geolocation"])
    await load(page, "/cockpit/knows")
    await page.locator("#name-this-place").get_by_role("button", name="Out").click()
    await expect(page.locator("#dimension-place")).to_contain_text("You said so.")
    await page.get_by_role("switch", name="location").click()
    await soon(lambda: live.engine.ambient.device.fingerprint.cell == SHIBUYA_CELL)
    await live.wait("2m")
    await load(page, "/cockpit/knows")
    await expect(page.locator("#dimension-place")).to_contain_text("You said so.")
    await expect(page.locator("#places li")).to_have_count(1)
    await expect(page.locator("#panel-knows-visits li span")).to_have_text(["Out"])
