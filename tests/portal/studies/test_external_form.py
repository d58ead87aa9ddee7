import pytest

from ingest.archive.models import Collection
from tests.browsers import Tab, browser

REPOSITORY = "https://knjiznica.example/oai"


@pytest.fixture
def tab(librarian):
    return Tab(browser(librarian), "/studies/outside", "url")


def test_a_new_outside_collection_is_public_only_by_choice(tab):
    tab.post(url=REPOSITORY, collection="Zaprta")
    tab.post(url=REPOSITORY, collection="Odprta", visibility="public")
    assert dict(Collection.objects.values_list("name", "published")) == {"zaprta": False, "odprta": True}
    assert "everyone sees it" in tab.send(url=REPOSITORY, collection="Odprta", set="nova").text
    assert "only staff see it" in tab.send(collection="Zaprta", visibility="public").text


def test_a_refused_repository_keeps_what_was_typed_and_makes_no_collection(tab):
    tab.send(url="ftp://", collection="dLib", set="knjige", visibility="public")
    assert tab.response.status_code == 400
    assert [tab.values[name] for name in ("collection", "set", "visibility")] == [["dLib"], ["knjige"], ["public"]]
    assert not Collection.objects.exists()
