"""The quality of similar pages and of clusters beside their baselines, and the time to cluster 10,000 pages."""

import argparse
import csv
import hashlib
import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from benchmarks.setup import print_table, scratch_folder, shared_data, start_django

TOP, STORIES, SEEDS = 10, 7, 10
TIMED_PAGES = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="how many pages to time; 0 for none")
    pages = parser.parse_args().pages
    start_django()
    with shared_data("slovene/news.tsv").open(encoding="utf-8") as table:
        stories = {row["url"]: row["story"] for row in csv.DictReader(table, delimiter="\t")}
    _ingest(shared_data("slovene/news.warc.gz"), "news")
    print_table(("measure", "articles", "Hramba", "sublinear tf-idf"), _quality(stories))
    if pages:
        _ingest(_made_up_crawl(pages), "made-up")
        print_table(("work", "CPU time"), _speed(pages))


def was_tuned_on(url: str) -> bool:
    """The methods and their constants were chosen on this half of the articles."""
    return hashlib.sha256(url.encode()).digest()[0] % 2 == 0


def _ingest(path: Path, collection: str) -> None:
    from ingest.describe.records.enrichment import renew_frequencies
    from ingest.pipeline.intake import IngestOptions, ingest_paths

    ingest_paths([path], IngestOptions(collection))
    renew_frequencies(0)


def _quality(stories: dict[str, str]) -> list[tuple[str, str, str, str]]:
    """Every article is in the archive for both rows. The second row scores only those of the other half."""
    import numpy as np
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import normalized_mutual_info_score

    from ingest.access import Policy
    from portal.studies.registry import classified_clusters
    from search.studies.corpus import Corpus
    from search.studies.similar_pages import document_at, similar_to_document

    policy = Policy.load()
    corpus = Corpus(policy)
    texts = list(corpus.texts(sorted(corpus.scope("").ids)))
    urls = [text.url for text in texts]
    plain = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(
        text.main.content_lemmas() for text in texts
    )
    cosines = (plain @ plain.T).toarray() - 2 * np.eye(len(urls))
    plain_hits = {url: [urls[at] for at in np.argsort(-row)[:TOP]] for url, row in zip(urls, cosines, strict=True)}
    hits = {url: [hit.url for hit in similar_to_document(document_at(url, policy), policy).hits] for url in urls}
    clusters = classified_clusters(corpus, "", STORIES).clusters
    ours = {url: number for number, cluster in enumerate(clusters) for url in cluster.urls}
    k_means = [
        dict(zip(urls, KMeans(STORIES, n_init=10, random_state=seed).fit_predict(plain), strict=True))
        for seed in range(SEEDS)
    ]

    def share(found: dict[str, list[str]], among: list[str]) -> str:
        return f"{mean(sum(stories[hit] == stories[url] for hit in found[url]) / TOP for url in among):.3f}"

    def nmi(runs: list[dict[str, int]], among: list[str]) -> str:
        true = [stories[url] for url in among]
        return f"{mean(normalized_mutual_info_score(true, [run.get(url, -1) for url in among]) for run in runs):.3f}"

    halves = {"all": urls, "not tuned on": [url for url in urls if not was_tuned_on(url)]}
    return [
        (measure, f"{name} ({len(among)})", *figures(among))
        for measure, figures in (
            ("top ten on the same story", lambda among: (share(hits, among), share(plain_hits, among))),
            ("NMI of seven clusters", lambda among: (nmi([ours], among), nmi(k_means, among))),
        )
        for name, among in halves.items()
    ]


def _made_up_crawl(pages: int) -> Path:
    """Each page is 20 sentences: most from one article, the rest from any."""
    from ingest.archive.models import Document
    from ingest.text.content import Content
    from tests import warcs

    chance = random.Random(0)
    packed = Document.objects.order_by("id").values_list("content", flat=True)
    articles = [Content.unpack(value).main.text.split(". ") for value in packed]
    records = []
    for number in range(pages):
        sentences = chance.choices(chance.choice(articles), k=12)
        sentences += [chance.choice(article) for article in chance.choices(articles, k=8)]
        url = f"https://site{number % 50}.example/{number}"
        records.append(warcs.response(url, ". ".join(sentences), type="text/plain; charset=utf-8"))
    return Path(warcs.write(scratch_folder() / "made-up.warc.gz", *records))


def _speed(pages: int) -> list[tuple[str, str]]:
    from ingest.access import Policy
    from ingest.archive.models import Document
    from portal.studies.registry import classified_clusters
    from search.studies.corpus import Corpus
    from search.studies.similar_pages import similar_to_document
    from search.studies.vocabulary import vocabulary_of

    policy, scope = Policy.load(), "collection:made-up"
    documents = Document.objects.order_by("id")[:TIMED_PAGES]
    similar = sorted(_seconds(similar_to_document, document, policy) for document in documents)
    return [
        (f"cluster {pages:,} pages in seven", f"{_seconds(classified_clusters, Corpus(policy), scope, 7):.1f} s"),
        ("the same, choosing the number", f"{_seconds(classified_clusters, Corpus(policy), scope):.1f} s"),
        ("their vocabulary", f"{_seconds(vocabulary_of, Corpus(policy), scope):.1f} s"),
        ("similar pages among them, p95", f"{1000 * similar[int(0.95 * len(similar)) - 1]:.0f} ms"),
    ]


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


if __name__ == "__main__":
    main()
