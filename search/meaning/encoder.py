"""The model itself, in this process."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from search.meaning.manifest import Manifest, Purpose

TOKENS_AT_ONCE = 512
MAX_TOKENS = {Purpose.QUERY: 128, Purpose.OPENING: 80, Purpose.SENTENCE: 32}
AVX512 = {"avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw"}


class Encoder:
    """Turns texts into vectors of unit length. `threads` callers can run at once, on one copy of the weights."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        _allow_avx512()
        self.manifest = Manifest.read(folder)
        self._tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=threads, intra_threads=1)

    def encode(self, texts: Sequence[str], purpose: Purpose) -> NDArray[np.float32]:
        prompt = self.manifest.query_prompt if purpose is Purpose.QUERY else self.manifest.page_prompt
        ids = [self._ids(prompt + text, min(MAX_TOKENS[purpose], self.manifest.max_tokens)) for text in texts]
        vectors = np.zeros((len(ids), self.manifest.dimensions), np.float32)
        waiting = sorted(range(len(ids)), key=lambda at: -len(ids[at]))  # Texts of one length need no padding.
        while waiting:
            size = max(1, TOKENS_AT_ONCE // len(ids[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            states = np.asarray(self._model.forward_batch([ids[at] for at in batch]).last_hidden_state)
            for at, own in zip(batch, states, strict=True):
                vectors[at] = own[0] if self.manifest.pooling == "cls" else own[: len(ids[at])].mean(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)  # type: ignore[no-any-return]

    def _ids(self, text: str, limit: int) -> list[int]:
        text = text.lower() if self.manifest.lower_case else text
        return list(self._tokeniser.encode(text, padding=None, truncation=Truncation(limit)).ids)


def _allow_avx512() -> None:
    """CTranslate2 uses these instructions only when told to. They save a quarter of the time."""
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        if AVX512.issubset(next((line for line in lines if line.startswith("flags")), "").split()):
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
