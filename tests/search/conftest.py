import uuid
from functools import cache

import httpx
import pytest

from tests import needs

SERVERS = [pytest.param(name, marks=pytest.mark.cluster) for name in ("elasticsearch", "opensearch")]


@pytest.fixture(autouse=True)
def _no_grace(monkeypatch):
    monkeypatch.setattr("search.indexing.reindex.GRACE_SECONDS", 0)


@cache
def quick_server(name):
    """The server's address. A write waits for its next refresh, so the tests' indexes refresh often."""
    url = needs.service(name)
    template = {"index_patterns": ["test-*"], "template": {"settings": {"refresh_interval": "50ms"}}}
    httpx.put(f"{url.removeprefix('opensearch+')}/_index_template/tests", json=template, timeout=60).raise_for_status()
    return url


@pytest.fixture
def server_url():
    """A function that returns the address of a new index on a test server."""
    made = []

    def make(name):
        made.append(f"{quick_server(name)}/test-{uuid.uuid4().hex[:12]}")
        return made[-1]

    yield make
    for url in made:
        plain = url.removeprefix("opensearch+")
        for index in httpx.get(f"{plain}-*/_alias", timeout=60).json():
            httpx.delete(f"{plain.rpartition('/')[0]}/{index}", timeout=60)


@pytest.fixture(params=["tantivy", *SERVERS])
def engine(request, settings, server_url):
    """Each engine in turn: a test with this fixture must pass on all of them."""
    settings.HRAMBA_SEARCH_URL = "" if request.param == "tantivy" else server_url(request.param)
    return request.param


@pytest.fixture(params=SERVERS)
def server(request, settings, server_url):
    settings.HRAMBA_SEARCH_URL = server_url(request.param)
    return settings.HRAMBA_SEARCH_URL
