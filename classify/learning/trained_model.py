"""A trained model, and its file: NumPy arrays and JSON, with no pickle."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from classify.learning.features import Array, FeatureSpace, sparse_matrix
from classify.learning.svm import LinearSvms

FORMAT = 1


@dataclass(frozen=True, slots=True)
class TrainedModel:
    svms: LinearSvms
    weights: Array
    """The ensemble's weights, from `ensemble.fit_weights`."""
    learnt: frozenset[str]
    """The digests of the records that the model was trained on."""
    guesses: dict[str, list[str]]
    """By record key, the top class at each depth, predicted while the record was held aside. The next model is
    compared with these, because the final fit has seen every record.
    """

    def save(self, file: BinaryIO) -> None:
        svms, space = self.svms, self.svms.space
        facts = {
            "format": FORMAT,
            "classes": svms.classes,
            "sizes": svms.sizes,
            "learnt": sorted(self.learnt),
            "guesses": self.guesses,
        }
        np.savez(
            file,
            allow_pickle=False,
            facts=np.frombuffer(json.dumps(facts).encode(), np.uint8),
            numbers=space.numbers,
            rarity=space.rarity,
            telling=space.telling,
            values=svms.weights.data.astype(np.float16),
            columns=svms.weights.indices.astype(np.min_scalar_type(len(svms.classes))),
            starts=svms.weights.indptr,
            intercepts=svms.intercepts,
            weights=self.weights,
        )

    @classmethod
    def load(cls, path: Path) -> "TrainedModel":
        with np.load(path, allow_pickle=False) as stored:
            facts = json.loads(stored["facts"].tobytes())
            if facts["format"] != FORMAT:
                raise ValueError(f"its format is {facts['format']}, not {FORMAT}")
            space = FeatureSpace(stored["numbers"], stored["rarity"], stored["telling"])
            matrix = sparse_matrix(
                (stored["values"].astype(np.float32), stored["columns"].astype(np.int32), stored["starts"]),
                shape=(len(space.numbers), len(facts["classes"])),
            )
            svms = LinearSvms(space, facts["classes"], matrix, stored["intercepts"], facts["sizes"])
            return cls(svms, stored["weights"], frozenset(facts["learnt"]), facts["guesses"])
