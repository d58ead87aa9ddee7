import pytest

from tests.ingest.collect.survey.hosts import Hosts


@pytest.fixture
def web(site):
    return Hosts(site)
