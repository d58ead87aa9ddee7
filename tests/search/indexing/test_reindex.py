"""Rebuilding, moving and losing the index."""

import resource
import shutil

import httpx
import pytest
import tantivy

from ingest.access import Policy
from ingest.archive.models import Capture, Document
from ingest.exceptions import Unavailable
from ingest.jobs import runner
from ingest.jobs.catch_up import catch_up
from ingest.jobs.locks import lock
from ingest.jobs.outbox import announce, drain, pending
from search.engines import current_engine
from search.engines.clauses import EVERYTHING
from search.engines.server_queries import index_body
from search.engines.tantivy_errors import translated_errors
from search.indexing.health import check_index
from search.indexing.reindex import reindex
from search.models import Index, RebuildSlice, WordForm
from search.results.scopes import documents_in
from search.results.searcher import all_hits
from tests import warcs
from tests.installations import wait_for
from tests.search.pages import names, page


def remove(archive, name):
    ids = list(Document.objects.filter(url__endswith=name).values_list("id", flat=True))
    Capture.objects.filter(document__in=ids).delete()
    Document.objects.filter(id__in=ids).delete()
    announce(ids, to=["index"])
    drain("index")


def entries():
    return current_engine().reader(Index.objects.get(live=True).name).count(EVERYTHING)


def test_search_and_ingest_go_on_during_a_rebuild(archive, engine):
    archive.add_records(page("a", "Zima."), page("gone", "Zima."))
    old = Index.objects.get()

    def meanwhile(done, total):
        archive.add_records(page("b", "Zima in poletje."))
        remove(archive, "gone")
        assert (Index.objects.get(live=True), archive.search("zima").total) == (old, 2)

    reindex(meanwhile)
    assert Index.objects.get() != old
    assert (names(archive.search("zime")), names(archive.search("poletju")), entries()) == (["a", "b"], ["b"], 2)
    assert not WordForm.objects.filter(index_id=old.id).exists()
    with pytest.raises(Unavailable):
        current_engine().reader(old.name).count(EVERYTHING)


def test_an_export_outlasts_the_index_that_it_began_on(archive, engine):
    archive.add_records(page("a", "Zima."))
    hits = all_hits("zima", Policy.load())
    reindex()
    assert [hit.url for hit in hits] == ["https://primer.example/a"]


def test_workers_share_the_slices_of_a_rebuild(archive, server, monkeypatch):
    archive.add_records(*(page(str(number), "Zima.") for number in range(12)))
    monkeypatch.setattr("search.indexing.reindex.SLICE", 3)
    left = []

    def another_worker(done, total):
        while not left[2:] and (job := runner.claim("bulk")):
            assert runner.run(job) is None
            left.append(RebuildSlice.objects.count())

    assert reindex(another_worker) == 12
    assert (left, entries(), archive.search("zima").total) == ([4, 3, 2], 12, 12)


def test_an_index_of_an_older_format_serves_until_it_is_rebuilt(archive, server, monkeypatch):
    body = index_body()
    del body["mappings"]["properties"]["placeholder"]
    body["mappings"]["properties"]["page"]["index"] = False
    with monkeypatch.context() as earlier:
        earlier.setattr("search.engines.elasticsearch.index_body", lambda: body)
        earlier.setattr("search.engines.elasticsearch.ServerEngine.format", 1)
        archive.add_records(page("a", "Zima."))
    archive.add_records(page("b", "Zima."))
    assert (archive.search("zima").total, len(documents_in("zima", Policy.load(), 1, sample=True))) == (2, 1)
    catch_up(lambda done, total: None)
    assert (Index.objects.get().format, archive.search("zima").total) == (current_engine().format, 2)


def test_a_busy_index_and_too_many_open_files_are_no_damage(archive, home):
    archive.add_records(page("a", "Zima."))
    engine, name = current_engine(), Index.objects.get().name
    writer = tantivy.Index.open(str(home / "index" / name)).writer()
    with pytest.raises(Unavailable, match="Another process is writing"):
        engine.write(name, ["x"], [])
    writer.wait_merging_threads()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with pytest.raises(OSError, match="Too many open files"), translated_errors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        try:
            tantivy.Index.open(str(home / "index" / name))
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_second_rebuild_at_once_is_told_to_wait(archive):
    with lock("reindex"), pytest.raises(Unavailable, match="already being rebuilt"):
        reindex()


def test_an_archive_moves_to_a_server_and_back_without_losing_a_change(archive, settings, server):
    settings.HRAMBA_SEARCH_URL = ""
    archive.add_records(page("a", "Zima."))
    settings.HRAMBA_SEARCH_URL = server
    with pytest.raises(Unavailable, match="hramba reindex"):
        archive.search("zima")
    reindex()
    assert httpx.get(f"{server.removeprefix('opensearch+')}/_count").json()["count"] == 1
    for number, (before, after) in enumerate([("", server), (server, "")], 2):
        settings.HRAMBA_SEARCH_URL = before
        archive.add_records(page(str(number), "Zima."))
        settings.HRAMBA_SEARCH_URL = after
        archive.search("zima")
        drain("index")
        assert archive.search("zima").total == number


def test_a_deleted_index_says_how_to_get_it_back(archive, engine, home, settings):
    archive.add_records(page("a", "Zima."))
    assert check_index().ok
    if engine == "tantivy":
        shutil.rmtree(home / "index")
    else:
        httpx.delete(f"{settings.HRAMBA_SEARCH_URL.removeprefix('opensearch+')}-{Index.objects.get().name}")
    with pytest.raises(Unavailable, match="hramba reindex"):
        archive.search("zima")
    announce(Document.objects.values_list("id", flat=True), to=["index"])
    with pytest.raises(Unavailable, match="hramba reindex"):
        drain("index")
    assert pending("index").exists()
    assert "hramba reindex" in check_index(thorough=False).detail
    reindex()
    assert (names(archive.search("zima")), check_index().ok) == (["a"], True)


@pytest.mark.parametrize("pattern", ["meta.json", "*.term", "*.pos", "*.store"])
@pytest.mark.parametrize("damage", ["cut", "flipped", "deleted"])
def test_a_damaged_index_is_found_and_rebuilt(archive, home, pattern, damage):
    archive.add_records(page("a", "Mrzla zima."))
    [path] = home.glob(f"index/*/{pattern}")
    whole = path.read_bytes()
    path.unlink()
    if damage != "deleted":
        path.write_bytes(whole[:9] if damage == "cut" else bytes(byte ^ 0x55 for byte in whole[:9]) + whole[9:])
    check = check_index()
    assert (check.ok, "hramba reindex" in check.detail) == (False, True)
    reindex()
    assert names(archive.search('"mrzla zima"')) == ["a"]


def test_an_index_of_a_later_release_is_not_used(archive):
    archive.add_records(page("a", "Zima."))
    Index.objects.update(format=99)
    with pytest.raises(Unavailable, match="Another release"):
        archive.search("zima")
    reindex()
    assert archive.search("zima").total == 1


def test_a_kill_during_a_rebuild_loses_nothing(installation, tmp_path):
    pages = (page(str(number), f"Zima {number}.") for number in range(30))
    installation.run("ingest", warcs.write(tmp_path / "crawl.warc", *pages), "--workers", "1")
    before = installation.json("search", "zima")
    stopping = (
        "import time; from search.indexing.reindex import reindex\n"
        "reindex(lambda *_, sleep=time.sleep: print('at work', flush=True) or sleep(600))"
    )
    process = installation.start("shell", "--no-imports", "-c", stopping)
    wait_for(lambda: "at work" in process.log.read_text())
    installation.kill(process)
    assert installation.json("search", "zima") == before
    assert installation.json("reindex") == {"documents": before["total"], "engine": "tantivy"}
    assert installation.json("search", "zima") == before
    assert len(list((installation.home / "index").iterdir())) == 1
