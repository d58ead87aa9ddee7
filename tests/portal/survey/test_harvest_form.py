from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.archive.models import Collection
from ingest.collect.survey.models import DomainVisit
from tests.browsers import Tab, browser
from tests.installations import free_port

NEW = {"collection": "+unpublished", "new_collection": "Domene"}


def test_typed_domains_and_a_file_both_count(librarian):
    file = SimpleUploadedFile("a.csv", b"druga.example\nprva.example")
    Tab(browser(librarian), "/harvest", "domains").send(domains="prva.example\ntretja.example", file=file, **NEW)
    assert sorted(DomainVisit.objects.values_list("domain", flat=True)) == [
        "druga.example",
        "prva.example",
        "tretja.example",
    ]
    assert not Collection.objects.get().published


def test_a_refused_form_comes_back_filled_in(librarian):
    tab = Tab(browser(librarian), "/harvest", "domains").send(domains="nič", depth="2", **NEW)
    assert tab.response.status_code == 400 and not Collection.objects.exists()
    assert [tab.values[name] for name in ("domains", "depth", *NEW)] == [["nič"], ["2"], ["+unpublished"], ["Domene"]]


def test_a_finished_harvest_says_what_gave_nothing_and_why(archive, librarian, site):
    dead = f"127.0.0.1:{free_port()}"
    tab = Tab(browser(librarian), "/harvest", "domains").send(domains=f"Seznam\n{dead}\nni domena", **NEW)
    archive.catch_up()
    text = Tab(tab.client, tab.address).text
    for said in ("ended with faults", "Domene (unpublished)", "Line 1 was read as a title", "Line 3 names no domain"):
        assert said in text
    assert f"{dead}It takes no connection." in text
