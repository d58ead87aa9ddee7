import re
import runpy
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.template.loader import render_to_string
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from portal import environment
from portal.common import charts
from portal.common.downloads import csv_download
from portal.common.pagination import page_of
from portal.templatetags.portal import address


@pytest.mark.django_db
def test_each_role_is_offered_only_what_it_may_open(client, reader, librarian, administrator):
    offered = []
    for user in (None, reader, librarian, administrator):
        if user:
            client.force_login(user)
        menus = "".join(re.findall(r'<nav class="menu.*?</nav>', client.get("/help").text, re.DOTALL))
        links = set(re.findall(r'href="([^"]+)"', menus))
        statuses = {link: client.get(link, headers={"Accept": "text/html"}, follow=True).status_code for link in links}
        assert statuses == dict.fromkeys(links, 200)
        offered.append(links)
    assert offered[0] < offered[1] < offered[2] < offered[3]


@pytest.mark.django_db
def test_pages_forbid_foreign_and_inline_code_and_shared_caches(client):
    for path in ("/", "/api/v1/docs", "/no-such-page"):
        response = client.get(path)
        assert response["Content-Security-Policy"].startswith("default-src 'self';")
        assert response["Cache-Control"] == "private, no-cache"
        assert not re.search(r'<style|style="|<script>|(src|href)="(https?:)?//', response.text)


@pytest.mark.django_db
def test_the_reference_lists_every_operation(client):
    page = client.get("/api/v1/docs").text
    for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items():
        assert all(f"{method.upper()} {path}" in page for method in methods)
    assert client.get("/api/v1/no-such-thing").json() == {"detail": "There is no such page."}


@pytest.mark.django_db
def test_one_network_is_slowed_down_but_not_its_neighbour_or_loopback(client, settings):
    settings.HRAMBA_REQUESTS_PER_MINUTE = 2

    def statuses(*addresses):
        return {client.get("/robots.txt", REMOTE_ADDR=ip).status_code for ip in addresses}

    assert statuses(*(f"2001:db8::{number}" for number in range(6))) == {200, 429}
    assert statuses("2001:db8:1::1", *["127.0.0.1"] * 6) == {200}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("path", "on_sqlite", "on_postgresql"),
    [
        ("/sites?q=%00", 200, 200),
        ("/sites/%00", 404, 404),
        ("/collections/%00", 404, 400),
        ("/rules?q=%00", 200, 400),
        ("/api/v1/survey/%00", 404, 400),
    ],
)
def test_a_nul_finds_nothing_or_is_refused_by_name(client, librarian, path, on_sqlite, on_postgresql):
    client.force_login(librarian)
    response = client.get(path)
    assert response.status_code == (on_sqlite if connection.vendor == "sqlite" else on_postgresql)
    assert ("holds a NUL" in response.text) == (response.status_code == 400)


def test_the_page_for_a_server_fault_needs_no_request_or_database():
    assert "Something went wrong" in render_to_string("500.html")


def test_a_download_is_named_safely_and_opens_in_a_spreadsheet():
    response = csv_download('../"č"\r\n.csv', ["a"], [["=1+1"]])
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''%C4%8D.csv"
    assert response.getvalue().decode() == "\ufeffa\r\n'=1+1\r\n"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://www.a.example/", "www.a.example"),
        ("http://xn--ebela-gya.example/%C4%8D%2F/", "čebela.example/č%2F/"),
        ("http://a.example/%E2%80%AE%FF", "a.example/%E2%80%AE%FF"),
    ],
)
def test_addresses_are_shown_in_their_own_letters(url, shown):
    assert address(url) == shown


@given(st.lists(st.floats(-1e12, 1e12).map(lambda value: round(value, 9)), max_size=12))
def test_any_values_are_drawn_inside_the_chart_in_slovene_too(values):
    points = [charts.Point(f"<{number}>", value) for number, value in enumerate(values)]
    with translation.override("sl"):
        drawn = [charts.bars("t", points), charts.columns("t", points), charts.lines("t", [charts.Series("s", points)])]
    for chart in drawn:
        places = [value for node in ElementTree.fromstring(chart).iter() for value in node.attrib.values()]
        assert all(-0.01 <= float(place[:-1]) <= 100.01 for place in places if place.endswith("%"))
        assert all(f"&lt;{number}&gt;</th>" in chart for number in range(len(values)))


def test_a_closing_slash_leads_to_the_same_page(client, db):
    assert client.get("/search/?q=a")["Location"] == "/search?q=a"
    assert client.get("/nowhere/").status_code == 404


@pytest.mark.parametrize(("asked", "shown"), [("0", 1), ("-3", 1), ("x", 1), ("2", 2), ("9" * 30, 3)])
def test_a_page_that_does_not_exist_gives_the_nearest(rf, asked, shown):
    assert page_of(rf.get("/", {"page": asked}), range(30), 10).number == shown


def test_a_base_address_with_carons_is_spelled_as_browsers_send_it(monkeypatch):
    monkeypatch.setenv("HRAMBA_BASE_URL", "https://Arhiv.Čebela.example:8443/")
    assert environment.origin("HRAMBA_BASE_URL", "") == "https://arhiv.xn--ebela-gya.example:8443"


@pytest.mark.parametrize("rest", ["a.example:port", "a.example#b", "a.example?", "me@a.example", "a b.example"])
def test_a_base_address_that_would_spoil_every_citation_is_refused(monkeypatch, rest):
    monkeypatch.setenv("HRAMBA_BASE_URL", f"https://{rest}")
    with pytest.raises(ImproperlyConfigured, match="HRAMBA_BASE_URL"):
        environment.origin("HRAMBA_BASE_URL", "")


def test_an_unreadable_database_address_is_named_without_its_password(monkeypatch, home):
    monkeypatch.setenv("HRAMBA_HOME", str(home))
    monkeypatch.setenv("HRAMBA_DATABASE_URL", "postgres://hramba:ge/slo@localhost/hramba")
    with pytest.raises(ImproperlyConfigured, match="HRAMBA_DATABASE_URL") as refused:
        runpy.run_path(find_spec("portal.settings").origin)
    assert "slo" not in str(refused.value)


def test_a_new_home_is_closed_to_other_users(tmp_path):
    environment.secret_key(tmp_path / "home")
    assert (tmp_path / "home").stat().st_mode & 0o077 == 0
