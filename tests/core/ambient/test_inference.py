import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.core.events import Observed, SensorFailed, Telemetry
from lull.core.requests import DeclareBlock
from lull.settings.fields import DAY, HOUR, MINUTE
from lull.settings.schema import Settings
from tests.support.ambient import BESIDE_FLAT, BRIDGE, FLAT, MUNICH, OFFICE, STATION, Day


def test_with_no_signal_every_dimension_has_a_value_and_little_confidence():
    for reading in Day().context:
        assert reading.value
        assert reading.explanation.endswith(".")
        assert 0 < reading.confidence < 0.5


class TestPlace:
    @pytest.mark.parametrize(
        ("date", "time", "place"),
        [("2026-03-02", "10:00", "work"), ("2026-03-02", "20:00", "home"), ("2026-03-07", "10:00", "home")],
    )
    def test_the_first_guess_goes_by_working_hours(self, date, time, place):
        assert Day(time, date).context.place.value == place

    def test_each_signal_adds_confidence_but_the_clock_never_reaches_the_bridge(self):
        day = Day()
        bare = day.context.place.confidence
        day.tab(network="wifi")
        networked = day.context.place.confidence
        day.tab(charging=True)
        assert bare < networked < day.context.place.confidence < day.settings.bridge.min_confidence

    def test_a_mobile_network_is_out(self):
        day = Day()
        day.tab(network="cellular", charging=False)
        assert day.context.place[:2] == ("out", 0.7)

    def test_the_speed_that_a_desktop_browser_reports_is_no_mobile_network(self):
        day = Day()
        day.tab(network="4g")
        assert day.context.place[:2] == ("work", 0.3)

    def test_the_sensors_network_outranks_the_tabs(self):
        day = Day()
        day.sensor(network="ethernet:01aa")
        day.tab(network="cellular", interactions_per_minute=3)
        assert day.context.place.value == "work"

    def test_the_tab_takes_over_from_a_sensor_that_has_stopped(self):
        day = Day()
        day.sensor(network="ethernet:01aa")
        day.wait(HOUR)
        day.tab(network="cellular", interactions_per_minute=3)
        assert day.context.place.value == "out"


class TestMobility:
    def travel(self, *cells, every=3 * MINUTE):
        day = Day("08:00")
        for cell in cells:
            day.wait(every)
            day.tab(geohash=cell, device_class="phone")
        return day

    def test_one_hop_is_not_a_commute(self):
        assert self.travel(FLAT, STATION).context.mobility.value == "stationary"

    def test_two_hops_are_a_commute_until_ten_minutes_after_the_last(self):
        day = self.travel(FLAT, STATION, BRIDGE)
        picture = day.context
        assert (picture.mobility.value, picture.place.value) == ("commuting", "transit")
        assert picture.device_context.value == "morning commute"
        day.wait(10 * MINUTE)
        assert day.context.mobility.value == "stationary"

    def test_hops_hours_apart_are_no_commute(self):
        assert self.travel(FLAT, STATION, BRIDGE, every=2 * HOUR).context.mobility.value == "stationary"

    def test_a_fix_that_wavers_on_a_border_is_no_commute(self):
        assert self.travel(*[FLAT, BESIDE_FLAT] * 4).context.mobility.value == "stationary"

    def test_one_long_hop_is_traveling(self):
        day = self.travel(FLAT, MUNICH)
        assert day.context.mobility.value == "traveling"
        day.wait(HOUR)
        assert day.context.mobility.value == "stationary"

    def test_without_a_location_a_new_time_zone_hints_at_traveling(self):
        day = Day()
        day.tab(timezone="Europe/Berlin")
        day.tab(timezone="Europe/Paris")
        assert day.context.mobility.value == "stationary"
        day.tab(timezone="America/New_York")
        assert (day.context.mobility.value, day.context.place.value) == ("traveling", "out")

    def test_two_devices_in_two_places_are_no_journey(self):
        day = Day()
        for device, cell in [("laptop", OFFICE), ("phone", MUNICH)] * 3:
            day.tab(device=device, geohash=cell, interactions_per_minute=2)
        assert day.context.mobility.value == "stationary"


class TestAttention:
    def test_work_in_an_ide_is_deep_focus_whatever_the_tab_says(self):
        day = Day()
        for visible in [True, False] * 5:
            day.tab(visible=visible, interactions_per_minute=0)
            day.work(30)
        assert day.context.attention[:2] == ("deep_focus", 0.9)

    def test_the_tab_alone_calls_nobody_distracted_or_focused(self):
        day = Day()
        for visible in [True, False] * 30:
            day.tab(visible=visible, interactions_per_minute=60)
            day.wait(20)
            assert day.context.attention.value == "casual"

    def test_many_windows_in_many_apps_are_distraction_until_the_set_steadies(self):
        day = Day()
        for turn in range(20):
            day.work(10, ("Mail", "Firefox", "Slack", "Spotify")[turn % 4], f"window {turn}", every=10)
        assert day.context.attention.value == "distracted"
        day.potter(5 * MINUTE)
        assert day.context.attention.value == "casual"

    def test_quick_switching_within_a_steady_set_is_not_distraction(self):
        day = Day()
        day.potter(4 * MINUTE, every=3)
        assert day.context.attention.value == "casual"

    def test_a_title_that_counts_down_is_not_distraction(self):
        day = Day()
        for second in range(40):
            day.work(1, "Firefox", f"Timer 00:{second}", every=1)
        assert day.context.attention.value == "casual"

    def test_steady_work_in_quiet_hours_is_still_deep_focus(self):
        day = Day("23:00")
        day.work(5 * MINUTE)
        assert day.context.attention.value == "casual"
        day.work(7 * MINUTE)
        assert (day.state, day.context.attention.value) == ("winding_down", "deep_focus")

    @given(
        st.lists(
            st.tuples(
                st.builds(
                    Observed,
                    device=st.sampled_from(["local", "laptop"]),
                    app=st.sampled_from(["Code", "Mail", "Zoom", None]),
                    idle_seconds=st.sampled_from([0, 0, 200, 2000]),
                    locked=st.sampled_from([False, False, True]),
                    in_call=st.sampled_from([False, False, True]),
                )
                | st.builds(Telemetry, visible=st.booleans(), interactions_per_minute=st.integers(0, 99))
                | st.sampled_from([DeclareBlock(600), SensorFailed()]),
                st.sampled_from([0, 30, 100, 2000]),
            ),
            max_size=30,
        )
    )
    def test_attention_never_contradicts_the_state(self, timeline):
        day = Day("20:30")
        allowed = {
            "away": {"away"},
            "deep_work": {"deep_focus"},
            "in_meeting": {"deep_focus"},
            "winding_down": {"deep_focus", "casual", "distracted"},
        }
        for event, pause in timeline:
            day.tell(event)
            day.wait(pause)
            assert day.context.attention.value in allowed.get(day.state, {"casual", "distracted"})
            assert all(0 < reading.confidence <= 1 for reading in day.context)


class TestEnergy:
    @pytest.mark.parametrize(("time", "energy"), [("09:00", "high"), ("15:00", "moderate"), ("02:00", "low")])
    def test_the_first_guess_goes_by_the_hour(self, time, energy):
        assert Day(time).context.energy.value == energy

    def test_ten_in_tokyo_is_morning_even_where_lull_runs_in_utc(self):
        day = Day("01:00", timezone="UTC")
        day.tab(timezone="Asia/Tokyo", device_class="desktop")
        assert (day.context.energy.value, day.context.device_context.value) == ("high", "morning work session")

    def test_a_new_zone_of_this_machine_outdates_what_its_tab_said(self):
        day = Day("01:00", timezone="UTC")
        day.tab(timezone="UTC")
        day.engine.reconfigure(Settings(timezone="Asia/Tokyo"))
        assert day.context.energy.value == "high"

    def test_it_drops_a_level_after_four_hours_and_a_rest_restores_it(self):
        day = Day("13:00")
        day.work(4 * HOUR - 2 * MINUTE)
        assert day.context.energy.value == "moderate"
        day.work(4 * MINUTE)
        assert day.context.energy.value == "low"
        assert "4 hours" in day.context.energy.explanation
        day.idle(11 * MINUTE)
        day.work(MINUTE)
        assert day.context.energy.value == "moderate"

    def test_a_call_with_no_input_is_no_rest(self):
        day = Day("13:00")
        day.work(2 * HOUR)
        day.idle(HOUR, in_call=True)
        day.work(HOUR + 2 * MINUTE, in_call=False)
        assert day.context.energy.value == "low"

    def test_hours_with_the_lid_shut_are_not_work(self):
        day = Day("09:00")
        day.work(10 * MINUTE)
        day.wait(5 * HOUR)
        day.work(MINUTE)
        assert day.context.energy.value == "moderate"

    def test_a_week_of_hourly_counts_outweighs_the_clock(self):
        day = Day("01:00")
        for night in range(7):
            day.sensor(interactions_per_minute=10)
            day.work(HOUR, every=MINUTE)
            assert day.context.energy.value == "low"
            day.wait(DAY - HOUR if night < 6 else 8 * HOUR)
        assert day.context.energy.value == "low"  # 10:00, when this user sleeps.
        day.wait(15 * HOUR + MINUTE)
        assert day.context.energy.value == "high"
        assert day.context.energy.confidence > 0.6


class TestTempo:
    @pytest.mark.parametrize(
        ("rate", "tempo"), [(30, "rushed"), (6.1, "rushed"), (6, "relaxed"), (0.2, "relaxed"), (0.1, "reflective")]
    )
    def test_it_follows_the_time_between_interactions(self, rate, tempo):
        day = Day()
        day.tab(visible=True, interactions_per_minute=rate)
        assert day.context.tempo.value == tempo

    def test_a_rush_fades_with_no_further_report(self):
        day = Day()
        day.tab(visible=True, interactions_per_minute=30)
        day.wait(3 * MINUTE)
        assert day.context.tempo.value == "relaxed"
        day.wait(3 * MINUTE)
        assert day.context.tempo.value == "reflective"

    def test_the_desktops_rate_outranks_the_tabs(self):
        day = Day()
        day.work(30)
        day.sensor(interactions_per_minute=2)
        day.tab(visible=True, interactions_per_minute=12)
        assert day.context.tempo[:2] == ("relaxed", 0.8)

    def test_steady_typing_is_no_rush_until_it_darts_between_windows(self):
        day = Day()
        day.work(2 * MINUTE)
        day.sensor(interactions_per_minute=12)
        assert day.context.tempo.value == "relaxed"
        for ticket in range(6):
            day.work(10, "Firefox", f"Ticket {ticket}", every=10)
        assert day.context.tempo[:2] == ("rushed", 0.8)

    def test_a_hidden_tab_says_nothing_of_the_tempo(self):
        day = Day()
        day.tab(visible=True, interactions_per_minute=30)
        day.tab(visible=False)
        day.wait(10 * MINUTE)
        assert day.context.tempo[:2] == ("relaxed", 0.3)

    def test_thresholds_come_from_the_settings(self):
        day = Day(ambient={"rushed_under": "1m"})
        day.tab(interactions_per_minute=2)
        assert day.context.tempo.value == "rushed"


class TestDeviceContext:
    @pytest.mark.parametrize(
        ("time", "signals", "scene"),
        [
            ("10:00", {"device_class": "desktop"}, "morning work session"),
            ("19:00", {"device_class": "desktop"}, "evening session at the computer"),
            ("23:30", {"device_class": "phone"}, "bedtime check on the phone"),
            ("13:00", {"device_class": "tablet"}, "afternoon check on the tablet"),
            ("10:00", {"battery_level": 0.1, "charging": False}, "morning work session, low on battery"),
        ],
    )
    def test_it_tells_the_scene(self, time, signals, scene):
        day = Day(time)
        day.tab(**signals)
        assert day.context.device_context.value == scene

    def test_the_device_with_the_latest_input_is_where_the_user_is(self):
        day = Day()
        day.sensor(network="ethernet:01aa")
        day.work(30)
        day.tab(device="pocket", device_class="phone", network="cellular", interactions_per_minute=0)
        assert day.context.place.value == "work"
        day.tab(device="pocket", interactions_per_minute=4)
        assert (day.context.place.value, day.context.device_context.value) == ("out", "morning check on the phone")
        day.wait(5)
        day.work(30)
        assert day.context.place.value == "work"
