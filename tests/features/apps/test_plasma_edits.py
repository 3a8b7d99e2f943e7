import pytest

from lull.features.apps.backends import plasma_edits
from lull.features.desktop.probes.plasma_settings import read_group, settings_file


@pytest.mark.parametrize(
    "before",
    [
        None,
        "[Notifications]\nPopupTimeout=9000\n",
        "[Applications][slack]\nSeen=true\n\n[Notifications]\nCriticalInDndMode=false\n\n[Jobs]\nInTaskManager=false\n",
        "[DoNotDisturb]\nUntil=1999,1,1,0,0,0\n",
    ],
)
def test_both_changes_can_be_made_twice_and_taken_back_to_the_byte(tmp_path, monkeypatch, before):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    if before:
        settings_file().write_text(before)
    for _ in range(2):
        plasma_edits.set_exempt(True)
        plasma_edits.set_critical_hidden(True)
    assert plasma_edits.is_exempt()
    assert read_group("Notifications")["CriticalInDndMode"] == "false"
    plasma_edits.set_exempt(False)
    plasma_edits.set_critical_hidden(False)
    assert (settings_file().read_text() if settings_file().exists() else None) == before
