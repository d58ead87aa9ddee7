"""Rebuilding, moving and losing the index."""

import shutil

import httpx
import pytest

from ingest.access import Policy
from ingest.archive.models import Capture, Document
from ingest.exceptions import Unavailable
from ingest.jobs.locks import lock
from ingest.jobs.outbox import announce, drain, pending
from search.engines import current_engine
from search.engines.clauses import EVERYTHING
from search.indexing.health import check_index
from search.indexing.reindex import reindex
from search.models import Index, WordForm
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


def test_an_index_of_another_release_is_not_used(archive):
    archive.add_records(page("a", "Zima."))
    Index.objects.update(format=0)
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
