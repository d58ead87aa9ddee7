"""Near-duplicates among hits: the same text under another address, as in a print view or an agency's news."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nsmallest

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
        runs = set(map(hash, zip(text.main, text.main[1:], text.main[2:], strict=False))) if text else set()
        if text is None or len(runs) < MIN_RUNS:
            continue
        sketch = nsmallest(SKETCH, runs)
        others = {other[0]: other for lowest in sketch for other in kept[lowest]}
        for earlier, other, other_runs in map(others.__getitem__, sorted(others)):
            if _is_same_title(text, other) and len(runs & other_runs) >= MIN_SHARED * len(runs | other_runs):
                originals[at] = earlier
                break
        else:
            for lowest in sketch:
                kept[lowest].append((at, text, runs))
    return originals


def _is_same_title(text: PageText, other: PageText) -> bool:
    """Tell a copy, whose title may add a site's name, from a form letter that differs in little but its title."""
    shorter, longer = sorted((set(text.title), set(other.title)), key=len)
    has_other_number = not all(map(str.isalpha, shorter - longer))
    return not has_other_number and len(shorter & longer) >= MIN_SHARED_TITLE * len(shorter)
