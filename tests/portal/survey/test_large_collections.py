import os

import pytest
from django.test import Client

from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from ingest.jobs.models import Job
from ingest.pipeline.ownership import set_owner
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import plan_purge
from portal.survey import reports
from tests import warcs

PATHS = ("/api/v1/survey/main", "/survey/main/domains.csv", "/survey/main/links.csv", "/survey/main/links.gexf")


@pytest.fixture
def large(archive, monkeypatch):
    body = '<p>Stran</p><a href="https://a.example/">x</a>'
    archive.add_records(*(warcs.response(f"https://{name}.example/", body) for name in "abc"))
    answers = [Client().get(path).getvalue() for path in PATHS]
    monkeypatch.setattr(reports, "MAX_CAPTURES_IN_A_REQUEST", 1)
    return answers


def domains(client):
    answer = client.get(PATHS[0])
    return [row["domain"][0] for row in answer.json()["domains"]] if answer.status_code == 200 else None


def test_a_job_makes_the_reports_once_for_everybody(large, archive, client, reader):
    assert {client.get(path).status_code for path in (*PATHS, "/survey/main", "/survey/main/links")} == {202}
    archive.catch_up()
    client.force_login(reader)
    assert [client.get(path).getvalue() for path in PATHS] == large
    assert client.get("/survey/main/domains/a.example").status_code == 200
    assert Job.objects.filter(kind="survey").count() == 2


def test_a_stored_report_is_renewed_behind_growth_and_dropped_at_a_closing(large, archive, client, reader, home):
    def renewed():
        assert domains(client) is None
        archive.catch_up()
        return domains(client)

    assert renewed() == list("abc")
    archive.add("https://d.example/", "<p>Nova</p>")
    os.utime(next((home / "cache" / "surveys").iterdir()), (0, 0))
    assert domains(client) == list("abc")
    archive.catch_up()
    assert domains(client) == list("abcd")
    add_rule("domain", "a.example", "hide")
    assert renewed() == list("bcd")
    set_owner([Capture.objects.get(site="b.example").id], reader.pk)
    assert renewed() == list("cd")
    order_purge(plan_purge(list(Capture.objects.filter(site="c.example"))), "Odredba")
    assert not list(home.glob("cache/surveys/*"))


def test_a_failed_job_is_told_and_not_started_again_at_once(large, client):
    client.get("/survey/main")
    Job.objects.filter(kind="survey").update(state=Job.State.FAILED)
    assert client.get("/survey/main").status_code == 503 and Job.objects.filter(kind="survey").count() == 1
