"""Recall on a treebank, and the agreement of the engines on a real crawl."""

import pytest

from benchmarks import engines, recall
from ingest.text.analysis import fold
from search.indexing.reindex import reindex
from tests import needs


def test_one_form_finds_the_sentences_of_its_lemma(db, tmp_path):
    sentences = recall.read_treebank(needs.shared_data("slovene/ud/sl_ssj-ud-dev.conllu.gz"))
    find, asked = recall.ingest_sentences(sentences, tmp_path), recall.questions(sentences, content_only=False)
    assert min(recall.scores(asked, find)[:2]) >= 0.93
    assert min(recall.scores(asked, lambda form: find(fold(form)))[:2]) >= 0.93


@pytest.mark.cluster
def test_200_queries_find_the_same_pages_on_every_engine(archive, settings, server_url):
    urls = [server_url("elasticsearch"), server_url("opensearch")]
    settings.HRAMBA_SEARCH_URL = ""
    archive.ingest(needs.shared_data("slovene/gov.warc.gz"))
    queries = engines.varied_queries()
    embedded = engines.answers(queries)
    assert (len(set(queries)), sum(map(bool, embedded)) > 180) == (200, True)
    for settings.HRAMBA_SEARCH_URL in urls:
        reindex()
        served = engines.answers(queries)
        assert [query for query, a, b in zip(queries, embedded, served, strict=True) if set(a) != set(b)] == []
        assert engines.top_ten_overlap(embedded, served) >= 0.8
