import io
import json
import os
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from ingest.archive.models import Document
from ingest.describe.records.models import DraftSupplement
from ingest.describe.records.supplements import Supplement
from ingest.exceptions import Unavailable
from ingest.jobs import outbox
from ingest.jobs.runner import run_now
from ingest.metadata.statements import Element, Source, Statement
from ingest.pipeline.enrichment import sweeps
from ingest.pipeline.enrichment.consumer import enrich_documents
from ingest.pipeline.enrichment.progress import step_progress
from ingest.pipeline.enrichment.registry import CONSUMER, EnrichmentStep
from ingest.pipeline.enrichment.steps import Output, Step
from ingest.pipeline.models import Enrichment, StepFailure, StepRequest
from ingest.text.content import Content
from tests import warcs
from tests.row_counts import rows_read

BEES = "Čebelar toči med iz panja, čebele rojijo, matica zalega v satje."


class Noting(Step):
    """Notes the pages that it sees, after calling `meanwhile`."""

    seen = []

    @staticmethod
    def meanwhile(page):
        return ()

    def derive(self, loaded, read):
        page = loaded.document.url.rpartition("/")[2]
        outputs = Noting.meanwhile(page)
        self.seen.append(page)
        return outputs or ()


class Unstartable(Noting):
    def __init__(self, documents):
        raise ValueError("no model")


@dataclass(frozen=True)
class Unstorable(Output):
    fits: bool

    @classmethod
    def store(cls, outputs):
        for output in outputs:
            Document.objects.filter(id=output.document_id).update(title="stored" if output.fits else None)
        return {}


class Storing(Step):
    def derive(self, loaded, read):
        yield Unstorable(loaded.document.id, not loaded.document.url.endswith("/1"))


def crash_on_second(payload):
    return os._exit(1) if payload.url.endswith("/1") else payload.tree.title


class Crashing(Step):
    def reader(self, document):
        return crash_on_second

    def derive(self, loaded, read):
        yield Supplement(loaded.document.id, Source.PAGES, [Statement(Element.COVERAGE, read, Source.PAGES)])


@pytest.fixture
def register(monkeypatch):
    monkeypatch.setattr(Noting, "seen", [])

    def register(step_class=Noting, version=1):
        step = EnrichmentStep("test", "Test", f"{__name__}.{step_class.__name__}", version)
        monkeypatch.setattr(apps.get_app_config("pipeline"), "enrichment_steps", (step,), raising=False)

    return register


def add(archive, count, start=0):
    page = "<title>Panj</title><meta property=og:title content=Panj><p>{} <a href=/drugo>Drugo</a>"
    archive.add_records(*(warcs.response(f"https://a.example/{at}", page.format(BEES)) for at in range(start, count)))
    return list(Document.objects.order_by("url").values_list("id", flat=True))


def sources():
    return Counter(DraftSupplement.objects.values_list("source", flat=True))


def failed():
    return sorted((step, url[-1]) for step, url in StepFailure.objects.values_list("step", "document__url"))


def test_a_new_page_is_unpacked_once_and_announced_once(archive, monkeypatch):
    ids, unpacked, unpack = add(archive, 3), [], Content.unpack
    outbox.OutboxRow.objects.all().delete()
    monkeypatch.setattr(Content, "unpack", lambda packed: unpacked.append(packed) or unpack(packed))
    enrich_documents(ids)
    assert sources() == {"words": 3, "links": 3, "classifier": 3}
    assert [len(unpacked), *(outbox.pending(name).count() for name in ("index", "listings", "rdf"))] == [3] * 4


def test_a_redone_step_that_changes_no_indexed_value_writes_no_index_entry(archive):
    ids = add(archive, 2)
    archive.catch_up()
    DraftSupplement.objects.filter(source="links").delete()
    for step in ("links", "subjects"):
        sweeps.redo(step, ids)
    outbox.drain(CONSUMER)
    assert (sources()["links"], outbox.pending("index").count(), outbox.pending("listings").count()) == (2, 0, 2)


def test_a_new_or_raised_step_alone_is_redone_a_slice_at_a_time(archive, register, monkeypatch):
    run_now("enrichment-steps")
    add(archive, 5)
    assert {progress.percent for progress in step_progress()} == {0}
    archive.catch_up()
    DraftSupplement.objects.all().delete()
    monkeypatch.setattr(sweeps, "SLICE", 2)
    for version in (1, 2):
        register(version=version)
        run_now("enrichment-steps")
        assert outbox.pending(CONSUMER).count() == 2
        assert {progress.step.name for progress in step_progress() if progress.percent < 100} == {"test"}
        archive.catch_up()
        assert Counter(Noting.seen) == dict.fromkeys("01234", version)
    run_now("enrichment-steps")
    assert not outbox.pending(CONSUMER).exists()
    assert not sources()
    assert {progress.percent for progress in step_progress()} == {100}


@pytest.mark.parametrize("ask", [lambda ids: sweeps.redo("test", ids), lambda ids: sweeps.redo_all("test")])
def test_a_redo_that_is_asked_during_the_pass_is_not_lost(archive, register, monkeypatch, ask):
    register()
    ids = add(archive, 1)
    monkeypatch.setattr(Noting, "meanwhile", lambda page: Noting.seen or ask(ids))
    outbox.drain_batch(CONSUMER)
    monkeypatch.setattr(Noting, "meanwhile", lambda page: ())
    archive.catch_up()
    assert Noting.seen == ["0", "0"]
    assert not StepRequest.objects.exists()


def test_a_new_text_goes_through_all_steps_again(archive):
    [key] = add(archive, 1)
    archive.catch_up()
    DraftSupplement.objects.all().delete()
    Document.objects.update(analyser="classla")
    enrich_documents([key])
    assert set(sources()) == {"words", "links", "classifier"}


def test_a_page_that_is_removed_during_the_pass_leaves_nothing(archive, register, monkeypatch):
    register()
    ids = add(archive, 2)
    monkeypatch.setattr(Noting, "meanwhile", lambda page: Document.objects.filter(id=ids[0]).delete() and ())
    enrich_documents(ids)
    assert set(DraftSupplement.objects.values_list("document_id", flat=True)) == {ids[1]}
    assert Enrichment.objects.get().document_id == ids[1]


def test_a_step_that_cannot_start_costs_no_other_and_can_be_retried(archive, register):
    register(Unstartable)
    add(archive, 2)
    archive.catch_up()
    assert (failed(), sources()["words"]) == ([("test", "0"), ("test", "1")], 2)
    register(Noting)
    call_command("enrich", "--retry", "--json", stdout=(output := io.StringIO()))
    assert {"step": "test", "failures": 2, "error": "ValueError: no model"}.items() <= next(
        step for step in json.loads(output.getvalue())["steps"] if step["step"] == "test"
    ).items()
    archive.catch_up()
    assert (failed(), sorted(Noting.seen)) == ([], ["0", "1"])


def test_a_step_is_retried_after_its_outage(archive, register, monkeypatch):
    def down(page):
        raise Unavailable("The model's server is down.")

    register()
    add(archive, 1)
    with monkeypatch.context() as outage:
        outage.setattr(Noting, "meanwhile", down)
        archive.catch_up()
    assert (Noting.seen, sources()["words"]) == ([], 1)
    assert {progress.step.name for progress in step_progress() if not progress.percent} == {"test"}
    StepFailure.objects.exclude(retry_at=None).update(retry_at=timezone.now())
    run_now("enrichment-steps")
    archive.catch_up()
    assert (Noting.seen, failed()) == (["0"], [])


def test_an_output_that_the_database_refuses_costs_no_other(archive, register):
    register(Storing)
    add(archive, 3)
    archive.catch_up()
    assert (failed(), Document.objects.filter(title="stored").count(), sources()["words"]) == ([("test", "1")], 2, 3)


def test_a_page_that_crashes_the_parser_costs_no_other(archive, register):
    register(Crashing)
    enrich_documents(add(archive, 3))
    assert (failed(), sources()["pages"], sources()["words"]) == ([("test", "1")], 2, 3)


def test_the_pass_and_its_progress_read_no_more_in_a_larger_archive(transactional_db, archive, monkeypatch):
    monkeypatch.setattr("ingest.pipeline.enrichment.progress.SAMPLED_FOR_A_DIGIT", 1)

    def enrich_one():
        Enrichment.objects.filter(document_id=first).delete()
        enrich_documents([first])
        run_now("enrichment-steps")
        step_progress()

    run_now("enrichment-steps")
    first, costs = add(archive, 1)[0], []
    for start, size in ((1, 10), (10, 150)):
        add(archive, size, start)
        archive.catch_up()
        costs.append(rows_read(enrich_one))
    assert costs[1] <= 1.3 * costs[0]


def test_the_waiting_rows_of_the_former_consumers_become_one_for_each_document(archive):
    waiting, urgent, done = add(archive, 3)
    outbox.OutboxRow.objects.all().delete()
    outbox.announce([waiting, urgent, "removed"], to=["subjects", "templates", "udc", "placeholders"])
    outbox.announce([urgent], interactive=True, to=["udc"])
    editor = SimpleNamespace(connection=connection)
    import_module("ingest.pipeline.migrations.0002_mark_enriched").mark_enriched(apps, editor)
    import_module("ingest.pipeline.migrations.0003_one_consumer").merge_consumers(apps, editor)
    assert set(outbox.OutboxRow.objects.values_list("consumer", flat=True)) == {CONSUMER}
    assert (
        outbox.pending(CONSUMER).first().document_id,
        outbox.pending(CONSUMER).filter(document_id=waiting).count(),
    ) == (
        urgent,
        1,
    )
    assert list(Enrichment.objects.values_list("document_id", flat=True)) == [done]
    outbox.drain(CONSUMER)
    assert set(DraftSupplement.objects.values_list("document_id", flat=True)) >= {waiting, urgent}
