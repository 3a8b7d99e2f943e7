import json
import sys

from tests.support.servers import run_lull


def test_notes_are_kept_with_or_without_a_server_then_found_and_deleted(server):
    assert run_lull("remember", "Priya", "prefers", "writing").stdout == "Remembered as 1.\n"
    server.start()
    run_lull("remember", "-", "--about", "Investor call", input="They asked\r\nabout revenue\x1b[2J\r\n")
    assert run_lull("memory", "list", "investors").stdout.endswith("Investor call: They asked about revenue[2J\n")
    assert run_lull("memory", "delete", "2").returncode == 0
    assert [memory["text"] for memory in json.loads(run_lull("memory", "list", "--json").stdout)] == [
        "Priya prefers writing"
    ]
    again = run_lull("memory", "delete", "2")
    assert (again.returncode, "There is no memory 2" in again.stderr) == (2, True)
    assert "They asked about revenue" in run_lull("memory", "restore", "2").stdout
    assert run_lull("memory", "edit", "2", "Churn", "--about", "").stdout == "2 is now: Churn\n"


def test_the_soul_opens_in_the_editor_from_a_template(home):
    editor = f"{sys.executable} -c \"import sys; open(sys.argv[1], 'a').write('Be kind.')\""
    assert run_lull("soul", "--edit", env={"VISUAL": editor}).returncode == 0
    shown = run_lull("soul").stdout
    assert shown.startswith("# About me")
    assert shown.endswith("Be kind.\n")
