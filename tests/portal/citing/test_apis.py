"""Perma's keys are those of the serializers in harvard-lil/perma, `perma_web/api/`."""

import io
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from perma.links.organisations import make_organisation
from perma.models import Link
from portal.accounts.api_keys import make_key
from tests.links import ARTICLE, content_of

ARCHIVE = """guid creation_timestamp url title description warc_size warc_download_url wacz_download_url
captures queue_time capture_time"""
OWN = "notes created_by is_private private_reason user_deleted archive_timestamp organization"
JOB = """guid status message submitted_url attempt step_count step_description capture_start_time
capture_end_time queue_position title user_deleted warnings dead"""


def caller(user):
    client = Client(enforce_csrf_checks=True, headers={"Authorization": f"ApiKey {make_key(user)}"})

    def call(method, address, data="", status=200):
        answer = getattr(client, method)(
            address, data, **{} if method == "get" else {"content_type": "application/json"}
        )
        assert answer.status_code == status, content_of(answer)
        return answer.json() if status != 204 and not answer.streaming else content_of(answer)

    call.client = client
    return call


@pytest.fixture
def call(snap, reader):
    return caller(reader)


def test_a_perma_client_makes_a_link_waits_for_it_and_downloads_it(call, site, archive):
    made = call("post", "/v1/archives/", {"url": site.add("/", ARTICLE), "notes": "Opomba"}, 201)
    code = made["guid"]
    assert set(made) >= set(f"{ARCHIVE} {OWN}".split()) and made["captures"][0]["status"] == "pending"
    job = call("get", f"/v1/user/capture_jobs/{code}/")
    assert set(job) == set(JOB.split()) and (job["status"], job["queue_position"]) == ("pending", 1)
    assert call("get", "/v1/capture_jobs")["objects"] == [job]
    archive.catch_up()
    assert call("get", f"/v1/capture_jobs/{code}")["status"] == "completed"
    done = call("get", f"/v1/archives/{code}")
    assert (done["title"], done["captures"][0]["status"]) == ("Lutke v mestu", "success")
    assert len(call("get", done["warc_download_url"])) == done["warc_size"]
    assert call("get", done["wacz_download_url"]).startswith(b"PK")
    assert not set(Client().get(f"/v1/public/archives/{code}/").json()) & set(OWN.split())


def test_only_a_key_opens_permas_api_and_only_to_its_own_links(snap, client, reader, librarian):
    link = snap(private=True)
    client.force_login(reader)
    assert client.post("/v1/archives", {"url": link.url}).status_code == 401
    for method in ("get", "patch", "delete"):
        caller(librarian)(method, f"/v1/archives/{link.code}", status=404)
    assert Client().get(f"/v1/public/archives/{link.code}").status_code == 403
    assert Client().get("/v1/public/archives").json()["objects"] == []


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({}, "url"), ({"url": "http://["}, "url"), ({"url": 5}, "url"), ("[1]", "error"), ("{", "error"),
        ({"url": "a.localhost", "folder": 10**30}, "folder"), ({"url": "a.localhost", "folder": 987654}, "folder"),
        ({"url": "a.localhost", "is_private": "maybe"}, "is_private"),
        ({"url": "a.localhost", "title": "x" * 3000}, "error"),
    ],
)  # fmt: skip
def test_a_refusal_is_keyed_by_its_field(call, data, field):
    assert list(call("post", "/v1/archives", data, 400)) == [field]
    assert not Link.objects.exists()


def test_a_form_is_taken_but_an_upload_is_refused(call, site):
    assert call.client.post("/v1/archives", {"url": site.url(), "is_private": "True"}).json()["is_private"]
    assert "file" in call.client.post("/v1/archives", {"url": site.url(), "file": io.BytesIO(b"%PDF-")}).json()


def test_links_are_listed_in_pages_filtered_changed_and_deleted(call, snap, site):
    old, new = snap(), snap(site.add("/novo", ARTICLE))
    first = call("get", "/v1/archives", {"limit": 1})
    assert (first["meta"]["total_count"], first["meta"]["previous"], first["objects"][0]["guid"]) == (2, None, new.code)
    assert call("get", first["meta"]["next"])["objects"][0]["guid"] == old.code
    assert [link["guid"] for link in call("get", "/v1/archives", {"url": old.url})["objects"]] == [old.code]
    assert call("get", "/v1/archives", {"max_date": "2001-01-01T00:00:00Z"})["objects"] == []
    changed = call("patch", f"/v1/archives/{new.code}", {"title": "Nov\ud800", "is_private": True})
    assert (changed["title"], changed["private_reason"]) == ("Nov", "user")
    call("delete", f"/v1/archives/{new.code}", status=204)
    Link.objects.update(created_at=timezone.now() - timedelta(days=2))
    call("delete", f"/v1/archives/{old.code}", status=403)


def test_a_batch_reports_a_job_for_each_address(call, site, archive):
    top = call("get", "/v1/user")["top_level_folders"][0]
    made = call(
        "post", "/v1/archives/batches", {"urls": [site.add("/", ARTICLE), "http://["], "target_folder": top["id"]}, 201
    )
    assert (made["target_folder"], made["links_remaining"]) == (top, 499)
    archive.catch_up()
    jobs = call("get", f"/v1/archives/batches/{made['id']}")["capture_jobs"]
    assert [(job["status"], bool(job["guid"])) for job in jobs] == [("completed", True), ("invalid", False)]


def test_folders_are_made_moved_and_filled(call, snap, reader):
    make_organisation(reader, "Pravnik")
    own, shared = (folder["id"] for folder in call("get", "/v1/folders")["objects"])
    outer, inner = (call("post", f"/v1/folders/{shared}/folders", {"name": name}, 201)["id"] for name in "AB")
    assert call("put", f"/v1/folders/{outer}/folders/{inner}")["path"] == f"{shared}-{outer}-{inner}"
    call("put", f"/v1/folders/{inner}/folders/{outer}", status=400)
    call("put", f"/v1/folders/{own}/folders/{outer}", status=400)
    moved = call("put", f"/v1/folders/{inner}/archives/{snap().code}")
    assert [moved["organization"]] == call("get", "/v1/organizations")["objects"]
    assert [moved.pop(key) for key in ("gains_sight", "loses_sight", "still_public")] == [[], [], 0]
    assert call("get", f"/v1/folders/{inner}/archives")["objects"] == [moved]


def test_our_own_api_orders_changes_withdraws_and_deletes(call, site, archive, librarian):
    made = call("post", "/api/v1/snapshots", {"url": site.add("/", "<p>")}, 202)
    address = f"/api/v1/links/{made['code']}"
    assert made["status"] == call("get", address)["status"] == "pending"
    archive.catch_up()
    assert call("patch", address, {"notes": "Prazna"})["warnings"] == ["empty"]
    assert call("get", "/api/v1/links", {"q": "prazna"})["count"] == 1
    caller(librarian)("put", f"{address}/withdrawal", {"reason": "Sklep"}, 204)
    assert "Sklep" in call("get", address, status=410)["detail"]
    caller(librarian)("delete", f"{address}/withdrawal", status=204)
    call("delete", address, status=204)
    assert "mistyped" in call("get", "/api/v1/links/2222-2223", status=404)["detail"]
