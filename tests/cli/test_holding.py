from tests.support.servers import run_lull


def test_focus_mode_and_a_focus_block_are_told_apart_and_ending_one_names_the_other(server):
    server.start()
    assert "until you change mode" in run_lull("mode", "focus").stdout
    assert run_lull("mode").stdout == "focus\n"

    assert "a focus block ends by itself" in run_lull("focus", "50m").stdout
    both = run_lull("status").stdout
    assert "Whatever the mode, everything is held until" in both
    assert "Focus mode holds everything but the morning briefing and evening review" in both
    assert "interruption" not in both

    assert "Focus mode is separate, and goes on holding" in run_lull("focus", "off").stdout
    run_lull("focus", "50m")
    assert "everything is held until" in run_lull("mode", "balanced").stdout
    assert "Focus mode" not in run_lull("focus", "off").stdout
