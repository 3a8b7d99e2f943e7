"""Privacy and the pause, as they meet what any sensor posts."""

from tests.support.servers import PLAIN_CONFIG, run_lull, running_lull


async def post(live, **report):
    (await live.api.post("/api/observer/context", json={"idle_seconds": 0, **report})).raise_for_status()
    return await seen(live)


async def seen(live):
    state = await live.get("/api/observer/state")
    return state["active_window"], state["screen_context"]


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.data_dir.glob("lull.db*"))


async def test_titles_and_screen_text_are_seen_but_not_stored(home):
    async with running_lull(home) as live:
        assert await post(live, app="Thunderbird", title="Re: offer", screen_context="Dear Ana") == (
            "Thunderbird — Re: offer",
            "Dear Ana",
        )
        await live.wait("90s")
        await post(live, app="Code", title="")
    assert b"Thunderbird" in on_disk(home)
    assert b"Re: offer" not in on_disk(home)
    assert b"Dear Ana" not in on_disk(home)


async def test_even_with_titles_opted_in_a_private_window_is_stored_nowhere(home):
    home.config.write_text(PLAIN_CONFIG + "[privacy]\nstore_titles = true\n")
    async with running_lull(home) as live:
        for window in ("Code — gate.py", "KeePassXC — Bank", "firefox — Clinic — Private Browsing", "Code — "):
            expected = window.removesuffix(" — ") if window.startswith("Code") else None
            assert (await post(live, active_window=window, device="laptop"))[0] == expected
            await live.wait("90s")
    assert b"gate.py" in on_disk(home)
    assert not [word for word in (b"KeePassXC", b"Bank", b"Clinic") if word in on_disk(home)]


async def test_a_new_rule_hides_the_window_that_is_in_front_now(live):
    await post(live, app="Signal", title="Ana", screen_context="see you")
    live.hub.edit_settings(lambda config: config.update(privacy={"exclude_apps": ["signal"]}))
    assert await seen(live) == (None, None)


async def test_a_pause_takes_effect_at_once_survives_a_restart_and_ends_by_itself(home):
    async with running_lull(home) as live:
        await post(live, app="Code", title="gate.py", screen_context="def")
        assert (await live.api.put("/api/pause", json={"duration": "1h"})).json()["paused_until"]
        assert await seen(live) == (None, None)

    async with running_lull(home) as live:
        assert await post(live, app="Zoom", title="Therapy", screen_context="notes", in_call=True) == (None, None)
        assert (await live.get("/api/observer/state"))["user_state"] == "available"
        await post(live, locked=True)
        assert (await live.get("/api/observer/state"))["user_state"] == "away"
        await live.wait("1h")
        assert await live.get("/api/pause") == {"paused_until": None}
        assert await post(live, app="Slack", locked=False) == ("Slack", None)
    assert b"Zoom" not in on_disk(home)


async def test_a_pause_does_not_bring_back_a_sensor_that_has_gone_silent(live):
    await post(live, app="Code")
    await live.wait("10m")
    await live.api.put("/api/pause", json={"duration": 60})
    assert (await live.get("/api/observer/state"))["user_state"] == "away"


def test_the_command_starts_shows_and_ends_a_pause(server):
    server.start()
    assert run_lull("pause", "1h").stdout.startswith("Paused until")
    assert run_lull("pause").stdout.startswith("Paused until")
    assert run_lull("pause", "off").stdout == "Not paused.\n"
    refused = run_lull("pause", "soon")
    assert (refused.returncode, "not a duration" in refused.stderr) == (2, True)
