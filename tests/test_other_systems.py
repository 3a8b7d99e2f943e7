"""Which test files skip on Windows and macOS."""

from pathlib import Path

import pytest

from tests.support.systems import FOR_WINDOWS, lacking, may_run


def failure_to_import(name):
    error = RuntimeError("pytest wraps it")
    error.__cause__ = ModuleNotFoundError(name=name)
    return error


@pytest.mark.parametrize(
    ("name", "skips_on"), [("dbus_fast", ["darwin", "win32"]), ("termios", ["win32"]), ("pydantic", [])]
)
def test_only_what_a_system_is_not_meant_to_have_is_a_reason_to_skip(name, skips_on):
    error = failure_to_import(name)
    assert [system for system in ("linux", "darwin", "win32") if lacking(error, system)] == skips_on


def test_windows_runs_a_list_that_is_up_to_date_and_never_a_real_set_up():
    assert [name for name in FOR_WINDOWS if not Path(__file__).parent.joinpath(name).exists()] == []
    assert may_run("tests/core/test_engine.py::test", "win32")
    assert [may_run("tests/cli/test_undo.py::test", system) for system in ("linux", "win32")] == [True, False]
