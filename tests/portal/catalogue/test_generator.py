import gzip
import json
from datetime import timedelta

import pytest
import rdflib
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from lxml import html

from ingest.access.rules import add_rule
from portal.accounts.rate_limits import RateLimit
from portal.catalogue.views import generator
from tests.schemas import valid

pytestmark = pytest.mark.django_db

PAGE = """<html lang=sl><meta charset=windows-1250><title>Lutkovno gledališče | Oder</title>
<h1>Lutkovno gledališče</h1><p>Avtor: Ana Novak</p>
<p>V lutkovnem gledališču igrajo <b>Žogico Marogico</b>. Lutkovna gledališča imajo rada otroke, otroci pa lutke.
<a href="/spored">Spored</a> <a href="https://drug.example/">Drugje</a> <a href="mailto:a@oder.example">Pošta</a></p>"""
TEMPLATE = """<DescriptionSetTemplate xmlns="http://dublincore.org/xml/dc-dsp/2008/01/14" xmlns:dxl="%s">
<DescriptionTemplate><StatementTemplate type="literal"><Property>http://purl.org/dc/elements/1.1/title</Property>
<dxl:location format="css"><dxl:value>b</dxl:value></dxl:location></StatementTemplate>
<StatementTemplate minOccurs="1" type="literal"><Property>http://schema.org/price</Property>
<dxl:location format="css"><dxl:value>.price</dxl:value></dxl:location></StatementTemplate>
</DescriptionTemplate></DescriptionSetTemplate>"""


def sent_again(client, response, **changes):
    data = {}
    for name, value in html.fromstring(response.text).cssselect("main form")[0].form_values():
        data.setdefault(name, []).append(value or "")
    return client.post("/generator/record", data | changes)


def output(response, name):
    return html.fromstring(response.text).get_element_by_id(f"output-{name}").text_content()


def test_pasted_html_becomes_an_editable_record_in_six_formats(client):
    form = client.post("/generator", {"html": PAGE, "url": "oder.example/lutke"})
    assert len(html.fromstring(form.text).cssselect(".element")) == 15
    offer = next(button for button in html.fromstring(form.text).cssselect(".offers button") if "Žogico" in button.text)
    added = sent_again(client, form, add=offer.get("value"))
    done = sent_again(client, added, creator=["Ana Novak", 'Miha "M" <Kos>'], publisher=" ")
    tags = output(done, "html")
    assert '<meta name="DC.subject" content="Žogico Marogico">' in tags
    assert 'content="Miha &quot;M&quot; &lt;Kos&gt;"' in tags
    assert "publisher" not in tags
    for name in ("oai_dc", "marcxml"):
        assert "Lutkovno gledališče" in "".join(valid(output(done, name).encode()).itertext())
    for name, syntax in (("rdfxml", "xml"), ("turtle", "turtle"), ("jsonld", "json-ld")):
        graph = rdflib.Graph().parse(data=output(done, name), format=syntax)
        assert str(graph.value(rdflib.URIRef("http://oder.example/lutke"), rdflib.DC.title)) == "Lutkovno gledališče"
    assert sent_again(client, done, download="turtle")["Content-Disposition"].endswith('"record.ttl"')


def test_anyone_describes_an_archived_page_that_they_may_read(client, archive):
    archive.add("https://oder.example/", PAGE)
    assert "Ana Novak" in client.get("/generator", {"url": "oder.example"}).text
    add_rule(scope="domain", target="oder.example", effect="record_only")
    assert "has no page at" in client.get("/generator", {"url": "oder.example"}).text


def test_files_and_live_pages_need_an_account(client, reader, site):
    site.add("/", PAGE)
    ways = [
        lambda: {"url": site.url("/"), "live": "1"},
        lambda: {"file": SimpleUploadedFile("a.html", PAGE.encode("cp1250"))},
    ]
    assert [client.post("/generator", way()).status_code for way in ways] == [403, 403]
    client.force_login(reader)
    assert all("Lutkovno gledališče</textarea>" in client.post("/generator", way()).text for way in ways)


def test_a_live_address_goes_through_the_guard(client, reader, site, settings):
    settings.HRAMBA_FETCH_ALLOW = []
    client.force_login(reader)
    assert client.post("/generator", {"url": site.url("/"), "live": "1"}).status_code == 400
    assert not site.requests


@pytest.mark.parametrize("data", [{"html": " "}, {"html": "<p>x", "url": "http://["}, {"html": "x" * (4 * 2**20 + 1)}])
def test_bad_input_is_explained(client, data):
    response = client.post("/generator", data)
    assert response.status_code == 400
    assert 'role="alert"' in response.text


def test_a_corrected_class_is_still_a_class_even_after_a_refusal(client):
    form = client.post("/generator", {"html": PAGE, "url": "oder.example"})
    suggested = {"subject-was": json.dumps(["792", "librarian", "UDC", ""])}
    refused = sent_again(client, form, subject="792.97(", **suggested)
    assert (refused.status_code, 'value="792.97("' in refused.text) == (400, True)
    assert sent_again(client, refused).status_code == 400
    done = sent_again(client, sent_again(client, refused, subject="792.97"))
    assert "info:eu-repo/classification/udc/792.97" in output(done, "oai_dc")
    assert 'tag="080"' in output(done, "marcxml")


def test_a_range_and_several_languages_reach_every_format(client):
    form = client.post("/generator", {"html": PAGE, "url": "oder.example"})
    done = sent_again(client, form, date="2018–2019", language="sl, en")
    for name in ("html", "oai_dc", "rdfxml", "turtle", "jsonld"):
        assert "2018/2019" in output(done, name)
    assert {"slv", "eng", "2018-2019"} <= set(valid(output(done, "marcxml").encode()).itertext())


@pytest.mark.parametrize("wrong", [{"page": "stale"}, {"subject": [f"geslo {number}" for number in range(251)]}])
def test_a_refused_record_comes_back_as_typed(client, wrong):
    refused = sent_again(client, client.post("/generator", {"html": PAGE}), title="Moj naslov", **wrong)
    assert (refused.status_code, "Moj naslov</textarea>" in refused.text) == (400, True)


def test_pasted_html_outlasts_the_rate_limit(client, monkeypatch):
    monkeypatch.setattr(generator, "RATE", RateLimit("describe", 1, timedelta(hours=1)))
    _allowed, refused = (client.post("/generator", {"html": PAGE}) for _attempt in range(2))
    assert (refused.status_code, "Marogico" in refused.text, "Retry-After" in refused) == (429, True, True)


def describe(capfd, *arguments):
    try:
        call_command("describe", *map(str, arguments))
    except SystemExit as ended:
        return ended.code, *capfd.readouterr()
    return 0, *capfd.readouterr()


def test_the_command_describes_each_input_and_names_those_that_fail(tmp_path, capfd):
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    status, out, errors = describe(capfd, tmp_path / "none", tmp_path / "a.html.gz", "--url", "https://oder.example/l")
    missing, found = map(json.loads, out.splitlines())
    assert status == 1
    assert missing["error"] in errors
    assert found["dc"]["creator"] == ["Ana Novak"]
    assert {"lutkovno gledališče", "otrok"} <= set(found["dc"]["subject"])
    relations = [
        (statement["value"], statement["scheme"])
        for statement in found["statements"]
        if statement["element"] == "relation"
    ]
    assert relations == [("https://oder.example/spored", "internal"), ("https://drug.example/", "external")]


def test_a_template_outranks_the_page_and_its_violations_are_reported(tmp_path, capfd):
    from ingest.describe.extraction.template_parser import DXL

    (tmp_path / "a.html").write_text(PAGE)
    (tmp_path / "t.xml").write_text(TEMPLATE % DXL.strip("{}"))
    _status, out, errors = describe(capfd, tmp_path / "a.html", "--template", tmp_path / "t.xml", "--format", "turtle")
    assert list(map(str, rdflib.Graph().parse(data=out, format="turtle").objects(None, rdflib.DC.title))) == [
        "Žogico Marogico"
    ]
    assert "price" in errors
