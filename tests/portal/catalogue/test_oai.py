from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.access import Policy
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.collections import existing_collection, publish
from ingest.archive.documents import delete_orphans
from ingest.describe.records import oai_headers, review
from ingest.describe.records.models import OaiHeader
from ingest.describe.records.sites import site_at
from ingest.warc.urls import resource_id
from portal.catalogue.oai import verbs
from tests import warcs
from tests.schemas import valid

LONG_AGO = datetime(2020, 5, 5, 12, 0, 0, tzinfo=UTC)
URLS = [f"https://a.example/{number}" for number in range(7)]


def identifier(url):
    return f"oai:hramba.localhost:{resource_id(url)}"


def approve(key):
    review.decide(key, review.Action.APPROVE, review.RecordEdit(0), by="ana", policy=Policy.load())


@pytest.fixture
def ask(client, archive, monkeypatch):
    monkeypatch.setattr(verbs, "PAGE_SIZE", 3)
    archive.add_records(
        *(warcs.response(url, f"<title>Stran \x0b&#1; &lt;{url}</title>") for url in URLS), collection="novice"
    )
    archive.catch_up()
    OaiHeader.objects.update(datestamp=LONG_AGO)
    return lambda verb, **arguments: valid(client.get("/oai", {"verb": verb} | arguments).content)


def harvest(ask, verb="ListIdentifiers", between=lambda: None, **arguments):
    """Follow a list to its end, and return each header's identifier and whether it is deleted."""
    reply, found = ask(verb, **({"metadataPrefix": "oai_dc"} | arguments)), []
    while True:
        found += [(header.findtext("{*}identifier"), bool(header.get("status"))) for header in reply.iter("{*}header")]
        if not (token := reply.findtext(".//{*}resumptionToken")):
            return found
        between()
        reply = ask(verb, resumptionToken=token)


def test_the_repository_describes_itself(ask, client):
    assert ask("Identify").findtext(".//{*}earliestDatestamp") == "2020-05-05T12:00:00Z"
    assert [spec.text for spec in ask("ListSets").iter("{*}setSpec")] == ["approved", "draft", "novice"]
    formats = ask("ListMetadataFormats", identifier=identifier(URLS[0]))
    assert [prefix.text for prefix in formats.iter("{*}metadataPrefix")] == ["oai_dc", "marc21"]
    assert valid(client.post("/oai", {"verb": "Identify"}).content).find("{*}Identify") is not None


@pytest.mark.parametrize("prefix", ["oai_dc", "marc21"])
def test_every_page_and_site_is_harvested_once(ask, prefix):
    site = site_at("a.example")
    expected = [*map(identifier, URLS), f"oai:hramba.localhost:{site.resource_id}"]
    assert harvest(ask, "ListRecords", metadataPrefix=prefix) == [(key, False) for key in sorted(expected)]


def test_a_draft_is_marked_until_it_is_approved(ask):
    def fetched():
        reply = ask("GetRecord", identifier=identifier(URLS[0]), metadataPrefix="oai_dc")
        return [spec.text for spec in reply.iter("{*}setSpec")], "Draft record" in "".join(reply.itertext())

    assert fetched() == (["draft", "novice"], True)
    approve(resource_id(URLS[0]))
    assert fetched() == (["approved", "novice"], False)
    assert harvest(ask, set="approved") == harvest(ask, **{"from": "2021-01-01"}) == [(identifier(URLS[0]), False)]
    assert len(harvest(ask, set="draft")) == len(harvest(ask, until="2020-05-05")) == 6


def test_a_harvest_stays_right_while_records_change(ask, archive):
    changing = iter(URLS)

    def change():
        url = next(changing)
        approve(resource_id(url))
        archive.add(f"{url}/new", "<title>Nova</title>")
        archive.catch_up()

    harvested = [key for key, _deleted in harvest(ask, between=change)]
    assert len(harvested) == len(set(harvested))
    assert set(map(identifier, URLS)) <= set(harvested)


def test_a_blocked_record_is_deleted_and_comes_back_with_the_rules_end(ask):
    rule = add_rule(scope="url", target=URLS[0], effect="block", reason="Odredba")
    assert harvest(ask, "ListRecords", **{"from": "2021-01-01"}) == [(identifier(URLS[0]), True)]
    assert URLS[0] not in "".join(ask("GetRecord", identifier=identifier(URLS[0]), metadataPrefix="marc21").itertext())
    OaiHeader.objects.update(datestamp=LONG_AGO)
    remove_rule(rule)
    assert harvest(ask, **{"from": "2021-01-01"}) == [(identifier(URLS[0]), False)]


def test_a_rule_holds_at_once_in_an_archive_too_large_to_relist_while_waiting(ask, archive, monkeypatch):
    monkeypatch.setattr(oai_headers, "SECONDS_BEFORE_HARVEST", 0)
    add_rule(scope="domain", target="a.example", effect="block", reason="Odredba")
    assert {deleted for _key, deleted in harvest(ask, "ListRecords") + harvest(ask)} == {True}
    archive.catch_up()
    assert len(harvest(ask, **{"from": "2021-01-01"})) == 7


def test_a_removed_page_is_deleted_and_a_private_one_was_never_there(ask, archive, reader):
    archive.add("https://zasebno.example/", "<title>Zasebno</title>", owner=reader)
    archive.add("https://skrito.example/", "<title>Skrito</title>", collection="skrito", unpublished=True)
    capture = archive.add("https://b.example/", "<title>Kmalu ne bo več</title>")
    archive.catch_up()
    assert len(harvest(ask)) == 8
    capture.delete()
    delete_orphans([capture.document_id])
    assert [key for key, deleted in harvest(ask) if deleted] == [identifier("https://b.example/")]
    assert "skrito" not in "".join(ask("ListSets").itertext())


def test_each_mistake_has_its_error_code(ask, client):
    records = "verb=ListRecords&metadataPrefix=oai_dc"
    for query, code in {
        "": "badVerb",
        "verb=Nothing": "badVerb",
        "verb=Identify&verb=Identify": "badVerb",
        "verb=Identify&set=x": "badArgument",
        "verb=ListRecords": "badArgument",
        f"{records}&metadataPrefix=oai_dc": "badArgument",
        f"{records}&resumptionToken=x": "badArgument",
        f"{records}&from=2020-02-31": "badArgument",
        f"{records}&from=2020-01-01&until=2021-01-01T00:00:00Z": "badArgument",
        f"{records}&from=2021-01-01&until=2020-01-01": "badArgument",
        f"{records}&set=%00": "badArgument",
        f"{records}&set=none": "noRecordsMatch",
        f"{records}&until=1999-01-01": "noRecordsMatch",
        "verb=ListRecords&metadataPrefix=mods": "cannotDisseminateFormat",
        "verb=ListRecords&resumptionToken=x.y": "badResumptionToken",
        "verb=ListRecords&resumptionToken=%C4%8D%00": "badResumptionToken",
        "verb=ListSets&resumptionToken=x": "badResumptionToken",
        "verb=GetRecord&metadataPrefix=oai_dc&identifier=oai:x:y": "idDoesNotExist",
        "verb=ListMetadataFormats&identifier=nothing": "idDoesNotExist",
    }.items():
        assert (query, valid(client.get(f"/oai?{query}").content).find("{*}error").get("code")) == (query, code)


@settings(max_examples=60)
@given(
    verb=st.sampled_from(sorted(verbs.HANDLERS)),
    arguments=st.dictionaries(
        st.sampled_from(["identifier", "set", "from", "resumptionToken"]),
        st.text("aZ09:/%#.-[ \x00č", max_size=12),
        max_size=2,
    ),
)
def test_any_request_gets_a_valid_reply(ask, verb, arguments):
    prefix = {} if "resumptionToken" in arguments else {"metadataPrefix": "oai_dc"}
    assert ask(verb, **prefix, **arguments).findtext("{*}responseDate")


def test_closing_a_text_tells_harvesters_to_fetch_its_record_again(ask):
    add_rule("url", URLS[0], "record_only")
    assert harvest(ask, "ListRecords", **{"from": "2021-01-01"}) == [(identifier(URLS[0]), False)]


@pytest.mark.parametrize(("base", "linked"), [("http://hramba.localhost:8000", False), ("https://arhiv.si", True)])
def test_a_record_for_a_catalogue_links_only_to_an_archive_that_others_can_open(ask, client, settings, base, linked):
    settings.HRAMBA_BASE_URL = base
    record = f"/records/{resource_id(URLS[0])}"
    for prefix in verbs.PREFIXES:
        assert (base in "".join(ask("ListRecords", metadataPrefix=prefix).find("{*}ListRecords").itertext())) == linked
    for name in ("marc21", "marcxml", "turtle", "json", "oai_dc"):
        assert (base.encode() in client.get(record, {"format": name}).getvalue()) == linked
    assert (base.encode() in client.get("/records/export").getvalue()) == linked
    assert client.get(record).context["archived_at"].endswith(URLS[0])


def test_a_header_never_names_a_collection_that_was_just_withdrawn(ask, archive, monkeypatch):
    archive.add(URLS[0], "<title>Druga</title>", collection="tajno")
    archive.catch_up()

    def sets():
        reply = ask("GetRecord", identifier=identifier(URLS[0]), metadataPrefix="oai_dc")
        return [spec.text for spec in reply.iter("{*}setSpec")]

    assert sets() == ["draft", "novice", "tajno"]
    monkeypatch.setattr(oai_headers, "SECONDS_BEFORE_HARVEST", 0)
    publish(existing_collection("tajno"), False)
    assert sets() == ["draft", "novice"]
