import os
import time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from prometheus_client.parser import text_string_to_metric_families

from ingest.archive.models import ArchiveFile, Collection
from ingest.jobs.models import Job
from ingest.jobs.runner import enqueue, run_now
from portal.accounts.api_keys import make_key
from tests import warcs

RECORD = warcs.response("https://x.si/", "<p>Lipa cveti.</p>")


@pytest.fixture
def staff(client, librarian):
    client.force_login(librarian)
    return client


def upload(client, content, **fields):
    form = {
        "form": "upload",
        "collection": "+public",
        "new_collection": "Nova zbirka",
        "file": SimpleUploadedFile("zajem č.warc", content),
        **fields,
    }
    return client.post("/operations/intake", form, follow=True)


def test_an_upload_is_followed_to_its_end_with_its_faults(staff, archive, home):
    waiting = upload(staff, RECORD + b"junk\r\n")
    assert waiting["Refresh"] and "waiting" in waiting.text
    archive.catch_up()
    done = staff.get(waiting.redirect_chain[-1][0])
    assert "Refresh" not in done and f"Offset {len(RECORD)}" in done.text
    assert archive.search("lipa collection:nova-zbirka").total == 1 and not list(home.glob("incoming/*"))
    assert (
        "zajem č.warc" in staff.get("/operations/files").text and "zajem č.warc" in staff.get("/operations/jobs").text
    )


def test_a_wrong_upload_is_refused_at_once(staff, archive, settings, home):
    assert "not a WARC" in upload(staff, b"<html>").text
    settings.HRAMBA_UPLOAD_MIB = 3
    assert upload(staff, bytes(4 << 20)).status_code == 413
    assert not (Job.objects.exists() or Collection.objects.exists() or list(home.glob("incoming/*")))


def test_a_stranger_cannot_fill_the_disk(client, db):
    assert client.post("/sign-in", {"file": SimpleUploadedFile("x", bytes(17 << 20))}).status_code == 413


def test_a_script_uploads_and_follows_its_job(client, archive, librarian):
    key = {"Authorization": f"ApiKey {make_key(librarian)}"}
    job = client.post("/api/v1/files", {"file": SimpleUploadedFile("a.warc", RECORD)}, headers=key).json()
    archive.catch_up()
    assert client.get(f"/api/v1/jobs/{job['id']}", headers=key).json()["result"]["captures"] == 1


def test_a_watched_folder_gives_each_finished_file_once(staff, archive, tmp_path):
    folder = tmp_path / "drop"
    for name in ("done.warc.gz", "writing.warc.gz.open", "fresh.warc.gz"):
        path = warcs.write(folder / name, warcs.response(f"https://x.si/{name}"))
        if name != "fresh.warc.gz":
            os.utime(path, (time.time() - 100,) * 2)
    staff.post(
        "/operations/intake", {"form": "folder", "path": f" {folder} ", "collection": "+public", "new_collection": "a"}
    )
    archive.catch_up()
    assert [file.name for file in ArchiveFile.objects.all()] == ["done.warc.gz"]
    assert run_now("watch").result == {"queued": 0}
    folder.rename(tmp_path / "gone")
    run_now("watch")
    assert "The folder is missing" in staff.get("/operations/intake").text


@pytest.mark.parametrize("path", ["relative", "/no/such/folder", "/" + "x" * 900])
def test_a_folder_that_is_not_there_gets_a_message(staff, path):
    assert (
        "no folder"
        in staff.post(
            "/operations/intake", {"form": "folder", "path": path, "collection": "+public", "new_collection": "a"}
        ).text
    )


def test_a_failed_job_shows_its_cause_and_can_be_tried_again(staff, archive):
    job = enqueue("ingest", paths=[], intake={"workers": -1})
    archive.catch_up()
    assert "1 job has failed" in staff.get("/operations").text
    assert "number of workers" in staff.get(f"/jobs/{job.id}").text
    assert "waiting" in staff.post(f"/jobs/{job.id}/retry", follow=True).text


def test_a_reader_sees_only_jobs_of_their_own(client, reader, librarian):
    own, other = enqueue("reindex", owner=reader), enqueue("reindex", owner=librarian)
    client.force_login(reader)
    assert [client.get(f"/jobs/{job.id}").status_code for job in (own, other)] == [200, 404]


def test_metrics_tell_totals_and_lag_but_not_to_the_public(client, archive):
    archive.add_records(RECORD)
    families = text_string_to_metric_families(client.get("/metrics").text)
    values = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert (
        values["hramba_archive_captures",],
        values["hramba_lag_changes", "index"],
        values["hramba_up", "index"],
    ) == (1, 0, 1)
    assert client.get("/metrics", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403


def test_healthz_names_the_part_that_is_down(client, db, settings):
    from tests.installations import free_port

    assert client.get("/healthz").json() == {"database": True, "index": True, "broker": True, "disk": True}
    settings.HRAMBA_SEARCH_URL = f"http://127.0.0.1:{free_port()}/none"
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["index"]) == (503, False)
