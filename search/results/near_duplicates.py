"""Near-duplicates among hits: the same text under another address, as in a print view or an agency's news."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from search.results.page_texts import PageText

MIN_RUNS = 15
MIN_SHARED = 0.8
"""The Jaccard similarity of two texts' runs of three words."""
MIN_SHARED_TITLE = 0.5
SKETCH = 8
"""Only texts that share one of this many lowest hashes are compared."""


def originals_of(texts: Sequence[PageText | None]) -> dict[int, int]:
    """Map the place of each text that repeats an earlier one to the place of that one."""
    originals: dict[int, int] = {}
    kept: dict[int, list[tuple[int, PageText, set[int]]]] = defaultdict(list)
    for at, text in enumerate(texts):
        if text is None or len(runs := text.runs) < MIN_RUNS:
            continue
        sketch = np.sort(np.fromiter(runs, np.int64, len(runs)))[:SKETCH].tolist()
        others = {other[0]: other for lowest in sketch for other in kept[lowest]}
        for earlier, other, other_runs in map(others.__getitem__, sorted(others)):
            if _is_same_title(text, other) and _jaccard(runs, other_runs) >= MIN_SHARED:
                originals[at] = earlier
                break
        else:
            for lowest in sketch:
                kept[lowest].append((at, text, runs))
    return originals


def _jaccard(runs: set[int], others: set[int]) -> float:
    shared = len(runs & others)
    return shared / (len(runs) + len(others) - shared)


def _is_same_title(text: PageText, other: PageText) -> bool:
    """Tell a copy, whose title may add a site's name, from a form letter that differs in little but its title."""
    shorter, longer = sorted((set(text.title), set(other.title)), key=len)
    has_other_number = not all(map(str.isalpha, shorter - longer))
    return not has_other_number and len(shorter & longer) >= MIN_SHARED_TITLE * len(shorter)
