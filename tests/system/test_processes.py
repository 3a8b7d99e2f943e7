import pytest

from lull.errors import LullError
from lull.system.processes import run_program


@pytest.mark.parametrize("script", ["sleep 600; true", "sleep 600 &"])
async def test_a_program_that_takes_too_long_is_ended_with_whatever_holds_its_pipes(script):
    with pytest.raises(LullError, match="sh did not finish"):
        await run_program(["sh", "-c", script], timeout=0.2)


async def test_a_failure_gives_the_last_complaint_or_else_the_status():
    with pytest.raises(LullError, match=r"sh failed: second$"):
        await run_program(["sh", "-c", "echo first >&2; echo second >&2; exit 3"], timeout=60)
    with pytest.raises(LullError, match=r"sh failed: status 3$"):
        await run_program(["sh", "-c", "exit 3"], timeout=60)
