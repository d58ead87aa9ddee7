import pytest

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Resource
from ingest.describe.records.review_queue import resource_at
from portal.catalogue.describer import archived_input
from tests.source_lists import routed

URL = "https://a.example/"


@pytest.mark.parametrize(
    ("typed", "routes"),
    [("a.example", ["/a", "/b"]), (f"{URL}#/b", ["/b"]), (f"{URL}#/b#clen-20", ["/b"]), (f"{URL}#/c", [])],
)
def test_a_page_that_is_held_only_under_routes_is_found_by_its_address(archive, reader, client, typed, routes):
    archive.add_records(routed(URL, "/a", "20200101000000"), routed(URL, "/b", "20210101000000"))
    archive.add(URL, "<title>Zasebno</title>Zasebno", owner=reader)
    archive.catch_up()
    policy, ids = Policy.load(PUBLIC), dict(Resource.objects.values_list("url", "id"))
    found = client.get("/api/v1/records", {"url": typed}).json()
    assert {record["id"] for record in found["items"]} == {ids[f"{URL}#{route}"] for route in routes}
    if routes:
        assert b"/b" in archived_input(typed, policy).body
        assert resource_at(typed, policy, whole_site=False) == ids[f"{URL}#{routes[0]}"]
