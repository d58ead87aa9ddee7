import pytest

from tests.ingest.web.harvest.hosts import Hosts


@pytest.fixture
def web(site):
    return Hosts(site)
