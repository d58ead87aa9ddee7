"""Measuring a model's own scale, so that one floor serves models whose cosines lie in different ranges."""

import random
from string import ascii_lowercase

import numpy as np
from msgspec.structs import replace

from search.meaning.encoder import Encoder
from search.meaning.manifest import Manifest, Purpose

UNRELATED = (
    "The recipe calls for two eggs and a cup of flour.",
    "Interest rates rose for the third time this year.",
    "The goalkeeper saved a penalty in the last minute.",
    "Medieval frescoes were found under the plaster.",
    "The patient was given antibiotics for pneumonia.",
    "A new tunnel will shorten the railway to the coast.",
    "The telescope photographed a distant galaxy.",
    "The court rejected the tenant's appeal.",
    "Install the driver, and restart the computer.",
    "Wolves have returned to the mountain forests.",
    "The orchestra opened its season with a symphony.",
    "Heavy rain is expected tomorrow afternoon.",
)
GIBBERISH_SAMPLES = 48


def calibrated(encoder: Encoder) -> Manifest:
    cosines = encoder.encode(UNRELATED, Purpose.QUERY) @ encoder.encode(UNRELATED, Purpose.SENTENCE).T
    unrelated = float(cosines[~np.eye(len(UNRELATED), dtype=bool)].mean())
    gibberish = encoder.encode(_gibberish(), Purpose.QUERY).mean(axis=0)
    direction = (gibberish / np.linalg.norm(gibberish)).round(4).tolist()
    return replace(encoder.manifest, unrelated=unrelated, gibberish=tuple(direction))


def _gibberish() -> list[str]:
    chance = random.Random(0)
    return [
        " ".join("".join(chance.choices(ascii_lowercase, k=chance.randint(4, 10))) for _word in range(1 + number % 3))
        for number in range(GIBBERISH_SAMPLES)
    ]
