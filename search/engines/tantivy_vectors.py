"""The embedded engine's vectors: a flat file for each model in the index's folder, searched exactly with NumPy.

A graph index would be quicker past a million pages, but it is approximate under a filter, and is saved whole.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from search.engines.interface import Embedding
from search.engines.stored_fields import hash_of

ROWS_AT_ONCE = 512
"""As floating-point numbers, this many vectors fit in a processor's cache."""
FREE = 0


def document_number(document_id: str) -> int:
    return hash_of(document_id) + 1


class VectorFile:
    """Rows of one size, changed in place by the index's one writer. A removed row is zeroed, and used again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.row = np.dtype([("document", "<i8"), ("scale", "<f4"), ("vector", "i1", int(path.stem.split("-")[1]))])

    @classmethod
    def of(cls, folder: Path, embedding: Embedding) -> "VectorFile":
        return cls(folder / f"{embedding.model}-{len(embedding.vector)}.vectors")

    def cosines(self, embedding: Embedding) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Return each row's document number, and its cosine with the vector. That of a free row is 0."""
        rows, query = self._rows(), np.frombuffer(embedding.vector, np.int8).astype(np.float32)
        vectors, products = rows["vector"], np.empty(len(rows), np.float32)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            products[start : start + ROWS_AT_ONCE] = vectors[start : start + ROWS_AT_ONCE].astype(np.float32) @ query
        return rows["document"].copy(), products * rows["scale"] / np.linalg.norm(query)

    def replace(self, replacing: Sequence[int], vectors: Mapping[int, bytes]) -> None:
        """Remove the rows of the documents in `replacing`, and store the vectors, by document number."""
        rows = self._rows()
        numbers = rows["document"].copy()
        former = np.flatnonzero(np.isin(numbers, [*replacing, *vectors])).tolist()
        # A document keeps its row, so a search never misses it while it is rewritten.
        places = {int(numbers[at]): at for at in former if numbers[at] in vectors}
        changes = dict.fromkeys(former, bytes(self.row.itemsize))
        spare = iter([*np.flatnonzero(numbers == FREE)[: len(vectors)], *range(len(rows), len(rows) + len(vectors))])
        for number, vector in vectors.items():
            values = np.frombuffer(vector, np.int8)
            row = np.array([(number, 1 / np.linalg.norm(values), values)], self.row)
            changes[places[number] if number in places else int(next(spare))] = row.tobytes()
        if not vectors and len(former) == np.count_nonzero(numbers):
            self.path.unlink(missing_ok=True)
        elif changed := [at for at in sorted(changes) if rows[at : at + 1].tobytes() != changes[at]]:
            self.path.touch()
            with self.path.open("r+b") as file:
                for at in changed:
                    file.seek(at * self.row.itemsize)
                    file.write(changes[at])
                file.flush()
                os.fsync(file.fileno())

    def _rows(self) -> NDArray[np.void]:
        """Map the whole rows. An interrupted write may have left part of one more."""
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            if count := os.fstat(file.fileno()).st_size // self.row.itemsize:
                return np.asarray(np.memmap(file, self.row, "r", shape=count))
        return np.zeros(0, self.row)


def write_vectors(folder: Path, replacing: Sequence[str], embeddings: Mapping[str, Embedding]) -> None:
    """Replace the vectors of the documents, whichever model made them. `embeddings` is by document id."""
    by_path: dict[Path, dict[int, bytes]] = {path: {} for path in folder.glob("*.vectors")}
    for document_id, embedding in embeddings.items():
        by_path.setdefault(VectorFile.of(folder, embedding).path, {})[document_number(document_id)] = embedding.vector
    for path, vectors in by_path.items():
        VectorFile(path).replace(list(map(document_number, replacing)), vectors)
