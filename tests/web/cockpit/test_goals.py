from playwright.async_api import expect

from lull.features.goals.store import ProgressEntry
from lull.web.cockpit.goals.charts import climb, periods
from tests.support.browser import NARROW, check_accessible
from tests.support.planning import BERLIN, add_goal, assessment, at


async def test_a_goal_is_added_advanced_edited_and_deleted_without_a_reload(cockpit, live):
    docs = await add_goal(live, "<b>Docs</b>")
    page = await cockpit.open("/cockpit/goals", viewport=NARROW)
    form = page.locator("#new-goal")
    await form.get_by_label("New goal").fill("Run")
    await form.get_by_text("Target, repeating and more").click()
    await form.get_by_label("Target").fill("4")
    await form.get_by_label("Repeats").select_option("weekly")
    await form.get_by_role("button", name="Add").click()
    await page.get_by_role("button", name="Add one to Run").click()
    run = page.locator("#goal-2")
    await expect(run).to_contain_text("1 of 4 this week")

    await run.get_by_role("link", name="Run").click()
    await run.get_by_label("Progress to add").fill("2")
    await run.get_by_role("button", name="Log").click()
    await expect(run).to_contain_text("3 of 4 this week")
    await run.get_by_text("Edit").click()
    await run.get_by_text("Goals that wait for it").click()
    await run.get_by_role("checkbox", name="<b>Docs</b>").check()
    await run.get_by_role("button", name="Save").click()
    await expect(page.locator(f"#goal-{docs['id']}")).to_contain_text("Waits for Run")
    await check_accessible(page)

    page.on("dialog", lambda dialog: dialog.accept())
    await run.get_by_role("button", name="Delete").click()
    await expect(run).to_have_count(0)


async def test_a_job_is_rescheduled_and_run_from_the_cockpit(cockpit, live):
    page = await cockpit.open("/cockpit/settings/assistant")
    await page.get_by_role("group", name="Goal check").get_by_label("Every").fill("2h")
    await page.locator("form:has(#schedule-goal_check)").get_by_role("button", name="Save").click()
    await expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    await page.goto("/")
    await page.get_by_role("button", name="Run now: Goal check").click()
    await expect(page.locator("#job-goal_check")).to_contain_text("10:00 · 0 open goals")
    await expect(page.locator("#job-goal_check")).to_contain_text("Next 12:00")


async def test_every_kind_of_goal_can_be_drawn(live):
    for fields in [
        {"start_date": "2026-04-01", "due_date": "2026-04-01", "progress": 5},
        {"due_date": "1971-01-01"},
        {"start_date": "2999-01-01", "target": 0.001, "progress": 10**12},
        {"repeat": "monthly", "due_date": "2026-01-01", "parent_id": 3},
        {"status": "dropped", "blocks": [1], "repeat": "daily"},
    ]:
        goal = await add_goal(live, "Odd one", **fields)
        page = await live.api.get("/cockpit/panels/goals", params={"goal": goal["id"]})
        assert "Progress to add" in page.text


def test_the_line_climbs_with_each_step_towards_the_target():
    steps = [("Wed 00:00", 1), ("Tue 00:00", 4)]
    book = assessment("Book", "Thu 00:00", added="Mon 00:00", due="Fri", target=10, steps=steps)
    shape = climb(book, [ProgressEntry(at(when), amount, True) for when, amount in steps], at("Thu 00:00"))
    assert shape.points == [(0, 100), (20, 100), (20, 60), (40, 60), (40, 50), (60, 50)]
    assert (shape.even_pace, shape.target_y) == ((0, 100), 0)


def test_a_repeating_goal_has_a_bar_for_each_period():
    entries = [ProgressEntry(at("Mon 07:00"), 2, True), ProgressEntry(at("2026-03-22 23:00"), 8, True)]
    shape = periods(assessment("Run", target=4, repeat="weekly"), "weekly", entries, at("10:00"), BERLIN)
    assert shape.bars[-2:] == [("16 Mar", 8, 100, True), ("23 Mar", 2, 25, False)]
    assert shape.target_y == 50


async def test_a_chosen_parent_stays_chosen_when_another_goal_leaves_the_list(cockpit, live):
    alpha, beta, _ = [await add_goal(live, title) for title in ("Alpha", "Beta", "Gamma")]
    page = await cockpit.open("/cockpit/goals")
    form = page.locator("#new-goal")
    await form.get_by_text("Target, repeating and more").click()
    await form.get_by_label("Part of").select_option(str(beta["id"]))
    await live.api.delete(f"/api/goals/{alpha['id']}")
    await expect(form.locator("option", has_text="Alpha")).to_have_count(0)
    await expect(form.get_by_label("Part of")).to_have_value(str(beta["id"]))


async def test_a_wrong_entry_is_seen_changed_and_removed_and_the_chart_follows(cockpit, live):
    await add_goal(live, "Book", target=60, unit="pages")
    for amount in (10, 20, -20, 40):
        await live.api.post("/api/goals/1/progress", json={"amount": amount})
    page = await cockpit.open("/cockpit/goals?goal=1", viewport=NARROW)
    await expect(page.locator("#entry-2")).to_contain_text("taken back")

    wrong = page.locator("#entry-4")
    await wrong.locator("summary").click()
    await wrong.get_by_label("Amount").fill("4")
    await check_accessible(page)
    await wrong.get_by_role("button", name="Save").click()
    await expect(page.locator("#goal-1")).to_contain_text("14 of 60 pages")
    await wrong.locator("summary").click()
    await wrong.get_by_role("button", name="Remove").click()
    await expect(page.locator("#goal-1 .figure-cell").first).to_contain_text("10 pages")
    points = await page.locator("#goal-1 polyline").get_attribute("points")
    assert {point.split(",")[1] for point in points.split()} == {"100.0", "83.33"}

    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
    await page.get_by_text("Edit").click()
    await page.get_by_role("button", name="Delete").click()
    await expect(page.locator("#goal-1")).to_have_count(0)
    assert asked == ["This deletes “Book” and its 3 progress entries for good. Delete it?"]
