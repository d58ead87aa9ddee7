"""What Hramba knows of a prepared model without loading it."""

from enum import StrEnum
from pathlib import Path

import msgspec

FILE = "hramba-model.json"


class Purpose(StrEnum):
    """What a text is, which decides its prompt and how much of it the model reads."""

    QUERY = "query"
    OPENING = "opening"
    SENTENCE = "sentence"


class Manifest(msgspec.Struct, frozen=True):
    key: str
    """Identifies the model's vectors. Those of two keys are never compared."""
    name: str
    dimensions: int
    pooling: str
    max_tokens: int
    lower_case: bool
    query_prompt: str
    page_prompt: str
    unrelated: float = 0.0
    """The usual cosine of two texts that have nothing in common."""
    gibberish: tuple[float, ...] = ()
    """The direction in which the model puts strings that are no words."""

    def similarity(self, cosine: float) -> float:
        """Put a cosine on a scale that models share: 0 for unrelated texts, and 1 for the same."""
        return (cosine - self.unrelated) / (1 - self.unrelated)

    def cosine(self, similarity: float) -> float:
        return self.unrelated + similarity * (1 - self.unrelated)

    def write(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self))

    @staticmethod
    def read(folder: Path) -> "Manifest":
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Manifest)
