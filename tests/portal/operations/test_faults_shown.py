"""Damage, faults and outages show as what they are, to those who may know."""

import shutil
import time
from contextlib import suppress
from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import OperationalError

from ingest.archive.models import ArchiveFile
from ingest.archive.storage import path_of
from ingest.exceptions import Unavailable
from ingest.jobs.models import Job
from ingest.jobs.runner import run_now
from ingest.preservation.fixity import damaged_files
from portal.common.error_responses import response_for_error
from tests.browsers import Tab, browser


def doctor():
    with suppress(SystemExit):
        call_command("doctor", stdout=(said := StringIO()))
    return said.getvalue()


@pytest.mark.parametrize("notice", [doctor, lambda: run_now("reverify")])
def test_damage_shows_everywhere_until_a_good_copy_is_ingested(archive, librarian, notice):
    archive.add("https://x.si/", "a")
    path_of(ArchiveFile.objects.get()).write_bytes(b"junk")
    job, staff = run_now("verify", everything=True), browser(librarian)
    assert run_now("reverify").result["checked"] == 0
    for address in (f"/jobs/{job.id}", "/operations/jobs"):
        assert 'tag error">found damage' in staff.get(address).text
    assert staff.get(f"/api/v1/jobs/{job.id}").json()["has_faults"]
    assert "1 archive file is damaged" in staff.get("/operations").text
    assert "hramba_damaged_files 1.0" in staff.get("/metrics").text and "FAULT Fixity" in doctor()
    time.sleep(0.02)
    archive.ingest(archive.folder)
    notice()
    assert not damaged_files().exists() and "is damaged" not in staff.get("/operations").text


@pytest.mark.parametrize(
    "result", [{"errors": [{"item": "a", "message": "b"}]}, {"failed": 2}, {"unindexed": "Down."}, {"state": "failed"}]
)
def test_a_job_that_left_something_undone_is_no_plain_success(librarian, result):
    job = Job.objects.create(kind="ingest", state="done", result=result)
    for address in (f"/jobs/{job.id}", "/operations/jobs"):
        text = browser(librarian).get(address).text
        assert "ended with faults" in text and "tag success" not in text


def test_an_upload_names_its_file_and_not_the_servers_folder(librarian):
    result = {"files": 1, "errors": [{"file": "/srv/incoming/0a/zajem.warc", "offset": 7, "message": "Cut short."}]}
    job = Job.objects.create(kind="ingest", state="done", result=result, arguments={"uploaded": True})
    text = Tab(browser(librarian), f"/jobs/{job.id}").text
    assert "zajem.warc · Offset 7" in text and "/srv" not in text


def test_a_full_disk_fails_the_health_check(client, db, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["disk"]) == (503, False)


@pytest.mark.parametrize("address", ["/search", "/api/v1/search"])
@pytest.mark.parametrize("error", [Unavailable("es.internal is down"), OperationalError("connection to es.internal")])
def test_only_staff_and_the_log_get_the_cause_of_an_outage(rf, reader, librarian, caplog, address, error):
    for user, is_told in ((reader, False), (librarian, True)):
        (request := rf.get(address)).user = user
        answer = response_for_error(request, error)
        assert (answer.status_code, "es.internal" in answer.text) == (503, is_told)
    assert caplog.text.count("es.internal") == 2


@pytest.mark.parametrize(("state", "error"), [("waiting", "es.internal is down"), ("failed", "OSError: es.internal")])
def test_a_readers_job_does_not_name_internal_hosts(reader, state, error):
    job = Job.objects.create(kind="study", owner=reader, state=state, error=error)
    for address in (f"/jobs/{job.id}", f"/api/v1/jobs/{job.id}", "/api/v1/jobs"):
        answer = browser(reader).get(address)
        assert answer.status_code == 200 and "es.internal" not in answer.text
