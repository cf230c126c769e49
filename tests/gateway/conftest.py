import pytest

from handoff.gateway.engine import follow_ups
from tests.gateway.team import Team


@pytest.fixture
async def team(gateway):
    return await Team(gateway).gather()


@pytest.fixture
def index_only_when_asked(monkeypatch):
    """For tests that count a batch's work, or look at what is not yet indexed."""
    monkeypatch.setattr(follow_ups, "_DELAY_SECONDS", 3600)
