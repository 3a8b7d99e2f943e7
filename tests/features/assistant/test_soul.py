import pytest

from lull import limits
from lull.errors import TooLarge
from lull.features.assistant.soul import TEMPLATE, name_in, read_soul, write_soul
from lull.settings.home import Home


@pytest.mark.parametrize(
    "soul",
    [
        "Name: Zoë Müller",
        "# Soul\n\n- **Name:** Zoë Müller\n- Role: engineer",
        "* __Name__: Zoë Müller (she/her)",
        '---\nname: "Zoë Müller"\n---',
        "## Name\n\nZoë Müller\n\n## Values",
        "Project name: Atlas\nMy name is Zoë Müller and I build things.",
        "Please call me Zoë Müller.",
    ],
)
def test_the_name_is_found_however_it_is_written(soul):
    assert name_in(soul) == "Zoë Müller"


@pytest.mark.parametrize(
    "soul",
    [
        "",
        TEMPLATE,
        "## Name\n\n## Values",
        "Never call me after ten.",
        "Don't call me Mrs Lovelace.",
        "Never call me Sir.",
        "Name: <!-- yours -->",
    ],
)
def test_no_name_is_made_up(soul):
    assert name_in(soul) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_soul_reads_the_same_from_any_editor(tmp_path, encoding):
    home = Home.at(tmp_path)
    home.soul.write_bytes("Name: Zoë\r\nCalm mornings\r\n".encode(encoding))
    assert read_soul(home) == "Name: Zoë\nCalm mornings\n"


def test_a_soul_past_the_limit_is_refused_and_the_old_one_kept(tmp_path):
    home = Home.at(tmp_path)
    write_soul(home, "Name: Ada")
    with pytest.raises(TooLarge, match="65,536 bytes"):
        write_soul(home, "é" * limits.SOUL_BYTES)
    assert read_soul(home) == "Name: Ada"
