"""An arc diagram of the links between the most linked sites. A list with arcs stays legible on a phone."""

from collections import Counter
from dataclasses import dataclass
from math import log

from ingest.collect.survey.link_graph import LinkGraph

MAX_SITES = 24
ROW_HEIGHT = 28


@dataclass(frozen=True, slots=True)
class Arc:
    source: str
    target: str
    pages: int
    path: str
    width: str
    leads_down: bool


@dataclass(frozen=True, slots=True)
class Diagram:
    sites: list[tuple[str, int, bool]]
    """Each site with its y coordinate, and whether it is in the collection."""
    arcs: list[Arc]
    height: int


def diagram_of(graph: LinkGraph) -> Diagram:
    """Lay out the strongest links among up to `MAX_SITES` sites, links within the collection first."""
    chosen: set[str] = set()
    for pair in sorted(graph.links, key=lambda pair: (pair[1] not in graph.pages, -graph.links[pair], pair)):
        if len(chosen.union(pair)) <= MAX_SITES:
            chosen.update(pair)
    shown = {pair: pages for pair, pages in graph.links.items() if chosen.issuperset(pair)}
    partners = Counter(site for pair in shown for site in pair)
    order = sorted(chosen, key=lambda site: (site not in graph.pages, -partners[site], site))
    heights = {site: ROW_HEIGHT * row + ROW_HEIGHT // 2 for row, site in enumerate(order)}
    heaviest = log(1 + max(shown.values(), default=1))
    arcs = []
    for (source, target), pages in sorted(shown.items(), key=lambda link: (link[1], link[0])):
        start, end = heights[source], heights[target]
        # A link and its reverse bulge differently, so that neither hides the other.
        bulge = (14 + 115 * abs(end - start) / (ROW_HEIGHT * len(order))) * (1 if end > start else 0.85)
        path = f"M0 {start}C{bulge:.1f} {start} {bulge:.1f} {end} 0 {end}"
        arcs.append(Arc(source, target, pages, path, f"{0.6 + 2.6 * log(1 + pages) / heaviest:.1f}", end > start))
    return Diagram([(site, heights[site], site in graph.pages) for site in order], arcs, ROW_HEIGHT * len(order))
