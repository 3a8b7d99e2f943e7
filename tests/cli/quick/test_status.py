import json
import shlex

from tests.support.gateway import book, lull, run


async def test_each_format_gives_the_state_and_the_count_and_names_no_meeting(live):
    book(live, ("Zanzibar | #(reboot)", 0, 30))
    await live.send()
    prompt, tmux, waybar, swiftbar = [
        (await lull("status", "--format", format, env={"LC_ALL": "C"})).out
        for format in ("prompt", "tmux", "waybar", "swiftbar")
    ]

    assert (prompt, tmux) == ("● meeting (1)\n", "#[fg=red]● meeting (1)#[default]\n")
    assert json.loads(waybar)["class"] == ["in_meeting", "holding"]
    assert swiftbar.startswith("1 | sfimage=person.2.fill\n---\n")
    assert "Zanzibar" not in waybar + swiftbar

    (item,) = [line for line in swiftbar.splitlines() if line.startswith("--Active")]
    parameters = dict(word.split("=") for word in shlex.split(item.partition("|")[2]))
    await run(*(value for name, value in parameters.items() if name.startswith(("bash", "param"))))
    assert live.hub.engine.mode == "active"


async def test_a_lull_that_is_down_is_a_state_to_show_and_a_wrong_format_is_not(home):
    assert await lull("status", "--format=prompt") == (0, "× off\n", "")
    assert (await lull("status", "--format", "i3")).status == 2


async def test_what_is_unread_is_counted_listed_and_marked_read(live):
    await live.send("gone by", expires_in=1)
    await live.wait("5s")
    prompt, tmux, waybar, swiftbar = [
        (await lull("status", "--format", format)).out for format in ("prompt", "tmux", "waybar", "swiftbar")
    ]
    assert ("✉1" in prompt, "✉1" in tmux, json.loads(waybar)["unread"], "\n1 unread\n" in swiftbar) == (1, 1, 1, 1)
    assert "1 unread" in (await lull("status")).out
    assert "gone by" in (await lull("inbox", "--unread")).out
    assert (await lull("read", "--all")).out == "Marked 1 message as read.\n"
    assert (await lull("inbox", "--unread")).out == "No unread messages.\n"
