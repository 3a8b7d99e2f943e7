from lull.core.vocabulary import Mode
from lull.features.planner.advice.modes.suggestions import Switch, mode_advice, suggest_mode
from tests.support.planning import assessment, at, day, event, facts

HEAVY = [event("Planning", "09:00", "2h"), event("Workshop", "13:00", "2h")]
IN_A_ROW = [event(title, f"Wed {start}") for title, start in [("A", "10:00"), ("B", "10:30"), ("C", "11:05")]]


def suggested(for_day="Tue", **given):
    return suggest_mode(facts(**given), day(for_day))


def test_four_hours_of_meetings_suggest_balanced():
    assert suggested(events=HEAVY) == ("Heavy meeting day (4 hours) — staying in Balanced mode.", None, ())
    suggestion = suggested(events=HEAVY, mode=Mode.ACTIVE)
    assert suggestion.switch == Switch(Mode.BALANCED, day("Tue"))
    assert suggestion.choices == ("Switch to Balanced for today", "Stay in Active")


def test_meetings_that_overlap_count_once():
    assert suggested(events=[event("A", "09:00", "3h"), event("B", "10:00", "2h")], mode=Mode.ACTIVE) is None


def test_a_clear_calendar_with_a_big_deadline_suggests_focus():
    deck = [assessment("Pitch deck", due="Wed")]
    assert suggested(goals=deck).text == "A clear calendar, and Pitch deck is due tomorrow — switch to Focus for today?"
    assert suggested(goals=deck, events=HEAVY[:1]) is None
    assert suggested(goals=deck, calendar_problems=["Calendar work: no answer"]) is None
    assert suggested(goals=[assessment("Buy milk", due="Tue", level="daily")]) is None


def test_back_to_back_meetings_tomorrow_suggest_focus_for_tomorrow():
    assert suggested("Wed", events=IN_A_ROW).text == "3 back-to-back meetings — switch to Focus for tomorrow?"
    assert suggested("Wed", events=IN_A_ROW, mode_tomorrow=Mode.FOCUS).switch is None
    assert suggested("Wed", events=IN_A_ROW, declined=["focus-2026-03-25"]).switch is None


def test_two_days_without_touching_lull_suggest_active_once_however_busy_the_desk_is():
    silent = {"now": "Wed 10:00", "last_interaction": at("Mon 10:00")}
    assert suggested("Wed", **silent).text == "You have not used Lull for 2 days — switch to Active?"
    assert suggested("Wed", **silent | {"now": "Wed 09:59"}) is None
    assert suggested("Wed", **silent, invited_at=at("2026-03-16 08:00")) is None
    assert suggested("Wed", **silent, invited_at=at("2026-03-02 08:00")).switch == Switch(Mode.ACTIVE)
    long_silent = silent | {"last_interaction": at("2026-01-01 10:00")}
    assert suggested("Wed", **long_silent, invited_at=at("2026-01-04 08:00")) is None


def test_today_is_raised_after_the_briefing_and_tomorrow_before_the_user_leaves():
    def timely(now, **given):
        return [advice.timely for advice in mode_advice(facts(now, events=HEAVY + IN_A_ROW, mode=Mode.ACTIVE, **given))]

    assert timely("07:30") == [False, False]
    assert timely("08:30") == [True, False]
    assert timely("08:30", mode_chosen_at=at("08:10")) == [False, False]
    assert timely("16:00") == [False, True]
