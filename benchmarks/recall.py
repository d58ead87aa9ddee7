"""Does one form of a word find all its forms? Each sentence of a treebank is a page, and its lemmas are the truth."""

import gzip
import html
import random
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.setup import print_table, scratch_folder, shared_data, start_django
from benchmarks.targets import Target, print_targets

CONTENT_TAGS = ("NOUN", "PROPN", "ADJ", "VERB")
MIN_FORMS = 3
SEED = 1
NAME_ENDINGS = ("", "a", "u", "om", "em", "ja", "ju", "jem")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    words: list[tuple[str, str, str]]
    """Form and lemma in lower case, and the tag."""


def read_treebank(path: Path) -> list[Sentence]:
    sentences = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
        text = block.partition("# text = ")[2].partition("\n")[0]
        sentences.append(Sentence(text, [(row[1].lower(), row[2].lower(), row[3]) for row in rows if row[1].isalpha()]))
    return sentences


def questions(sentences: list[Sentence], *, content_only: bool) -> list[tuple[str, set[int]]]:
    """For each lemma seen in three or more forms: one of them, at random, and the sentences that have the lemma."""
    forms, having, content = defaultdict(set), defaultdict(set), set()
    for number, sentence in enumerate(sentences):
        for form, lemma, tag in sentence.words:
            forms[lemma].add(form)
            having[lemma].add(number)
            if tag in CONTENT_TAGS and lemma != "biti":
                content.add(lemma)
    choose = random.Random(SEED).choice
    asked = [(choose(sorted(forms[lemma])), lemma) for lemma in sorted(forms) if len(forms[lemma]) >= MIN_FORMS]
    return [(form, having[lemma]) for form, lemma in asked if lemma in content or not content_only]


def scores(asked: list[tuple[str, set[int]]], find: Callable[[str], set[int]]) -> tuple[float, float, float, float]:
    """Recall and precision as means over the queries, then over all hits together."""
    counts = [(len(found & wanted), len(wanted), len(found)) for form, wanted in asked for found in [find(form)]]
    right, wanted, found = map(sum, zip(*counts, strict=True))
    recall = sum(count[0] / count[1] for count in counts) / len(counts)
    precision = sum(count[0] / max(1, count[2]) for count in counts) / len(counts)
    return recall, precision, right / wanted, right / max(1, found)


def ingest_sentences(sentences: list[Sentence], folder: Path) -> Callable[[str], set[int]]:
    """Gives the search, as the numbers of the sentences that a query finds."""
    from ingest.access import Policy
    from ingest.archive.models import Document
    from ingest.pipeline.intake import IngestOptions, ingest_paths
    from search.results.scopes import documents_in
    from tests import warcs

    pages = [
        warcs.response(f"https://treebank.example/{number}", f"<p>{html.escape(sentence.text)}</p>")
        for number, sentence in enumerate(sentences)
    ]
    ingest_paths([warcs.write(folder / "treebank.warc", *pages)], IngestOptions(workers=1))
    numbers = {pk: int(url.rpartition("/")[2]) for pk, url in Document.objects.values_list("id", "url")}
    policy = Policy.load()
    return lambda query: {numbers[pk] for pk in documents_in(query, policy)}


def names_recall(path: Path) -> tuple[int, int, float]:
    """Return how many names and forms were asked, and the share of a name's pages that one of its forms finds.

    A name is a capitalised word that no dictionary has, and that the crawl has bare and in two more cases.
    """
    from ingest.access import Policy
    from ingest.archive.models import Document
    from ingest.pipeline.intake import IngestOptions, ingest_paths
    from ingest.text.content import Content
    from ingest.text.unknown_words import is_known
    from search.results.scopes import documents_in

    ingest_paths([path], IngestOptions(workers=1))
    having: dict[str, set[str]] = defaultdict(set)
    for pk, packed in Document.objects.exclude(site="treebank.example").values_list("id", "content"):
        for word in re.findall(r"\b[A-Z][a-z]{3,}\b", Content.unpack(packed).main.text):
            having[word].add(pk)
    cases = {word: [word + end for end in NAME_ENDINGS if word + end in having] for word in having}
    names = [own for word, own in cases.items() if own[2:] and not is_known(word.lower(), "sl")]
    shares = [
        len(pages & set(documents_in(form.lower(), Policy.load()))) / len(pages)
        for forms in names
        for pages in [set().union(*map(having.__getitem__, forms))]
        for form in forms
    ]
    return len(names), len(shares), sum(shares) / len(shares)


def main() -> None:
    start_django()
    from ingest.text.analysis import fold

    sentences = read_treebank(Path(sys.argv[1]) if sys.argv[1:] else shared_data("slovene/ud/sl_ssj-ud-dev.conllu.gz"))
    find = ingest_sentences(sentences, scratch_folder())
    ways: dict[str, Callable[[str], set[int]]] = {
        "as written": find,
        "without carons": lambda form: find(fold(form)),
        "plain word matching": lambda form: find(f"={form}"),
    }
    rows = [
        (words, len(asked), name, *(f"{score:.3f}" for score in scores(asked, way)))
        for words, content_only in (("all", False), ("content words", True))
        for asked in [questions(sentences, content_only=content_only)]
        for name, way in ways.items()
    ]
    print_table(("lemmas", "queries", "typed", "recall", "precision", "pooled recall", "pooled precision"), rows)
    names, forms, share = names_recall(shared_data("slovene/news.warc.gz"))
    print_targets(
        [
            Target(
                f"a name's pages that any case finds ({names} names, {forms} forms)",
                f"{share:.3f}",
                "0.98",
                share >= 0.98,
            )
        ]
    )


if __name__ == "__main__":
    main()
