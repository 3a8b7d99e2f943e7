import asyncio
import json

from tests.support.ambient import FLAT, potter, report
from tests.support.servers import run_lull


async def knows(*arguments):
    return await asyncio.to_thread(run_lull, "knows", *arguments)


async def test_it_shows_traits_places_and_patterns_and_deletes_each(live):
    await report(live, locale="de-DE", network="wifi:0f1a", geohash=FLAT, interactions_per_minute=5)
    await potter(live, 3)
    assert (await knows("place", "HOME")).returncode == 0
    shown = (await knows()).stdout
    assert "place          home (100%). You said so." in shown
    assert "region         DE (30%), from the browser locale" in shown
    assert f"network wifi:0f1a, cell {FLAT}, UTC, you are here" in shown
    assert "The dial is at" in shown
    assert f"Tue {'··' * 10}██··" in shown

    for name in ("region", "here", "hourly_interactions", "timing"):
        assert (await knows("forget", name)).stdout == f"Deleted {name}.\n"
    known = json.loads((await knows("--json")).stdout)
    assert ([trait["key"] for trait in known["traits"]], known["places"]) == (["language"], [])
    assert not known["patterns"]["hourly_interactions"]["collected"]

    await knows("relearn")
    assert not live.lull.ambient.knowledge.forgotten


async def test_forgetting_what_is_not_known_is_bad_input(live):
    result = await knows("forget", "star sign")
    assert result.returncode == 2
    assert "knows nothing named 'star sign'" in result.stderr
