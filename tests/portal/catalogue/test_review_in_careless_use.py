"""Two librarians, forms left open, Back, undo and mistyped filters."""

import pytest
from django.urls import reverse

from ingest.describe.records.models import Review, Site
from ingest.describe.records.review import Action
from ingest.describe.records.sites import site_at
from ingest.metadata.statements import Element, values_of
from ingest.warc.urls import resource_id
from portal.accounts.api_keys import make_key
from tests.browsers import Tab, browser
from tests.portal.catalogue.test_review import URL, article, crawl, record

PATH = f"/review/{resource_id(URL)}"


@pytest.fixture
def ana(archive, librarian):
    archive.add(URL, article(), time="20200101000000")
    return browser(librarian)


@pytest.fixture
def bor(administrator):
    return browser(administrator)


def tab(client, path=PATH):
    return Tab(client, path, "seen")


def values(*elements):
    return [value for element in elements for value in values_of(record(), Element(element))]


def undo_button(client):
    return next(iter(Tab(client, "/review").page.cssselect("[data-key=z]")), None)


def press_z(client):
    button = undo_button(client)
    data = dict(button.getparent().form_values()) | {"batch": button.get("value")}
    return client.post(reverse("review-undo"), data, follow=True).text


def test_changes_to_different_elements_merge(ana, bor):
    first, second = tab(ana), tab(bor)
    first.send(action="edit", title="Prvi", number="7")
    second.send(action="edit", creator="Metka Zupan")
    assert values("title", "creator") == ["Prvi", "Metka Zupan"]
    assert Review.objects.get().number == "7"


def test_a_conflict_shows_both_values_and_sending_again_replaces_only_that_one(ana, bor):
    first, second = tab(ana), tab(bor)
    first.send(action="edit", title="Prvi", rights="CC BY")
    second.send(action="edit", title="Drugi", creator="Metka Zupan")
    assert second.response.status_code == 409
    assert "this became “Prvi”" in second.text
    assert values("title", "creator") == ["Prvi", "Ana Novak"]
    second.send(action="edit")
    assert values("title", "creator", "rights") == ["Drugi", "Metka Zupan", "CC BY"]


@pytest.mark.parametrize("action", ["edit", "skip"])
def test_a_form_left_open_does_not_erase_a_newer_draft(archive, ana, action):
    left_open = tab(ana)
    archive.add(URL, article("Lipov med"), time="20210101000000")
    left_open.send(action=action, creator="Metka Zupan")
    assert values("title", "creator") == ["Lipov med", "Metka Zupan"]
    assert list(Review.objects.get().elements) == ["creator"]


def test_nobody_approves_a_value_that_they_never_saw(archive, ana):
    left_open = tab(ana)
    archive.add(URL, article("Lipov med"), time="20210101000000")
    left_open.send(action="approve", creator="Metka Zupan")
    assert (left_open.response.status_code, Review.objects.exists()) == (409, False)
    assert left_open.values["title"][0] == "Lipov med"
    assert "This has changed since" in left_open.text
    left_open.send(action="approve")
    assert (Review.objects.get().state, values("title", "creator")) == ("approved", ["Lipov med", "Metka Zupan"])


def test_approving_a_list_leaves_out_a_record_whose_draft_has_changed(archive, ana):
    crawl(archive, 2)
    queue = Tab(ana, "/review", "query").send(query="med")
    archive.add(URL, article("Lipov med"), time="20210101000000")
    queue.field = "listed"
    queue.send(all="1")
    assert "2 records were approved" in queue.text
    assert "after this list was shown: 1" in queue.text
    assert undo_button(ana).text == "Undo my approval of 2 records"
    assert "undone in 2 records" in press_z(ana)
    assert Review.objects.filter(state="queued").count() == 3


def test_after_back_the_first_value_can_be_put_back(ana):
    first = tab(ana)
    first.post(action="edit", title="Pomota")
    first.send(action="edit").send(action="edit")
    assert values("title") == ["Kostanjev med"]


@pytest.fixture
def site_path(ana):
    return reverse("review-record", args=[site_at("https://cebela.example/").pk])


def hosts():
    return [prefix.host for prefix in Site.objects.order_by("resource__url").last().prefixes.all()]


def test_two_librarians_keep_a_sites_addresses(ana, bor, site_path):
    first, second, third = tab(ana, site_path), tab(bor, site_path), tab(bor, site_path)
    first.send(action="edit", addresses="https://cebela.example/\r\nstara.example")
    second.send(action="edit", title="Čebela")
    third.send(action="edit", addresses="https://cebela.example/\r\nnova.example")
    assert hosts() == ["cebela.example", "stara.example"]
    assert third.response.status_code == 409
    assert "stara.example" in third.text
    assert "nova.example" in third.values["addresses"][0]
    press_z(ana)
    assert hosts() == ["cebela.example"]


@pytest.mark.parametrize("addresses", ["", "ftp://x", "nikjer.example", "cebela.example a.example"])
def test_refused_addresses_come_back_with_all_else_that_was_typed(ana, site_path, addresses):
    site_at("a.example")
    refused = tab(ana, site_path).send(action="approve", title="Moj", number="7", addresses=addresses)
    assert refused.response.status_code == 400
    assert [refused.values[name][0] for name in ("title", "number", "addresses")] == ["Moj", "7", addresses]
    assert refused.page.get_element_by_id("addresses").get("aria-invalid")
    assert (hosts(), Review.objects.exists()) == (["cebela.example"], False)


def test_too_many_values_come_back(ana):
    subjects = [f"geslo {number}" for number in range(251)]
    refused = tab(ana).send(action="edit", subject=subjects)
    assert (refused.response.status_code, refused.values["subject"][:251]) == (400, subjects)


def test_a_refused_addition_comes_back(ana):
    refused = Tab(ana, "/review", "query").send(addresses="nikjer.example", query="lang:slo", sites="on")
    assert refused.response.status_code == 400
    assert "sl for Slovene" in refused.text
    assert [refused.values[name] for name in ("addresses", "query")] == [["nikjer.example"], ["lang:slo"]]


def test_z_undoes_only_ones_own_change_and_leaves_the_record_in_the_queue(ana, bor):
    tab(ana).send(action="edit", title="Prvi")
    Tab(ana, "/review", "query").send(addresses=URL)
    tab(bor).send(action="edit", creator="Metka Zupan")
    assert undo_button(ana).text == "Undo my edit of “Prvi” (title)"
    press_z(ana)
    assert values("title", "creator") == ["Kostanjev med", "Metka Zupan"]
    assert (Review.objects.get().state, undo_button(ana)) == ("queued", None)


@pytest.mark.parametrize(("later", "reason"), [(Action.EDIT, "changed the same part"), (Action.APPROVE, "approved")])
def test_a_step_that_cannot_be_undone_says_why_and_does_not_stick(archive, ana, bor, later, reason):
    crawl(archive, 1)
    other = resource_id("https://cebela.example/0")
    tab(ana, f"/review/{other}").send(action="approve")
    tab(ana).send(action="edit", title="Prvi")
    tab(bor).send(action=later, title="Drugi")
    assert f"has since {reason}" in press_z(ana)
    assert Review.objects.get(pk=other).state == "approved"
    press_z(ana)
    assert (Review.objects.get(pk=other).state, values("title")) == ("draft", ["Drugi"])


def test_a_save_that_changes_nothing_says_so(ana):
    assert "Nothing changed" in tab(ana).send(action="edit").text


@pytest.mark.parametrize(
    "query", ["site=ftp://x", "site=a+b", "site=cebela.example/drugo", "state=x", "order=x", "collection=x"]
)
def test_a_bad_filter_gives_the_queue_with_a_message_and_nothing_to_approve(ana, query):
    Tab(ana, "/review", "query").send(addresses=URL)
    page = Tab(ana, f"/review?{query}").page
    assert page.cssselect("[role=alert]") and page.cssselect("#site")
    assert not page.cssselect("[name=listed]")
    tab(ana, f"{PATH}?{query}").send(action="edit", title="Prvi")
    assert values("title") == ["Prvi"]


def test_the_api_merges_and_refuses_what_was_not_seen(archive, ana, client, librarian):
    address, key = f"/api/v1/records/{resource_id(URL)}", {"Authorization": f"ApiKey {make_key(librarian)}"}

    def step(action, revision, digest="", **elements):
        body = {"action": action, "revision": revision, "digest": digest}
        body["elements"] = {name: [{"value": value}] for name, value in elements.items()}
        return client.post(f"{address}/steps", body, content_type="application/json", headers=key)

    assert step("edit", 0, rights="CC BY").status_code == 200
    read = step("edit", 0, language="sl, en").json()
    assert (read["dc"]["rights"], read["dc"]["language"]) == (["CC BY"], ["sl", "en"])
    conflict = step("edit", 0, rights="CC0")
    assert (conflict.status_code, "CC BY" in conflict.text) == (409, True)
    assert step("approve", 1).status_code == 409
    archive.add(URL, article("Lipov med"), time="20210101000000")
    assert step("approve", 2, read["digest"]).status_code == 409
    assert step("approve", 2, client.get(address).json()["digest"]).json()["approved"]
