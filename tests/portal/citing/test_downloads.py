import gzip
import hashlib
import shutil
import tarfile

import pytest
from django.core.management import call_command

from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from ingest.preservation.file_removal import Removal, remove
from perma.evidence import downloads, package_cache
from perma.evidence.keys import published_keys, rotate_key
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.links.folders import top_folder
from perma.links.snapshot_files import snapshot_path
from perma.replay import wabac
from perma.timestamps.stamping import stamp_due
from portal.accounts.api_keys import make_key
from tests import needs, warcs
from tests.links import ARTICLE, content_of
from tests.packages import PAGE, STYLE, URL, WARC, crawled_link, files_of, flipped, package_of, zipped
from tests.timestamp_authority import authority  # noqa: F401

ELSEWHERE = {"Origin": "https://replayweb.page"}
ALLOWED = "Access-Control-Allow-Origin"
OPEN_PACKAGE = """async (sourceUrl) => {
  await navigator.serviceWorker.register("/sw.js?useHashCheck=1");
  const { active } = await navigator.serviceWorker.ready;
  await new Promise((resolve, reject) => {
    navigator.serviceWorker.onmessage = ({ data }) =>
      data.error ? reject(new Error(data.error)) : data.msg_type === "collAdded" && resolve();
    active.postMessage({ msg_type: "addColl", name: "link", file: { sourceUrl } });
  });
}"""


def cached(home):
    return list((home / "cache" / "packages").glob("*"))


def test_the_same_link_gives_the_same_bytes_whoever_asks_and_whatever_its_author_edits(
    archive, snap, site, client, reader, home
):
    with_cookie = site.add("/", ARTICLE, headers={"Set-Cookie": "a=b"})
    links = [crawled_link(archive), snap(with_cookie)]
    first = [package_of(client, link) for link in links]
    shutil.rmtree(home / "cache")
    actions.change_link(links[1], by=reader, title="Drug naslov")
    archive.add(STYLE, "h1 { color: red }", type="text/css", time="20200102030406")
    client.force_login(reader)
    assert [package_of(client, link, headers={"Accept-Language": "sl"}) for link in links] == first
    for link, package in zip(links, first, strict=True):
        assert content_of(client.get(f"/p/{link.code}/download.warc.gz")) == files_of(package)[WARC]
    assert b"WARC-IP-Address: 192.0.2.7" in gzip.decompress(files_of(first[0])[WARC])


def test_ranges_give_the_parts_of_one_build(archive, client, monkeypatch):
    link = crawled_link(archive)
    whole, address = package_of(client, link), f"/p/{link.code}/download.wacz"
    monkeypatch.setattr(downloads, "write_wacz", lambda *_: pytest.fail("It was built again."))
    size, head = len(whole), client.head(address, headers={"Range": "bytes=0-"})
    assert (head.status_code, head["Content-Length"], head["Accept-Ranges"]) == (200, str(size), "bytes")
    assert (
        head["ETag"] == f'"{hashlib.sha256(whole).hexdigest()}"' and f"{link.code}.wacz" in head["Content-Disposition"]
    )
    parts = {"0-0": (0, 1), "10-99": (10, 100), "100-": (100, size), "-22": (size - 22, size), "-999999": (0, size)}
    for asked, (start, end) in (parts | {"5-999999": (5, size)}).items():
        part = client.get(address, headers={"Range": f"bytes={asked}", "If-Range": head["ETag"]})
        assert (part.status_code, part["Content-Range"]) == (206, f"bytes {start}-{end - 1}/{size}")
        assert content_of(part) == whole[start:end] and part["Content-Length"] == str(end - start)
    for asked in (f"{size}-", "-0", "9" * 20 + "-"):
        refused = client.get(address, headers={"Range": f"bytes={asked}"})
        assert (refused.status_code, refused["Content-Range"]) == (416, f"bytes */{size}")
    for asked in ("bytes=0-1,5-6", "bytes=9-1", "bytes=-", "pages=1-2", "bytes=" + "9" * 5000 + "-"):
        assert package_of(client, link, headers={"Range": asked}) == whole
    assert client.get(address, headers={"If-None-Match": head["ETag"]}).status_code == 304
    by_api = client.get(f"/v1/public/archives/{link.code}/download?file_format=wacz", headers={"Range": "bytes=-22"})
    assert content_of(by_api) == whole[-22:]


def test_a_range_of_an_earlier_version_gets_the_whole_new_one(archive, client, request):
    link = crawled_link(archive)
    address, versions = f"/p/{link.code}/download.wacz", [package_of(client, link)]
    changes = [lambda: request.getfixturevalue("authority") and stamp_due(), rotate_key]
    for change in [*changes, lambda: add_rule("url", STYLE, "hide")]:
        etag = client.head(address)["ETag"]
        change()
        versions.append(package_of(client, link, headers={"Range": "bytes=0-9", "If-Range": etag}))
        assert client.get(address, headers={"If-Match": etag}).status_code == 412
    first, stamped, rotated, restricted = versions
    content_end = first.index(files_of(first)["evidence/capture.json"])
    assert len(set(versions)) == 4 and first[:content_end] == stamped[:content_end] == rotated[:content_end]
    assert STYLE.encode() not in gzip.decompress(files_of(restricted)[WARC]) + restricted


def test_the_cache_gives_nobody_what_another_may_see(archive, client):
    link, on_site = crawled_link(archive), {"REMOTE_ADDR": "192.0.2.1"}
    add_rule("url", STYLE, "on_site", networks="192.0.2.0/24")
    assert STYLE.encode() in package_of(client, link, **on_site)
    assert STYLE.encode() not in package_of(client, link) + package_of(client, link, headers=ELSEWHERE, **on_site)
    etag = client.head(address := f"/p/{link.code}/download.wacz")["ETag"]
    actions.withdraw(link, "Sklep", legal=False)
    for headers in ({"Range": "bytes=0-9"}, {"If-None-Match": etag}):
        assert client.get(address, headers=headers).status_code == 410


def test_what_is_purged_or_deleted_leaves_the_cache(archive, snap, client, reader, home):
    package_of(client, link := crawled_link(archive))
    call_command("purge", STYLE, "--reason", "Sklep", "--yes")
    assert not cached(home) and STYLE.encode() not in package_of(client, link)
    package_of(client, snapshot := snap())
    actions.delete_link(snapshot, by=reader)
    assert not cached(home)


def test_a_resource_that_has_lost_its_original_is_left_out(archive, client):
    original = archive.add(STYLE, "p {}", type="text/css", time="2010")
    archive.add_records(warcs.revisit(STYLE, "p {}", time="2020", type="text/css"), warcs.response(URL, PAGE))
    link = cite_capture(Capture.objects.get(url=URL))
    assert STYLE.encode() in package_of(client, link)
    remove(Removal([original.volume.file]))
    assert STYLE.encode() not in package_of(client, link)


def test_a_package_that_a_purge_overtakes_is_not_kept(archive, client, home, monkeypatch):
    link, write = crawled_link(archive), downloads.write_wacz
    purge = ("purge", URL, "--reason", "Sklep", "--yes")
    monkeypatch.setattr(downloads, "write_wacz", lambda *arguments: (write(*arguments), call_command(*purge)))
    client.get(f"/p/{link.code}/download.wacz")
    assert not cached(home)


def test_the_cache_keeps_the_last_used_files_within_its_limits(db, home, monkeypatch):
    def use(key, size=10):
        with package_cache.cached_file(key, lambda stream: stream.write(bytes(size))).stream as stream:
            assert stream.read() == bytes(size)
        return sorted(path.name[:2] for path in cached(home))

    monkeypatch.setattr(package_cache, "MAX_FILES", 2)
    monkeypatch.setattr(package_cache, "MAX_BYTES", 100)
    assert [use(key) for key in ("aa", "bb", "aa", "cc")][-1] == ["aa", "cc"]
    assert use("dd", 200) == ["dd"] and use("ee") == ["ee"]


def test_a_snapshot_altered_with_sound_gzip_checksums_is_not_signed(snap, client):
    path = snapshot_path((link := snap()).code)
    path.write_bytes(flipped(path.read_bytes(), 4))  # The first gzip header's time, which no checksum of gzip covers.
    assert client.get(f"/p/{link.code}/download.wacz").status_code == 503


def test_another_site_reads_only_what_the_public_or_its_own_key_may(snap, client, reader):
    public, private = (f"/p/{link.code}/download.wacz" for link in (snap(), snap(private=True)))
    client.force_login(reader)
    own = client.get(private)
    assert own.status_code == 200 and ALLOWED not in own and "Origin" in own["Vary"]
    answers = {public: 200, private: 403, "/v1/public/archives": 200, "/v1/archives": 401, "/v1/none": 404}
    for address, status in (answers | {"/evidence/keys.json": 200}).items():
        answer = client.get(address, headers=ELSEWHERE)
        assert (answer.status_code, answer[ALLOWED]) == (status, "*") and not answer.cookies
        asked = client.options(address, headers=ELSEWHERE | {"Access-Control-Request-Method": "PATCH"})
        assert (asked.status_code, asked[ALLOWED]) == (204, "*")
        assert "Access-Control-Allow-Credentials" not in {*answer.headers, *asked.headers}
    for key, status in ((make_key(reader), 200), ("wrong", 401)):
        answer = client.get("/v1/archives", headers=ELSEWHERE | {"Authorization": f"ApiKey {key}"})
        assert (answer.status_code, answer[ALLOWED]) == (status, "*")
    for address in ("/links", private.removesuffix("/download.wacz"), "/api/v1/search?q=a"):
        assert ALLOWED not in client.get(address, headers=ELSEWHERE)


def test_the_public_page_checks_a_package(archive, client, tmp_path):
    def send(content, **headers):
        (path := tmp_path / "<b>.wacz").write_bytes(content)
        with path.open("rb") as file:
            return client.post("/evidence", {"file": file}, headers=headers)

    package = package_of(client, link := crawled_link(archive))
    passed = send(package).text
    assert "The package is intact" in passed and link.sha256 in passed and "<b>" not in passed
    failed = send(zipped(files_of(package), ("large", bytes(17 << 20)))).text
    assert "fails the check" in failed and "large was added" in failed and link.sha256 not in failed
    assert send(package, Accept="application/json").json()["intact"] is True
    assert send(b"").status_code == client.post("/evidence").status_code == 400
    assert client.post("/evidence", b"", "multipart/form-data", CONTENT_LENGTH=str(257 << 20)).status_code == 413


def test_wabac_on_another_origin_opens_and_verifies_a_package_by_its_address(
    transactional_db, archive, live_server, site, page, reader
):
    with tarfile.open(needs.tool(f"wabac/webrecorder-wabac-{wabac.VERSION}.tgz")) as package:
        site.add("/sw.js", package.extractfile(wabac.SCRIPT_IN_PACKAGE).read(), type="text/javascript")
    address = f"{live_server.url}/p/{crawled_link(archive).code}/download.wacz"
    page.goto(site.add("/", "<!doctype html><title>Viewer</title><iframe></iframe>"))
    page.evaluate(OPEN_PACKAGE, address)
    page.reload()
    page.evaluate("url => document.querySelector('iframe').src = url", f"/w/link/2020mp_/{URL}")
    heading = page.frame_locator("iframe").locator("h1")
    assert heading.text_content() == "Lutke v mestu"
    page.frames[1].wait_for_function("getComputedStyle(document.querySelector('h1')).color == 'rgb(0, 100, 0)'")
    opened = page.evaluate("async () => (await fetch('/w/api/c/link?all=1')).json()")
    assert opened["onDemand"] and opened["verify"]["publicKey"] == published_keys()[0].public_key
    # wabac.js counts a signature as valid without looking, so its stored verdicts are read.
    verdicts_script = """async () => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open("db:link"));
      return done(database.transaction("verification").objectStore("verification").getAll());
    }"""
    verdicts = {row["id"].removeprefix("default"): row["matched"] for row in page.evaluate(verdicts_script)}
    assert [verdicts[name] for name in ("signature", "datapackage.json", "pages/pages.jsonl")] == [True] * 3
    call = """async ([url, key]) => {
      const headers = { Authorization: `ApiKey ${key}`, "Content-Type": "application/json" };
      return (await fetch(url, { method: "POST", body: '{"name": "Teza"}', headers })).json();
    }"""
    folders = f"{live_server.url}/v1/folders/{top_folder(reader).id}/folders"
    assert page.evaluate(call, [folders, make_key(reader)])["name"] == "Teza"
