from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull import limits
from lull.errors import BadInput, TooLarge
from lull.features.goals import store
from lull.features.goals.forms import GoalChange, NewGoal
from lull.features.goals.rollup import is_closed, roll_up, total
from lull.features.goals.tree import Tree
from lull.store.database import Database
from tests.support.planning import BERLIN, at, day


@pytest.fixture(autouse=True)
def _out_of_the_checkout(tmp_path, monkeypatch):
    """A Database makes an empty file by its name, even one in memory."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tree():
    with closing(Database(Path(":memory:"))) as db:
        yield Tree(db, at("10:00"), BERLIN)


def add(tree, title="Goal", **fields):
    return tree.add(NewGoal(title=title, **fields))


def test_amounts_in_one_unit_add_up_through_every_level(tree):
    year = add(tree, target=1000, unit="km")
    month = add(tree, parent_id=year, target=80, unit="KM", progress=5)
    week = add(tree, parent_id=month, target=20, unit="km", repeat="weekly")
    add(tree, "Buy shoes", parent_id=month, status="done")
    tree.log(week, 7.5, None)
    assert [total(tree.get(id)) for id in (week, month, year)] == [7.5, 12.5, 12.5]
    assert store.earned_between(tree.db, 0, at("11:00")) == {week: 7.5, month: 7.5, year: 7.5}


def test_adding_or_removing_a_target_keeps_how_far_the_goal_has_come(tree):
    thesis = add(tree, progress=40)
    tree.change(thesis, GoalChange(target=12, unit="chapters"))
    assert (total(tree.get(thesis)), is_closed(tree.get(thesis))) == (4.8, False)
    tree.change(thesis, GoalChange(target=None))
    assert total(tree.get(thesis)) == 40


def test_reopening_a_goal_that_is_complete_says_what_it_takes(tree):
    reached = add(tree, target=3, progress=3)
    with pytest.raises(BadInput, match="Raise its target"):
        tree.change(reached, GoalChange(status="active"))
    tree.change(reached, GoalChange(status="active", target=4))
    assert not is_closed(tree.get(reached))


def test_a_goal_without_a_target_is_the_mean_of_its_parts_and_is_done_with_them(tree):
    launch = add(tree)
    api, docs, video = (add(tree, parent_id=launch, target=4) for _ in range(3))
    tree.change(api, GoalChange(status="done"))
    tree.change(video, GoalChange(status="dropped"))
    tree.log(docs, 2, None)
    assert total(tree.get(launch)) == 75
    tree.log(docs, 2, None)
    assert tree.get(launch).closed_at == tree.now
    add(tree, parent_id=launch)
    assert tree.get(launch).closed_at is None


def test_a_vision_outlives_its_sub_goals(tree):
    vision = add(tree, level="vision")
    add(tree, parent_id=vision, status="done")
    assert tree.get(vision).closed_at is None


def test_work_on_a_sub_goal_in_another_unit_still_keeps_its_parent_from_stalling(tree):
    books = add(tree, target=12, unit="books")
    pages = add(tree, parent_id=books, target=300, unit="pages")
    tree.now = at("Fri 10:00")
    tree.log(pages, 30, day("Thu"))
    assert (total(tree.get(books)), tree.get(books).advanced_at) == (0, at("Thu 12:00"))


def test_a_starting_value_a_new_title_and_a_move_are_not_progress(tree):
    first, second = add(tree, target=10), add(tree, target=10)
    part = add(tree, parent_id=first, target=5, progress=3)
    tree.change(part, GoalChange(title="Renamed", parent_id=second, progress=3))
    assert [total(tree.get(id)) for id in (first, second)] == [0, 3]
    assert store.earned_between(tree.db, 0, at("11:00")) == {}
    assert tree.get(part).advanced_at is None


def test_ten_tenths_reach_one_and_a_step_back_reopens_the_goal(tree):
    goal = add(tree, target=1)
    for _ in range(10):
        tree.log(goal, 0.1, None)
    assert tree.get(goal).closed_at
    tree.log(goal, -0.1, None)
    assert tree.get(goal).closed_at is None


def test_deleting_a_goal_keeps_its_sub_goals(tree):
    top = add(tree)
    middle = add(tree, parent_id=top)
    leaf = add(tree, parent_id=middle, progress=40, blocks=[middle])
    tree.delete(middle)
    assert (tree.get(leaf).parent_id, total(tree.get(top)), store.blocked_by(tree.db, leaf)) == (top, 40, [])


def test_circles_are_refused(tree):
    first = add(tree)
    second = add(tree, parent_id=first, blocks=[first])
    with pytest.raises(BadInput, match="under itself"):
        tree.change(first, GoalChange(parent_id=second))
    with pytest.raises(BadInput, match="waiting for itself"):
        tree.change(first, GoalChange(blocks=[second]))


def test_the_limits_are_refused_by_name(tree, monkeypatch):
    deepest = None
    for _ in range(limits.GOAL_DEPTH):
        deepest = add(tree, parent_id=deepest)
    with pytest.raises(TooLarge, match="20 levels"):
        add(tree, parent_id=deepest)
    with pytest.raises(TooLarge, match="20 levels"):
        tree.change(1, GoalChange(parent_id=add(tree)))
    monkeypatch.setattr(limits, "OPEN_GOALS", 21)
    with pytest.raises(TooLarge, match="21 open goals"):
        add(tree)


IDS = st.integers(1, 5)
CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "parent_id": st.none() | IDS,
        "target": st.sampled_from([None, 3, 10]),
        "progress": st.integers(0, 12),
        "status": st.sampled_from(["active", "done", "dropped"]),
        "repeat": st.sampled_from([None, "weekly"]),
    },
)


@given(st.lists(st.tuples(IDS, st.none() | CHANGES), max_size=25))
def test_what_is_kept_of_the_roll_up_is_always_what_the_sub_goals_give(changes):
    with closing(Database(Path(":memory:"))) as db:
        tree = Tree(db, at("10:00"), BERLIN)
        for parent in (None, 1, 1, 2, 4):
            add(tree, parent_id=parent)
        for id, change in changes:
            with suppress(BadInput), db.transaction():
                tree.delete(id) if change is None else tree.change(id, GoalChange(**change))
        for goal in filter(None, (store.find_goal(db, id) for id in range(1, 6))):
            assert goal.rolled == roll_up(goal, store.children_of(db, goal.id))
            assert (goal.closed_at is not None) == is_closed(goal)
            assert sum(entry.amount for entry in store.entries_since(db, goal.id, 0)) == pytest.approx(total(goal))


ENTRIES = st.tuples(st.integers(1, 4), st.integers(1, 30), st.sampled_from(["2026-03-10", "Mon", "Tue"]), st.booleans())


@given(st.lists(ENTRIES, max_size=12))
def test_removing_entries_leaves_what_never_logging_them_would_have(entries):
    def figures(with_mistakes):
        with closing(Database(Path(":memory:"))) as db:
            tree, mistakes = Tree(db, at("10:00"), BERLIN), []
            for parent in (None, 1, 1, 2):
                add(tree, parent_id=parent, target=40)
            for id, amount, on, is_mistake in entries:
                if with_mistakes or not is_mistake:
                    tree.log(id, amount, day(on))
                    mistakes += [(id, store.stored_entries(db, id)[-1].id)] * is_mistake
            for id, entry_id in mistakes:
                tree.change_entry(id, entry_id, 0, None)
            days = [store.earned_between(db, 0, at(end)) for end in ("Mon 00:00", "Tue 00:00", "Wed 00:00")]
            return [tree.get(id) for id in range(1, 5)], days

    assert figures(with_mistakes=True) == figures(with_mistakes=False)
