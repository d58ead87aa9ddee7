"""A trained model, and its file: NumPy arrays and JSON, with no pickle."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy.sparse import csr_array

from classify.learning.features import Array, FeatureSpace
from classify.learning.svm import LinearSvms

FORMAT = 1


@dataclass(frozen=True, slots=True)
class TrainedModel:
    machines: LinearSvms
    weights: Array
    """See `weighing`."""
    learnt: frozenset[str]
    """The digests of its records."""
    guesses: dict[str, list[str]]
    """By key, its first class at each depth for records while they were held aside. A later model is compared with
    these, since this one has learnt the answers since."""

    def save(self, file: BinaryIO) -> None:
        machines, space = self.machines, self.machines.space
        facts = {
            "format": FORMAT,
            "classes": machines.classes,
            "sizes": machines.sizes,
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
            values=machines.weights.data.astype(np.float16),
            columns=machines.weights.indices.astype(np.min_scalar_type(len(machines.classes))),
            starts=machines.weights.indptr,
            intercepts=machines.intercepts,
            weights=self.weights,
        )

    @classmethod
    def load(cls, path: Path) -> "TrainedModel":
        with np.load(path, allow_pickle=False) as stored:
            facts = json.loads(stored["facts"].tobytes())
            if facts["format"] != FORMAT:
                raise ValueError(f"its format is {facts['format']}, not {FORMAT}")
            space = FeatureSpace(stored["numbers"], stored["rarity"], stored["telling"])
            matrix = csr_array(
                (stored["values"].astype(np.float32), stored["columns"].astype(np.int32), stored["starts"]),
                shape=(len(space.numbers), len(facts["classes"])),
            )
            machines = LinearSvms(space, facts["classes"], matrix, stored["intercepts"], facts["sizes"])
            return cls(machines, stored["weights"], frozenset(facts["learnt"]), facts["guesses"])
