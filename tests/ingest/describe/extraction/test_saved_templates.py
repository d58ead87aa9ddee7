import io
import json

import pytest
from django.core.management import CommandError, call_command

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Document
from ingest.describe.extraction import previews, saved_templates
from ingest.describe.extraction.mappings import read_mapping, save_mappings
from ingest.describe.extraction.models import SavedTemplate, StoredExtraction
from ingest.describe.records.record_values import record_of
from ingest.exceptions import Refusal
from ingest.jobs.runner import run_now
from ingest.metadata.mappings import DEFAULT_MAPPINGS
from ingest.metadata.statements import Element, values_of
from ingest.pipeline.enrichment.consumer import enrich_documents
from tests import warcs
from tests.ingest.describe.extraction.sample_templates import URL, prices, statement, template

ARTICLE = "<title>Dnevnik</title><h1>Čebele</h1><i>zavod sivka</i><u>društvo panj</u>"


def hramba(*arguments):
    call_command(*map(str, arguments), stdout=(output := io.StringIO()), stderr=io.StringIO())
    return output.getvalue()


def creators(capture):
    return values_of(record_of(capture.document.resource), Element.CREATOR)


def save(*sources):
    return run_now("redraft", templates=saved_templates.save_templates(sources)).result["pages"]


def test_saving_changing_and_removing_a_template_redrafts_its_pages(archive):
    ours, other = archive.add(URL, ARTICLE), archive.add("https://drugi.example/", ARTICLE)
    assert save(template(statement("dc:creator", "//i"))) == 1
    assert (creators(ours), creators(other)) == (["zavod sivka"], [])
    archive.catch_up()
    assert archive.search("creator:sivka").urls == [URL]
    save(template(statement("dc:creator", "//u"), match="drugi.example"))
    assert (creators(ours), creators(other)) == ([], ["društvo panj"])
    hramba("template", "remove", "dnevnik")
    assert creators(other) == []


def test_a_page_ingested_later_gets_its_template_from_the_outbox(archive):
    save(template(statement("dc:creator", "//i")))
    capture = archive.add(URL, ARTICLE)
    assert not StoredExtraction.objects.exists()
    archive.catch_up()
    assert creators(capture) == ["zavod sivka"]


def test_changing_a_parent_redrafts_its_heirs_pages(archive):
    capture = archive.add(URL, ARTICLE)
    save(template(extends="news"), template(statement("dc:creator", "//i"), name="news", match=""))
    save(template(statement("dc:creator", "//u"), name="news", match=""))
    assert creators(capture) == ["društvo panj"]
    with pytest.raises(Refusal, match="loop"):
        save(template(name="news", extends="dnevnik"))
    with pytest.raises(Refusal, match="extend it: dnevnik"):
        saved_templates.remove_template("news")


def test_an_edited_mapping_changes_drafts_and_the_defaults_bring_them_back(archive):
    markup = '{"@context": "https://schema.org", "@type": "Article", "headline": "Med", "producer": "Eva Novak"}'
    capture = archive.add(URL, f'<script type="application/ld+json">{markup}</script><h1>Med</h1>')
    assert save_mappings([*DEFAULT_MAPPINGS, read_mapping("schema", "schema:producer", "creator")])
    run_now("redraft")
    assert creators(capture) == ["Eva Novak"]
    assert save_mappings(DEFAULT_MAPPINGS)
    run_now("redraft")
    assert creators(capture) == []


def test_an_exported_template_imports_as_it_was(db, tmp_path):
    (good := tmp_path / "cene.xml").write_text(prices())
    (bad := tmp_path / "slab.xml").write_text(template(statement("dc:title", "//h1[")))
    with pytest.raises(CommandError, match=r"slab\.xml: Line 4"):
        hramba("template", "import", good, bad)
    assert not SavedTemplate.objects.exists()
    hramba("template", "import", good)
    assert hramba("template", "export", "cene").strip() == prices()
    assert json.loads(hramba("template", "list", "--json"))["templates"][0]["match"] == ["https://trgovina.example/*"]


def test_the_command_lists_the_values_of_every_public_capture(archive, librarian):
    url = "https://trgovina.example/med"
    save(prices())
    for year, price in [(2019, "125,90 €"), (2020, "125,90 €"), (2021, "1.299,00 €"), (2022, "ni na zalogi")]:
        archive.add(url, f"<h1>=Med</h1><b>{price}</b>", time=f"{year}")
    archive.add(url, "<h1>Med</h1><b>1 €</b>", owner=librarian)
    assert hramba("track", "cene").splitlines() == [
        "url,time,name,price,price currency,breaches",
        f"{url},2022-01-01 00:00:00,'=Med,ni na zalogi,,price: “ni na zalogi” cannot be read as a number.",
        f"{url},2021-01-01 00:00:00,'=Med,1299.00,EUR,",
        f"{url},2020-01-01 00:00:00,'=Med,125.90,EUR,",
        f"{url},2019-01-01 00:00:00,'=Med,125.90,EUR,",
    ]
    row = json.loads(hramba("track", "cene", "--json"))["rows"][1]
    assert row["values"] == {"name": ["=Med"], "price": [{"amount": 1299.0, "currency": "EUR"}]}


def test_a_preview_spreads_over_the_site_and_shows_no_private_page(archive, librarian):
    archive.add_records(*(warcs.response(f"{URL}{n}", f"<h1>{n}</h1>") for n in range(10)))
    archive.add(f"{URL}-skrito", "<h1>skrito</h1>", owner=librarian)
    tried = previews.preview(template(statement("dc:title", "//h1")), Policy.load(PUBLIC))
    assert (tried.matched, [trial.extraction.values[0].text for trial in tried.trials]) == (10, list("02468"))


def test_an_xpath_that_never_ends_is_stopped(archive, monkeypatch):
    archive.add(URL, "<p>a</p>" * 500)
    monkeypatch.setattr(previews, "SECONDS", 1)
    with pytest.raises(Refusal, match="longer than 1 s"):
        previews.preview(template(statement("dc:title", "//*[../*[../*[../*[../*[../*/x]]]]]")), Policy.load(PUBLIC))


def test_extraction_makes_no_query_for_a_page(archive, django_assert_max_num_queries):
    save(template(statement("dc:creator", "//i")))
    archive.add_records(*(warcs.response(f"{URL}{number}", ARTICLE) for number in range(100)))
    ids = list(Document.objects.values_list("id", flat=True))
    with django_assert_max_num_queries(70):
        enrich_documents(ids)
    assert StoredExtraction.objects.count() == 100


def test_the_command_imports_over_a_librarians_template_only_when_told_to(db, tmp_path):
    saved_templates.save_templates([prices(match="a.example")], by="Ana")
    (file := tmp_path / "cene.xml").write_text(prices())
    with pytest.raises(CommandError, match=r"cene \(Ana\).*--replace"):
        hramba("template", "import", file)
    hramba("template", "import", file, "--replace")
    file.write_text(prices(match="b.example"))
    hramba("template", "import", file)
    assert SavedTemplate.objects.get().source == prices(match="b.example")


@pytest.mark.parametrize(
    ("pattern", "hosts"),
    [
        ("*.list.example", {"list.example", "www.list.example", "a.list.example", "a.b.list.example"}),
        (
            "*list.example/*",
            {"list.example", "www.list.example", "a.list.example", "a.b.list.example", "mlist.example"},
        ),
        ("list.*", {"list.example", "www.list.example", "list.test"}),
        ("*.0.1", {"192.0.0.1"}),
    ],
)
def test_a_star_in_the_host_finds_its_pages_for_the_job_and_for_the_pass(archive, pattern, hosts):
    others = {"mlist.example", "list.test", "192.0.0.1", "drugi.example", "a.list.example"}
    archive.add_records(*(warcs.response(f"https://{host}/", ARTICLE) for host in hosts | others))
    assert save(template(statement("dc:creator", "//i"), match=pattern)) == len(hosts)
    assert {row.document.url for row in StoredExtraction.objects.all()} == {f"https://{host}/" for host in hosts}
