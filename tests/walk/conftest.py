import pytest
from django.test import Client

from ingest.describe.graph import server
from portal.common.error_responses import API_PREFIXES
from tests.rdf_store import wait_until_loaded
from tests.walk.sample_archive import Planted

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


@pytest.fixture
def planted(transactional_db, archive, site, settings):
    """Once it is filled, nothing may be fetched."""
    settings.HRAMBA_CHROMIUM, settings.HRAMBA_REQUESTS_PER_MINUTE = "off", 10**6
    planted = Planted(archive, site)
    settings.HRAMBA_FETCH = "off"
    with server.serving():
        wait_until_loaded()
        yield planted


@pytest.fixture
def ask(planted):
    """`ask(who, address, method)` gives the response, with its whole `.body`. A fault is a 500 with `.exc_info`."""
    clients = {who: Client(raise_request_exception=False) for who in ("stranger", *planted.users)}
    for who, user in planted.users.items():
        clients[who].force_login(user)

    def ask(who, address, method="GET", origin=None):
        by_program = address.startswith(API_PREFIXES)
        headers = {"Accept": BROWSER} | ({} if origin else {"X-Forwarded-For": "192.0.2.7"})  # As through a proxy.
        if by_program and who != "stranger":
            headers["Authorization"] = f"ApiKey {planted.keys[who]}"
        sent = ("{}", "application/json") if by_program and method != "GET" else ()
        response = clients[who].generic(method, address, *sent, headers=headers, REMOTE_ADDR=origin or "127.0.0.1")
        response.body = response.getvalue()
        return response

    return ask
