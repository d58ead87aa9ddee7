"""A page that hangs or crashes a native parser costs that page alone."""

import os
import signal
import time

import psutil
import pytest

from ingest.archive.documents import decode_payload
from ingest.archive.models import Capture, Document
from ingest.jobs import process_pool
from ingest.jobs.runner import run_now
from ingest.pipeline import analysis
from ingest.text.extracted_text import MAX_HTML
from tests import warcs
from tests.installations import wait_for

real_analyse_all = analysis.analyse_all


def treacherous(payloads, language):
    """Crash as a parser might, since no input is known that crashes one."""
    for payload in payloads:
        if b"crash" in payload.body:
            os.kill(os.getpid(), signal.SIGSEGV)
    return real_analyse_all(payloads, language)


def test_the_other_pages_of_the_batch_go_in(archive, monkeypatch):
    monkeypatch.setattr(analysis, "analyse_all", treacherous)
    records = (warcs.response(f"https://x.si/{word}", f"<p>stran {word}</p>") for word in ("prva", "crash", "zadnja"))
    (error,) = archive.add_records(*records).errors
    assert "https://x.si/crash" in error["message"] and "crashed the parser" in error["message"]
    assert Capture.objects.count() == 3 and archive.search("stran").total == 2


def starved(payloads, language):
    if os.nice(0) > int(payloads[0].body.split()[-1]):
        raise MemoryError
    return real_analyse_all(payloads, language)


def test_a_page_that_failed_among_yielding_workers_is_tried_on_one_that_does_not_yield(monkeypatch):
    monkeypatch.setattr(analysis, "analyse_all", starved)
    payload = decode_payload("https://x.si/", "text/html", iter([b"<p>Lipa %d" % os.nice(0)]))
    [result] = analysis.PendingAnalyses([payload], "sl", workers=2).results().values()
    assert result.url == "https://x.si/"


def test_a_worker_is_replaced_after_its_tasks(monkeypatch):
    process_pool.stop_pools()
    monkeypatch.setattr(process_pool, "MAX_TASKS_PER_WORKER", 2)
    first, second, third = (process_pool.supervised(os.getpid) for _ in range(3))
    process_pool.stop_pools()
    assert first == second != third


def test_a_worker_gets_only_what_it_reads_of_a_huge_page_yet_its_end_tells_versions_apart():
    first, second = (
        decode_payload("https://x.si/", "text/html", iter([b"<p>", b"a" * MAX_HTML, end])) for end in (b"1", b"2")
    )
    assert first.body == second.body and len(first.body) == MAX_HTML + 1
    assert first.document_id != second.document_id


def test_work_that_hangs_or_takes_all_memory_is_ended():
    with pytest.raises(process_pool.ParserLimitExceeded, match="longer than 1 seconds"):
        process_pool.result_of(process_pool.submit(1, 1, time.sleep, 600))
    with pytest.raises(process_pool.ParserLimitExceeded, match="too much memory"):
        process_pool.supervised(bytearray, process_pool.MAX_MEMORY)


def test_documents_of_another_analyser_are_read_again_from_the_files(archive):
    archive.add("https://x.si/", "<title>Lipa</title><p>Lipa cveti.</p>")
    before = Document.objects.values().get()
    Document.objects.update(analyser="earlier", title="", content=b"")
    assert run_now("reanalyse").result == {"documents": 1, "failed": 0, "analyser": "lemmagen"}
    assert Document.objects.values().get() == before
    assert run_now("reanalyse").result["documents"] == 0


def test_a_pool_ends_when_idle_but_not_during_a_long_task_and_starts_again(monkeypatch):
    process_pool.stop_pools()
    monkeypatch.setattr(process_pool, "IDLE_SECONDS", 0.3)
    first = process_pool.submit(1, 60, os.getpid)
    process_pool.supervised(time.sleep, 0.7)
    wait_for(lambda: not psutil.pid_exists(first.result()), what="the idle worker's end")
    assert process_pool.supervised(os.getpid) != first.result()


def test_a_task_waits_behind_no_other_lane():
    bulk = process_pool.submit(1, 60, time.sleep, 50)
    with process_pool.lane("interactive"):
        assert process_pool.supervised(abs, -1) == 1
    assert not bulk.done()
    process_pool.stop_pools()
