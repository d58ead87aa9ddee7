from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ingest.access.rules import add_rule
from ingest.describe.extraction import saved_templates
from ingest.jobs.runner import run_now
from perma.models import Link
from portal.extraction.models import Schedule
from tests import warcs
from tests.ingest.describe.extraction.sample_templates import prices


def offer(name, price, year):
    body = f"<h1>{name}</h1><b>{price}</b>"
    return warcs.response(f"https://trgovina.example/{name}", body, time=f"{year}030110")


@pytest.fixture
def shop(archive):
    saved_templates.save_templates([prices()])
    archive.add_records(offer("Med", "125,90 €", 2019), offer("Med", "1.299,00 €", 2020), offer("Češnje", "5 €", 2020))
    archive.catch_up()
    return archive


def test_values_are_a_table_a_chart_over_time_and_a_csv(shop, client):
    assert "Values of 2 pages" in client.get("/tracked").text
    shown = client.get("/tracked/cene").text
    assert all(part in shown for part in ("<polyline", "1,299.00&nbsp;EUR", "125.90&nbsp;EUR", "/web/20190301100000/"))
    assert "125.90\xa0EUR" in shown and "125.9\xa0EUR" not in shown
    assert "1.299,00&nbsp;EUR" in client.get("/tracked/cene", headers={"Accept-Language": "sl"}).text
    lines = b"".join(client.get("/tracked/cene", {"format": "csv", "q": "cesnje"})).decode().splitlines()
    assert [line.split(",")[2:5] for line in lines[1:]] == [["Češnje", "5", "EUR"]]


def test_a_closed_page_gives_no_values(shop, client):
    add_rule("url", "https://trgovina.example/Med", "record_only")
    for path in ("/tracked/cene", "/tracked/cene?format=csv", "/api/v1/tracked/cene"):
        text = b"".join(client.get(path)).decode()
        assert ("Med" in text, "125" in text, "EUR" in text) == (False, False, True)


def test_more_rows_need_no_more_queries(shop, client):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert client.get("/tracked/cene").status_code == client.get("/tracked").status_code == 200
        return len(made)

    before = queries()
    shop.add_records(*(offer(f"Sir{n}", "1 €", 2020) for n in range(8)))
    shop.catch_up()
    assert queries() == before


def test_a_schedule_orders_one_snapshot_each_time_it_is_due(client, librarian, site):
    client.force_login(librarian)
    assert client.post("/templates/schedules", {"address": "file:///x", "hours": 24}).status_code == 400
    client.post("/templates/schedules", {"address": site.add("/med"), "hours": 24})
    assert [run_now("scheduled-captures").result["ordered"] for _ in range(2)] == [1, 0]
    Link.objects.update(state="failed", reason="Ni povezave")
    assert "Ni povezave" in client.get("/templates/schedules").text
    Schedule.objects.update(due_at=(missed := timezone.now() - timedelta(hours=50)))
    assert [run_now("scheduled-captures").result["ordered"] for _ in range(2)] == [1, 0]
    assert Schedule.objects.get().due_at == missed + timedelta(days=3)
    client.post(f"/templates/schedules/{Schedule.objects.get().id}/end")
    assert (Schedule.objects.count(), Link.objects.count()) == (0, 2)


def test_a_scheduled_capture_joins_the_tracked_values(transactional_db, archive, client, librarian, site):
    saved_templates.save_templates([prices(match=site.url("/*"))])
    client.force_login(librarian)
    order = {"url": site.add("/med", "<h1>Med</h1><b>12,50 €</b>"), "hours": 6}
    assert client.post("/api/v1/schedules", order, content_type="application/json").status_code == 201
    archive.catch_up()
    rows = client.get("/api/v1/tracked/cene").json()["rows"]
    assert [row["values"]["price"] for row in rows] == [[{"amount": 12.5, "currency": "EUR"}]]
