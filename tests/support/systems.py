"""Skips, with the reason, the tests that Windows or macOS cannot run."""

import sys

import pytest

ONLY_ON_LINUX = {"dbus_fast", "Xlib"}
NOT_ON_WINDOWS = {"fcntl", "resource", "termios", "SIGKILL"}
FOR_WINDOWS = (
    *("core/", "runtime/", "settings/", "store/", "times/", "web/routes/", "test_markdown.py", "test_text.py"),
    *(f"features/{name}/" for name in ("activitywatch", "ambient", "goals", "planner", "timing")),
)
"""Many others use Unix's shell and signals, and those of set-up would change the real registry."""


def may_run(node_id, platform=sys.platform):
    return platform != "win32" or node_id.removeprefix("tests/").startswith(FOR_WINDOWS)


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


def pytest_collection_modifyitems(items):
    for item in items:
        if not may_run(item.nodeid):
            item.add_marker(pytest.mark.skip("written for Unix: run it in WSL"))
