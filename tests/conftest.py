import os
import shutil
import signal
import sys

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support.load")
pytest_plugins = [f"tests.support.{name}" for name in ("servers", "desktops", "assistant", "new_user", "systems")]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl+C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if missing := [program for program in marker.args if not shutil.which(program)]:
            pytest.skip(f"needs {', '.join(missing)}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LULL_TESTS_MAY_NOT_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _apart_from_the_real_desktop(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(
            ("XDG_", "DBUS_", "PULSE_", "WAYLAND_", "SWAYSOCK", "DISPLAY", "LULL_URL", "LULL_TOKEN", "LULL_LLM")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    monkeypatch.setenv("LULL_HOME", str(tmp_path / "home"))
    if sys.platform == "win32":  # It ignores the HOME that a test sets.
        monkeypatch.setenv("USERPROFILE", str(tmp_path))
