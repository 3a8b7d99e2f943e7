import pytest

from tests.support.panel import Panel
from tests.support.wine import wine

__all__ = ["wine"]


@pytest.fixture
def panel(session):
    return Panel(session)
