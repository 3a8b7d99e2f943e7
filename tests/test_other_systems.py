"""Which test files skip on Windows and macOS."""

import pytest

from tests.support.systems import lacking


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
