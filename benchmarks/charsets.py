"""How many real pages and short tables are decoded right in each encoding, and at what cost."""

import gzip
import re
import time
from collections.abc import Iterator

from warcio import ArchiveIterator

from benchmarks.setup import print_table, shared_data
from ingest.text.charsets import decode

LEGACY = ("windows-1250", "iso-8859-2")
Cases = list[tuple[bytes, str]]
"""Bytes, with the encoding that they are in."""


def slovene_pages() -> Iterator[str]:
    for name in ("gov", "sites", "news"):
        with shared_data(f"slovene/{name}.warc.gz").open("rb") as stream:
            for record in ArchiveIterator(stream):
                if record.rec_type == "response":
                    yield record.content_stream().read().decode("utf-8-sig", "ignore")


def encoded(texts: list[str], *encodings: str) -> Cases:
    return [(text.encode(encoding, "xmlcharrefreplace"), encoding) for text in texts for encoding in encodings]


def groups() -> Iterator[tuple[str, Cases]]:
    pages = [page for page in slovene_pages() if re.search("[čšž]", page)]
    utf8 = [page.encode() for page in pages]
    yield "Slovene pages in UTF-8", [(body, "utf-8") for body in utf8]
    yield "the same with a stray byte", [(body.replace(b" ", b"\xa9", 1), "utf-8") for body in utf8]
    yield "the same, cut inside a character", [(body[: body.rfind("č".encode()) + 1], "utf-8") for body in utf8]
    yield "in UTF-16 with a byte order mark", encoded(pages, "utf-16")
    for encoding in LEGACY:
        yield f"in {encoding}", encoded(pages, encoding)
    western = [gzip.decompress(path.read_bytes()) for path in sorted(shared_data("metadata").rglob("*.gz"))]
    yield (
        "pages in other languages, in windows-1252",
        encoded([body.decode(errors="ignore") for body in western], "cp1252"),
    )
    rows = [line.split("\t") for line in shared_data("encodings/EXPECTED.tsv").read_text().splitlines()[1:]]
    yield "Turkish and Japanese files", [(shared_data(f"encodings/{name}").read_bytes(), label) for name, label in rows]
    treebank = gzip.decompress(shared_data("slovene/ud/sl_ssj-ud-dev.conllu.gz").read_bytes()).decode()
    titles = [" ".join(sentence.split()[:7]) for sentence in re.findall("# text = (.*)", treebank)]
    lines = [f"{title};638.1\n" for title in titles if re.search("[čšž]", title)]
    yield "a CSV row of seven words in UTF-8", encoded(lines, "utf-8")
    for size in (1, 5, 30):
        tables = ["".join(lines[start : start + size]) for start in range(0, len(lines) - size + 1, size)]
        yield f"{size} of those rows in either legacy encoding", encoded(tables, *LEGACY)


def main() -> None:
    rows = []
    for name, cases in groups():
        right, seconds = 0, 0.0
        for body, encoding in cases:
            start = time.process_time()
            text = decode(body)
            seconds += time.process_time() - start
            right += text == body.decode(encoding, "replace")
        rows.append((name, f"{right:,} of {len(cases):,}", f"{1000 * seconds / len(cases):.2f}"))
    print_table(["input", "decoded right", "CPU ms each"], rows)


if __name__ == "__main__":
    main()
