import csv
import io
import json
from xml.etree import ElementTree

import pytest
from django.core.management import call_command

from ingest.access.rules import add_rule
from ingest.collect.survey.domains import registered_domain
from portal.survey import reports
from tests import warcs
from tests.ingest.collect.survey.hosts import Hosts, html, prose


@pytest.fixture
def crawl(archive):
    archive.add_records(
        warcs.response("http://uni.co.uk/", status=301, headers={"Location": "https://www.uni.co.uk/"}, time="2021"),
        warcs.response("https://www.uni.co.uk/", html("Stara", prose(0), "https://nekoc.example/"), time="2019"),
        warcs.response(
            "https://www.uni.co.uk/", html("Uni", prose(1), "https://www.b.example/1", "//b.example/2", "/x")
        ),
        warcs.response(
            "https://lab.fri.uni.co.uk/a", html("Lab", prose(2), "https://b.example/", "https://zunaj.example/")
        ),
        warcs.response("https://b.example/", html("B", prose(3), "https://uni.co.uk/")),
        warcs.response("https://b.example/s.png", b"12345", type="image/png"),
        warcs.response("https://prodaj.example/", html("Prodaj", "This domain is for sale")),
        warcs.response("https://stara.example/", status=301, headers={"Location": "https://b.example/"}),
        warcs.response("https://posrednik.example/", status=302, headers={"Location": "https://www.sedo.com/x"}),
        warcs.response("https://pokvarjena.example/", "Napaka", status=500),
    )
    archive.catch_up()


def edges_of(gexf):
    edges = ElementTree.fromstring(gexf).iter("{http://www.gexf.net/1.2draft}edge")
    return {(edge.get("source"), edge.get("target")): int(edge.get("weight")) for edge in edges}


def test_another_crawlers_collection_is_surveyed_by_its_captures(crawl, client):
    survey = client.get("/api/v1/survey/main").json()
    assert {domain["domain"]: domain["state"] for domain in survey["domains"]} == {
        "uni.co.uk": "live", "b.example": "live", "prodaj.example": "parked", "stara.example": "redirect",
        "posrednik.example": "parked", "pokvarjena.example": "error",
    }  # fmt: skip
    assert (survey["domains"][0]["pages"], survey["domains"][0]["subdomains"]) == (2, ["lab.fri.uni.co.uk"])
    assert {"type": "image/png", "captures": 1, "bytes": 5} in survey["types"]
    out = io.StringIO()
    call_command("survey", "Main", "--json", stdout=out)
    assert json.loads(out.getvalue()) == survey
    rows = csv.DictReader(io.StringIO(client.get("/survey/main/domains.csv").getvalue().decode("utf-8-sig")))
    assert [row["domain"] for row in rows] == [domain["domain"] for domain in survey["domains"]]


def test_the_report_narrows_to_a_state_and_leads_to_the_tree(crawl, client):
    assert [domain.name for domain in client.get("/survey/main?state=error").context["page"]] == ["pokvarjena.example"]
    [between] = client.get("/survey/main/domains/uni.co.uk").context["tree"].children
    assert (between.host, between.pages, between.children[0].host) == ("fri.uni.co.uk", None, "lab.fri.uni.co.uk")


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("fri.uni-lj.si", "uni-lj.si"),
        ("a.ana.github.io", "ana.github.io"),
        ("a.b.example", "b.example"),
        ("192.0.2.7", "192.0.2.7"),
    ],
)
def test_domains_follow_the_public_suffix_list(host, domain):
    assert registered_domain(host) == domain


def test_links_count_each_page_once_in_its_newest_version(crawl, client):
    assert edges_of(client.get("/survey/main/links.gexf").getvalue()) == {
        ("uni.co.uk", "b.example"): 1, ("lab.fri.uni.co.uk", "b.example"): 1,
        ("lab.fri.uni.co.uk", "zunaj.example"): 1, ("b.example", "uni.co.uk"): 1,
    }  # fmt: skip
    assert client.get("/survey/main/links").text.count('<path class="series-') == 4


def test_a_hidden_domain_is_in_no_part_of_the_survey(crawl, client):
    add_rule("domain", "uni.co.uk", "hide")
    for path in ("", "/domains.csv", "/links", "/links.csv", "/links.gexf"):
        assert b"uni.co.uk" not in client.get(f"/survey/main{path}").getvalue()
    assert client.get("/survey/main/domains/uni.co.uk").status_code == 404


def test_a_librarian_starts_a_harvest_and_its_findings_obey_the_rules(archive, site, client, librarian):
    web = Hosts(site)
    web.add("odprta", "/", html("Odprta", prose(1)))
    web.add("skrita", "/robots.txt", status=500)
    client.force_login(librarian)
    asked = {"collection": "+public", "new_collection": "Domene 2026", "depth": 0}
    assert "names no domain" in client.post("/harvest", asked | {"domains": "nič"}).text

    started = client.post("/harvest", asked | {"domains": f"{web.domain('odprta')}\n{web.domain('skrita')}"})
    archive.catch_up()

    assert started.url.startswith("/jobs/")
    assert client.get("/api/v1/survey/domene-2026").json()["states"]["error"] == 1
    add_rule("domain", "skrita.localhost", "hide")
    assert [domain["domain"] for domain in client.get("/api/v1/survey/domene-2026").json()["domains"]] == [
        web.domain("odprta")
    ]


def test_a_graph_of_a_sample_says_so_and_the_command_reads_every_page(crawl, client, monkeypatch):
    monkeypatch.setattr(reports, "PAGES_READ_FOR_LINKS", 1)
    assert "even sample: 1 of 4 pages" in client.get("/survey/main/links").text
    out = io.StringIO()
    call_command("survey", "main", "--format=gexf", stdout=out)
    assert len(edges_of(out.getvalue())) == 4
