"""Titles, dates and creators of drafted records, beside trafilatura's, on pages that people labelled."""

import gzip
import hashlib
import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from benchmarks.setup import print_table, shared_data, start_django
from benchmarks.targets import Target, print_targets


@dataclass(frozen=True, slots=True)
class Answer:
    title: str
    date: str
    creators: list[str]


Extractor = Callable[[bytes, str], Answer]


def labelled_pages() -> list[dict[str, Any]]:
    """Return the pages by their names' hashes. The first half is for development, and the second is held out."""
    folder = shared_data("metadata/pages")
    labels = [json.loads(line) for line in (folder / "gold.jsonl").read_text().splitlines()]
    labels.sort(key=lambda label: hashlib.sha256(label["file"].encode()).digest())
    return [label | {"body": gzip.decompress((folder / label["file"]).read_bytes())} for label in labels]


def hramba(body: bytes, url: str) -> Answer:
    """Draft from the bytes, so that decoding, main text and lemmas are timed too."""
    from ingest.metadata.draft import draft_record
    from ingest.metadata.statements import Element, title_of, values_of
    from ingest.text.pages import read_page

    draft = draft_record(read_page(body, url=url, content_type="text/html", language="sl"))
    return Answer(title_of(draft), "".join(values_of(draft, Element.DATE)[:1]), values_of(draft, Element.CREATOR))


def trafilatura_whole(body: bytes, url: str) -> Answer:
    import trafilatura

    return _answer(trafilatura.bare_extraction(body, url=url, with_metadata=True))


def trafilatura_metadata(body: bytes, url: str) -> Answer:
    import trafilatura

    return _answer(trafilatura.extract_metadata(trafilatura.load_html(body), default_url=url))


def _answer(found: Any) -> Answer:
    return Answer(found.title or "", found.date or "", [found.author or ""]) if found else Answer("", "", [])


def tags_alone(body: bytes, url: str) -> Answer:
    from resiliparse.parse.html import HTMLTree

    from ingest.metadata.markup import meta_tags
    from ingest.text.charsets import decode

    tree = HTMLTree.parse(decode(body))
    tags = meta_tags(tree)
    return Answer(tree.title or "", "".join(tags.get("date", [])[:1]), tags.get("author", []))


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def name_f1(found: Sequence[str], labelled: Sequence[str]) -> float:
    ours, theirs = set(words(" ".join(found))), set(words(" ".join(labelled)))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def scores(answers: Sequence[Answer], pages: Sequence[dict[str, Any]]) -> tuple[float, float, float]:
    pairs = list(zip(answers, pages, strict=True))
    return (
        mean(words(answer.title) == words(page["title"]) for answer, page in pairs),
        mean(answer.date[:10] == page["date"] for answer, page in pairs),
        mean(name_f1(answer.creators, page["authors"]) for answer, page in pairs if page["authors"]),
    )


def main() -> None:
    start_django(database=False)
    from ingest.metadata.draft import draft_record
    from ingest.text.pages import read_page

    pages = labelled_pages()
    extractors: dict[str, Extractor] = {
        "`<title>` and meta tags alone": tags_alone,
        "trafilatura, text and metadata": trafilatura_whole,
        "trafilatura, metadata alone": trafilatura_metadata,
        "Hramba, text, lemmas and draft": hramba,
    }
    answers: dict[str, list[Answer]] = {name: [] for name in extractors}
    seconds = dict.fromkeys([*extractors, "draft"], 0.0)
    for extract in extractors.values():  # Imports and models are loaded before the clock starts.
        for page in pages[:10]:
            extract(page["body"], page["url"])
    for page in pages:  # In turns, so that a busy moment of the machine slows all alike.
        for name, extract in extractors.items():
            started = time.process_time()
            answers[name].append(extract(page["body"], page["url"]))
            seconds[name] += time.process_time() - started
        parsed = read_page(page["body"], url=page["url"], content_type="text/html", language="sl")
        started = time.process_time()
        draft_record(parsed)
        seconds["draft"] += time.process_time() - started

    def cost(name: str) -> str:
        ratio = seconds[name] / seconds["trafilatura, text and metadata"]
        return f"{ratio:.2f} ({1000 * seconds[name] / len(pages):.1f} ms)"

    def figures(name: str, part: slice = slice(None)) -> list[str]:
        return [f"{score:.3f}" for score in scores(answers[name][part], pages[part])]

    rows = [[name, *figures(name), cost(name)] for name in extractors]
    print_table(
        ["", "title", "date", "creator", "CPU per page"], [*rows, ["of that, the draft", "", "", "", cost("draft")]]
    )
    halves = {"development half": slice(len(pages) // 2), "held-out half": slice(len(pages) // 2, None)}
    compared = [name for name in extractors if ", text" in name]
    rows = [[name.partition(",")[0], half, *figures(name, part)] for half, part in halves.items() for name in compared]
    print_table(["", "pages", "title", "date", "creator"], rows)
    share = seconds["Hramba, text, lemmas and draft"] / seconds["trafilatura, text and metadata"]
    what = "text, lemmas and draft: CPU against trafilatura's"
    print_targets([Target(what, f"{share:.3f} ×", "at most 1/3", share <= 1 / 3)])


if __name__ == "__main__":
    main()
