"""Skips the test files that cannot even be imported on this system, so that the rest run on Windows and macOS."""

import sys

import pytest

ONLY_ON_LINUX = {"dbus_fast", "Xlib"}
NOT_ON_WINDOWS = {"fcntl", "resource", "termios", "SIGKILL"}


def lacking(error, platform=sys.platform):
    """The module or attribute behind this error, if the system is not meant to have it."""
    absent = {"linux": set(), "win32": ONLY_ON_LINUX | NOT_ON_WINDOWS}.get(platform, ONLY_ON_LINUX)
    while error:
        if isinstance(error, ModuleNotFoundError | AttributeError) and error.name in absent:
            return error.name
        error = error.__cause__
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.failed and (name := lacking(report.call.excinfo.value)):
        reason = (str(collector.path), 1, f"needs {name}, which this system lacks")
        return pytest.CollectReport(collector.nodeid, "skipped", reason, [])
    return report
