import csv
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from ingest.access import Policy
from search.studies.clusters import clusters_of
from search.studies.corpus import Corpus
from search.studies.similar_pages import document_at, similar_to_document
from search.studies.spectral import EXACT_UP_TO, partition
from search.studies.vectors import vectors_of
from tests import needs
from tests.topics import WORDS, page, pages_on, text_on


def clustered(scope="", count=None):
    return clusters_of(Corpus(Policy.load()), scope, count, lambda lemmas, language: None)


def test_themes_are_found_and_named_without_being_told_how_many(archive):
    archive.add_records(
        *pages_on("čebele", "med.si", 12),
        *pages_on("kolesa", "kolo.si", 8),
        *pages_on("lutke", "lutke.si", 6),
        page("https://prazna.si/", "Osamelec."),
    )
    found = clustered()
    sizes = [(cluster.terms[0], len(cluster.urls)) for cluster in found.clusters]
    assert sizes == [("čebela", 12), ("kolo", 8), ("lutka", 6)]
    assert found.unclustered == ["https://prazna.si/"]
    assert len(clustered(count=2).clusters) == 2
    assert clustered("site:none.si", 3).clusters == []


def test_many_pages_are_parted_as_few_are():
    topics = [topic for topic in WORDS for _ in range(EXACT_UP_TO // 2)]
    vectors = vectors_of(Counter(text_on(topic, seed).split()[:-1]) for seed, topic in enumerate(topics))
    assert normalized_mutual_info_score(topics, partition(vectors.rows, 3, lambda steps: None)) > 0.99


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=4), max_size=7), st.none() | st.integers(1, 9))
def test_any_handful_of_pages_is_parted_without_a_fault(texts, count):
    labels = partition(vectors_of(map(Counter, texts)).rows, count, lambda steps: None)
    assert len(labels) == len(texts) and set(labels) == set(range(len(set(labels))))
    assert len(set(labels)) <= (count or 2)


def test_real_news_keep_to_their_stories(archive):
    archive.ingest(needs.shared_data("slovene/news.warc.gz"))
    with needs.shared_data("slovene/news.tsv").open(encoding="utf-8") as table:
        stories = {row["url"]: row["story"] for row in csv.DictReader(table, delimiter="\t")}
    themes = {url: number for number, cluster in enumerate(clustered(count=7).clusters) for url in cluster.urls}
    assert normalized_mutual_info_score(list(stories.values()), [themes[url] for url in stories]) >= 0.72
    policy, asked = Policy.load(), sorted(stories)[::5]
    hits = {url: similar_to_document(document_at(url, policy), policy).hits for url in asked}
    assert sum(stories[hit.url] == stories[url] for url in asked for hit in hits[url]) >= 0.83 * 10 * len(asked)
