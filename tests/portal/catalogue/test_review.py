import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from lxml import html

from ingest.access.rules import add_rule
from ingest.archive.models import Resource
from ingest.describe.records.models import Review, Site
from ingest.describe.records.record_values import record_of, set_classes
from ingest.metadata.statements import UDC, Element, Source, Statement, values_of
from ingest.warc.urls import resource_id
from portal.accounts.api_keys import make_key
from tests import warcs

URL = "https://cebela.example/med"


def article(title="Kostanjev med", author="Ana Novak", text="Čebele nabirajo kostanjev med. Med je grenak."):
    return f"""<html lang=sl><title>{title} | Čebela</title><meta property=og:site_name content=Čebela>
        <meta name=author content="{author}"><h1>{title}</h1><p>25. decembra 2019</p><p>{text}</p>"""


def record(url=URL):
    return record_of(Resource.objects.get(id=resource_id(url)))


def form_at(client, path, selector="#record"):
    return html.fromstring(client.get(path).content.decode()).cssselect(selector)[0]


def send(client, path, form, action, **changes):
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value or "")
    return client.post(
        path, data | {"action": action} | {key.replace("_", "-"): value for key, value in changes.items()}
    )


@pytest.fixture
def staff(client, librarian):
    client.force_login(librarian)
    return client


@pytest.fixture
def path(archive):
    archive.add(URL, article(), time="20200101000000")
    return reverse("review-record", args=[resource_id(URL)])


def test_approved_values_survive_a_later_capture_and_are_searchable(archive, staff, path):
    send(staff, path, form_at(staff, path), "approve", creator="Metka Zupan", subject="čebelarstvo")
    archive.add(URL, article("Lipov med", "Janez Kos"), time="20210101000000")
    archive.catch_up()
    assert values_of(record(), Element.TITLE) == ["Kostanjev med"]
    assert values_of(record(), Element.CREATOR) == ["Metka Zupan"]
    assert archive.search("creator:zupan").urls == archive.search("subject:čebelarstvo").urls == [URL]
    assert archive.search("creator:novak").urls == []


def test_saving_fixes_only_what_was_changed(archive, staff, path):
    send(staff, path, form_at(staff, path), "edit", creator="Metka Zupan")
    archive.add(URL, article("Lipov med"), time="20210101000000")
    sources = {statement.element: (statement.value, statement.source) for statement in record()}
    assert sources[Element.TITLE][0] == "Lipov med"
    assert sources[Element.CREATOR] == ("Metka Zupan", Source.LIBRARIAN)


def test_a_value_left_alone_keeps_its_source_and_a_removed_one_stays_away(staff, path):
    send(staff, path, form_at(staff, path), "approve", creator="")
    assert [statement.source for statement in record() if statement.element is Element.DATE] == [Source.TEXT]
    assert values_of(record(), Element.CREATOR) == []


def test_typed_values_are_read_as_people_write_them(staff, path):
    uri = "https://viaf.example/123"
    changes = {
        "date": "3. maja 2020",
        "language": "SL_si",
        "type": "moving image",
        "creator_uri": uri,
        "number": " 77 ",
    }
    send(staff, path, form_at(staff, path), "edit", **changes)
    assert {"2020-05-03", "sl-SI", "MovingImage"} <= {statement.value for statement in record()}
    assert [statement.uri for statement in record() if statement.element is Element.CREATOR] == [uri]
    assert Review.objects.get().number == "77"


@pytest.mark.parametrize(
    "wrong", [{"date": "31. 2. 2020"}, {"creator_uri": "javascript:x"}, {"type": "blog"}, {"rights": "x" * 2001}]
)
def test_a_wrong_value_is_marked_and_nothing_typed_is_lost(staff, path, wrong):
    response = send(staff, path, form_at(staff, path), "approve", title="Moj naslov\x00", **wrong)
    assert response.status_code == 400
    assert "Moj naslov" in response.text
    assert "aria-invalid" in response.text
    assert not Review.objects.exists()


def test_two_librarians_get_a_warning_and_lose_no_edit(staff, path, administrator):
    first, second = form_at(staff, path), form_at(staff, path)
    send(staff, path, first, "edit", title="Prvi naslov")
    staff.force_login(administrator)
    warned = send(staff, path, second, "approve", title="Drugi naslov")
    assert warned.status_code == 409
    assert "this became “Prvi naslov”" in warned.text
    assert values_of(record(), Element.TITLE) == ["Prvi naslov"]
    send(staff, path, html.fromstring(warned.text).get_element_by_id("record"), "approve")
    assert values_of(record(), Element.TITLE) == ["Drugi naslov"]


def test_undo_goes_back_step_by_step_and_stays_in_the_history(staff, path):
    send(staff, path, form_at(staff, path), "edit", title="Prvi naslov")
    send(staff, path, form_at(staff, path), "approve", title="Drugi naslov")
    for title in ("Prvi naslov", "Kostanjev med"):
        batch = form_at(staff, path, "[data-key=z]").get("value")
        staff.post(reverse("review-undo"), {"batch": batch})
        assert values_of(record(), Element.TITLE) == [title]
    review = Review.objects.get()
    assert review.state == "draft"
    assert [step.action for step in review.history.order_by("number")] == ["edit", "approve", "undo", "undo"]
    assert "already undone" in staff.post(reverse("review-undo"), {"batch": batch}, follow=True).text


def test_the_form_neither_shows_nor_drops_approved_classes(staff, path):
    form = form_at(staff, path)
    set_classes(Resource.objects.get(), [Statement(Element.SUBJECT, "638.1", Source.LIBRARIAN, UDC)])
    send(staff, path, form, "approve", subject="med")
    assert values_of(record(), Element.SUBJECT) == ["med", "638.1"]


def crawl(archive, count, host="cebela.example", **options):
    pages = (warcs.response(f"https://{host}/{number}", article(f"Med številka {number}")) for number in range(count))
    archive.add_records(*pages, **options)


def test_a_query_fills_the_queue_and_approving_leads_to_the_next(archive, staff):
    crawl(archive, 3)
    staff.post(reverse("review-add"), {"query": "med"})
    here, seen = form_at(staff, reverse("review"), "[data-key=j]").get("href"), []
    for action in ("approve", "skip", "approve"):
        seen.append(here)
        here = send(staff, here, form_at(staff, here), action).url
    assert len(set(seen)) == 3
    assert here == reverse("review")
    assert sorted(Review.objects.values_list("state", flat=True)) == ["approved", "approved", "skipped"]


def test_many_are_approved_at_once_and_undone_at_once(archive, staff):
    crawl(archive, 4)
    staff.post(reverse("review-add"), {"query": "site:cebela.example"})
    listed = re.findall(r'name="listed" value="(.*?)"', staff.get(reverse("review")).text)
    changed = reverse("review-record", args=[listed[0][:20]])
    send(staff, changed, form_at(staff, changed), "edit", title="Spremenjen medtem")
    staff.post(reverse("review-approve"), {"all": "1", "listed": listed})
    assert Review.objects.filter(state="approved").count() == 3
    staff.post(reverse("review-undo"), {"batch": form_at(staff, reverse("review"), "[data-key=z]").get("value")})
    assert Review.objects.filter(state="queued").count() == 4


def test_the_queue_is_worked_by_collection_site_or_confidence(archive, staff):
    crawl(archive, 1, collection="med")
    archive.add("https://gola.example/", "<title>Gola stran</title><p>med", collection="drugo")
    staff.post(reverse("review-add"), {"addresses": " CEBELA.example/0 ,\n\ngola.example\n"})

    def titles(**filters):
        page = html.fromstring(staff.get(reverse("review"), filters).text)
        return [link.text for link in page.cssselect(".waiting a")]

    assert titles(order="sure") == titles(order="doubtful")[::-1] == ["Med številka 0", "Gola stran"]
    assert titles(collection="drugo") == titles(site="https://www.gola.example/") == ["Gola stran"]


def test_an_address_that_is_not_archived_is_named_and_the_rest_is_added(archive, staff, path):
    response = staff.post(reverse("review-add"), {"addresses": f"nikjer.example\n{URL}", "sites": "on"})
    assert "no page at http://nikjer.example/" in response.text
    assert [site.resource.url for site in Site.objects.all()] == [URL]


def test_the_queue_makes_no_query_for_a_row(archive, staff):
    def queries():
        staff.post(reverse("review-add"), {"query": "med"})
        staff.post(reverse("review-add"), {"query": "med", "sites": "on"})
        with CaptureQueriesContext(connection) as made:
            staff.get(reverse("review"))
        return len(made)

    crawl(archive, 1)
    few = queries()
    crawl(archive, 4, "b.example")
    crawl(archive, 4, "c.example")
    assert queries() == few


def test_a_sites_record_is_drafted_from_its_pages_and_found_by_its_front_page(archive, staff):
    crawl(archive, 3)
    archive.add("https://cebela.example/", "<title>Čebela</title><meta name=description content='Vse o čebelah.'>Doma")
    archive.add("https://stara.example/a", article("Star med").replace("2019", "2004"))
    archive.catch_up()
    staff.post(reverse("review-add"), {"addresses": "cebela.example", "sites": "on"})
    site = Site.objects.get().resource
    drafted = {statement.element.value: statement.value for statement in reversed(record_of(site))}
    assert {
        "title": "Čebela",
        "creator": "Ana Novak",
        "description": "Vse o čebelah.",
        "date": "2019",
    }.items() <= drafted.items()
    assert "čebela" in values_of(record_of(site), Element.SUBJECT)

    path = reverse("review-record", args=[site.id])
    send(staff, path, form_at(staff, path), "edit", subject="apiterapija", addresses="cebela.example\nstara.example")
    archive.catch_up()
    assert values_of(record_of(site), Element.DATE) == ["2004"]

    add_rule(scope="domain", target="stara.example", effect="block", reason="Odredba")
    assert staff.get(reverse("record", args=[site.id]), {"format": "json"}).getvalue().count(b'"2019"') == 2

    send(staff, path, form_at(staff, path), "approve")
    archive.catch_up()
    assert archive.search("subject:apiterapija").urls == ["https://cebela.example/"]


def test_only_librarians_review_and_never_a_private_page(archive, client, reader, librarian, path):
    archive.add("https://zasebno.example/", article(), owner=reader)
    assert client.get(path).status_code == 302
    client.force_login(reader)
    assert client.get(path).status_code == client.post(reverse("review-add")).status_code == 403
    client.force_login(librarian)
    assert client.get(reverse("review-record", args=[resource_id("https://zasebno.example/")])).status_code == 404


def test_a_script_reviews_by_the_api(client, librarian, path):
    def post(address, body=None):
        key = {"Authorization": f"ApiKey {make_key(librarian)}"}
        return client.post(f"/api/v1/{address}", body, content_type="application/json", headers=key)

    assert post("review/queue", {"urls": [URL]}).json() == {"added": 1, "errors": []}
    [found] = client.get("/api/v1/records", {"url": URL}).json()["items"]
    step = {"action": "approve", "revision": found["revision"], "elements": {"title": [{"value": "Med"}]}}
    done = post(f"records/{found['id']}/steps", step).json()
    assert (done["approved"], done["dc"]["title"]) == (True, ["Med"])
    assert post(f"records/{found['id']}/steps", step | {"elements": {"title": [{"value": "Sir"}]}}).status_code == 409
    assert post(f"review/undo/{done['batch']}").json() == [found["id"]]
    assert client.get(f"/api/v1/records/{found['id']}").json()["dc"]["title"] == ["Kostanjev med"]
