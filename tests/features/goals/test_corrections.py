import sqlite3
from contextlib import closing

import pytest

from lull.store.database import MIGRATIONS
from tests.support.planning import add_goal, at, jump, run_job, set_up
from tests.support.servers import running_lull

FIGURES = ("progress", "pace", "velocity", "previous_velocity", "forecast", "advanced_at", "closed_at")


@pytest.fixture
async def live(home):
    set_up(home)
    async with running_lull(home, now=at("2026-03-02 10:00")) as live:
        yield live


async def log(live, goal, amount, **fields):
    """Returns the entry's path."""
    path = f"/api/goals/{goal['id']}"
    answer = await live.api.post(f"{path}/progress", json={"amount": amount, **fields})
    assert answer.status_code == 200, answer.text
    return f"{path}/progress/{max(entry['id'] or 0 for entry in (await live.get(path))['history'])}"


async def figures(live):
    return [{name: goal[name] for name in FIGURES} for goal in (await live.get("/api/goals"))["goals"]]


async def stalled_chapter(live):
    """Under a goal in the same unit, which is under a percentage, which is under a goal in another unit."""
    books = await add_goal(live, "Books", target=3, unit="books")
    launch = await add_goal(live, "Launch", parent_id=books["id"])
    book = await add_goal(live, "Book", parent_id=launch["id"], target=200, unit="pages")
    chapter = await add_goal(live, "Chapter", parent_id=book["id"], target=60, unit="pages")
    await log(live, chapter, 10)
    await jump(live, "2026-03-12 10:00")
    return chapter


@pytest.mark.parametrize("mistake", [20, 500])
@pytest.mark.parametrize("way", ["remove", "negative", "negative a week later", "total"])
async def test_a_mistake_taken_back_leaves_every_figure_as_it_was(live, mistake, way):
    chapter = await stalled_chapter(live)
    entry = await log(live, chapter, mistake)
    assert "stalled" not in {goal["pace"] for goal in await figures(live)}
    await jump(live, "2026-03-20 10:00" if "later" in way else "2026-03-12 11:00")
    if way == "remove":
        await live.api.delete(entry)
    elif way == "total":
        await live.api.patch(f"/api/goals/{chapter['id']}", json={"progress": 10})
    else:
        await log(live, chapter, -mistake)
    after = await figures(live)
    assert [goal["progress"] for goal in after] == [0, 5, 10, 10]
    assert [goal["previous_velocity"] for goal in after] == ([0] * 4 if "later" in way else [0, 5, 10, 10])
    rest = {(goal["pace"], goal["velocity"], goal["advanced_at"], goal["closed_at"]) for goal in after}
    assert rest == {("stalled", 0, "2026-03-02T10:00:00+01:00", None)}


async def test_an_entry_is_moved_to_another_day_and_amount_in_the_goals_above_too(live):
    entry = await log(live, await stalled_chapter(live), 20)
    changed = (await live.api.patch(entry, json={"amount": 2, "on": "2026-03-04"})).json()
    assert [(e["id"], e["amount"]) for e in changed["history"]] == [(int(entry.rpartition("/")[2]), 2), (1, 10)]
    after = await figures(live)
    assert [(goal["velocity"], goal["previous_velocity"]) for goal in after] == [(0, 0), (0, 6), (0, 12), (0, 12)]
    assert {(goal["pace"], goal["advanced_at"]) for goal in after} == {("stalled", "2026-03-04T12:00:00+01:00")}
    assert [(e["id"], e["amount"]) for e in (await live.get("/api/goals/3"))["history"]] == [(None, 2), (None, 10)]


async def test_a_negative_entry_finds_its_mistake_and_can_itself_be_removed(live):
    chapter = await stalled_chapter(live)
    mistake = await log(live, chapter, 20, on="2026-03-03")
    await log(live, chapter, 25)
    before = await figures(live)
    negative = await log(live, chapter, -20)
    assert (await figures(live))[3]["velocity"] == 25
    await live.api.delete(negative)
    assert await figures(live) == before
    await log(live, chapter, -55)
    assert "negative entry first" in (await live.api.delete(mistake)).json()["detail"]


async def test_only_a_goals_own_entries_can_be_changed(live):
    await stalled_chapter(live)
    for path in ("3/progress/1", "3/progress/2", "4/progress/99"):
        assert (await live.api.delete(f"/api/goals/{path}")).status_code == 404
    assert (await live.api.patch("/api/goals/4/progress/1", json={"on": "2027-01-01"})).status_code == 422


async def test_a_repeating_goal_takes_back_only_from_the_same_period(live):
    run = await add_goal(live, "Run", target=4, repeat="weekly")
    await log(live, run, 2)
    await jump(live, "2026-03-10 10:00")
    for amount in (1, 1, 1, -2):
        await log(live, run, amount)
    [after] = await figures(live)
    assert (after["progress"], after["previous_velocity"]) == (1, 2)


async def test_changing_an_entry_of_a_finished_goal_keeps_the_day_it_closed(live):
    entry = await log(live, await add_goal(live, "Deck", target=5), 6)
    await jump(live, "2026-03-05 10:00")
    assert (await live.api.patch(entry, json={"amount": 5})).json()["closed_at"] == "2026-03-02T10:00:00+01:00"


async def test_giving_a_percentage_a_target_converts_its_entries(live):
    thesis = await add_goal(live, "Thesis")
    await log(live, thesis, 50)
    assert (await live.api.patch("/api/goals/1", json={"target": 12})).json()["velocity"] == 6


async def test_deleting_a_goal_says_what_goes_and_takes_its_work_out_of_the_week(live):
    chapter = await stalled_chapter(live)
    await log(live, chapter, 20)
    part = await add_goal(live, "Figures", parent_id=chapter["id"])
    await live.api.patch("/api/goals/4", json={"blocks": [part["id"]]})
    assert (await live.get("/api/goals/4"))["if_deleted"] == (
        "This deletes “Chapter” and its 2 progress entries for good. “Book” loses the 30 pages logged on it."
        " Its 1 sub-goal will stay, under “Book”. 1 goal will no longer wait for it."
    )
    await live.api.delete("/api/goals/4")
    book = await live.get("/api/goals/3")
    assert (book["progress"], book["velocity"], book["pace"], book["history"]) == (0, 0, "stalled", [])


async def test_a_goal_finished_short_of_its_target_claims_no_percentage(live):
    await add_goal(live, "Docs", target=60, unit="pages", progress=10)
    done = await live.api.patch("/api/goals/1", json={"status": "done"})
    assert done.json()["summary"] == "Docs: 10 of 60 pages (done)"


async def test_a_blank_unit_is_the_parents_and_another_unit_says_that_it_adds_nothing(live):
    book = await add_goal(live, "Book", target=200, unit="pages")
    blank = await add_goal(live, "One", parent_id=book["id"], target=60, progress=10)
    other = await add_goal(live, "Two", parent_id=book["id"], target=900, unit="words", progress=10)
    assert (blank["unit"], blank["left_out"], (await figures(live))[0]["progress"]) == ("pages", None, 10)
    assert other["left_out"] == "Does not add to “Book”, which counts pages"


async def test_a_goal_that_never_moves_is_advised_on_once(live):
    await add_goal(live, "Deck", target=10, due_date="2026-03-25")
    for day in ("06", "10", "16", "20"):
        await jump(live, f"2026-03-{day} 10:00")
        await run_job(live, "goal_check")
    titles = [message["title"] for message in (await live.get("/api/messages"))["messages"]]
    assert [title for title in titles if title.startswith("A goal is")] == ["A goal is behind"]


async def test_negative_amounts_stored_by_the_first_release_read_as_corrections(home):
    set_up(home)
    first, wrong, back = at("2026-03-02 10:00"), at("2026-03-12 10:00"), at("2026-03-20 10:00")
    home.database.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home.database)) as db:
        db.executescript(";".join(path.read_text() for path in sorted(MIGRATIONS.glob("00[1-8]*"))))
        sql = "INSERT INTO goals VALUES (?, ?, 'annual', ?, NULL, NULL, 60, 'pages', NULL, 'active', ?, ?, ?, ?, NULL)"
        db.executemany(sql, [(1, "Book", None, 0, 10, first, wrong), (2, "Chapter", 1, 10, None, first, wrong)])
        rows = [(id, *entry) for entry in [(first, 10), (wrong, 20), (back, -20)] for id in (2, 1)]
        db.executemany("INSERT INTO goal_progress VALUES (?, ?, ?, 1)", rows)
        db.executescript("PRAGMA user_version = 8")
    async with running_lull(home, now=back + 60) as live:
        read = {(g["progress"], g["velocity"], g["previous_velocity"], g["advanced_at"]) for g in await figures(live)}
        assert read == {(10, 0, 0, "2026-03-02T10:00:00+01:00")}
        assert [(e["id"], e["counted"]) for e in (await live.get("/api/goals/2"))["history"]] == [
            (5, 0),
            (3, 0),
            (1, 10),
        ]
        assert [e["id"] for e in (await live.get("/api/goals/1"))["history"]] == [None]
