"""How often lemmas and content words agree with the Slovene treebanks of Universal Dependencies."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.setup import print_table, shared_data, start_django

TREEBANKS = {"SSJ (written)": "sl_ssj-ud-dev.conllu.gz", "SST (spoken)": "sl_sst-ud-dev.conllu.gz"}
CONTENT_TAGS = ("NOUN", "PROPN", "ADJ", "VERB")


@dataclass(frozen=True)
class Scores:
    words: int
    lemmas: float
    precision: float
    recall: float


def sentences_of(treebank: Path) -> Iterator[list[list[str]]]:
    """Form, lemma and tag of each token."""
    for block in gzip.decompress(treebank.read_bytes()).decode().split("\n\n"):
        rows = (line.split("\t") for line in block.splitlines())
        yield [row[1:4] for row in rows if row[0].isdigit()]


def score(treebank: Path) -> Scores:
    """Over alphabetic words, compared in lower case. The analyser sees whole sentences."""
    from ingest.text.analysis import analyse, split

    words = right = found = wanted = both = 0
    for sentence in sentences_of(treebank):
        analysed, position = analyse(" ".join(form for form, _lemma, _tag in sentence), "sl"), 0
        for form, lemma, tag in sentence:
            if form.isalpha():
                word = analysed[position]
                words += 1
                right += word.lemma == lemma.lower()
                found += word.content
                wanted += tag in CONTENT_TAGS
                both += word.content and tag in CONTENT_TAGS
            position += len(split(form))
    return Scores(words, right / words, both / found, both / wanted)


def main() -> None:
    start_django(database=False)
    scores = {name: score(shared_data(f"slovene/ud/{file}")) for name, file in TREEBANKS.items()}
    print_table(
        ["treebank", "words", "lemmas right", "content words: precision", "recall"],
        [
            (name, f"{s.words:,}", f"{s.lemmas:.1%}", f"{s.precision:.3f}", f"{s.recall:.3f}")
            for name, s in scores.items()
        ],
    )


if __name__ == "__main__":
    main()
