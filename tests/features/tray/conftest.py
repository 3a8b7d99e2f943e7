import pytest

from tests.support.panel import Panel


@pytest.fixture
def panel(session):
    return Panel(session)
