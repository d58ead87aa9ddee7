"""Spectral clustering of vectors, on the graph of their nearest neighbours.

Unlike k-means on the vectors, it does not cut a large story in pieces to even out the sizes.
"""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_NEIGHBOURS = 50
BLOCK = 500
COMMON = 500
"""So many of the most used lemmas are multiplied as a dense matrix, which is many times faster for them."""
DAMPING = 0.5
"""Added to each degree, as a share of the mean, so that a few copies of one page do not make a theme."""
SPARE_AXES, WALK = 5, 3
MAX_AUTO_CLUSTERS = 20
NEARLY_BEST = 0.97
EXACT_UP_TO = 600

Labels = NDArray[np.intp]


def partition(rows: Any, count: int | None, advance: Callable[[int], None]) -> Labels:
    """Return each row's cluster. Without a `count`, use the fewest clusters whose modularity is nearly the best."""
    size = rows.shape[0]
    graph = _neighbour_graph(rows, advance) if size > 1 else None
    if graph is None or not graph.nnz:
        return np.zeros(size, np.intp)
    counts = [min(count, size)] if count else list(range(1, min(MAX_AUTO_CLUSTERS, max(2, isqrt(size))) + 1))
    values, axes = _spectrum(graph, min(max(counts) + SPARE_AXES, size))
    tried = [_k_means(axes[:, : k + SPARE_AXES] * values[: k + SPARE_AXES] ** WALK, k) for k in counts]
    modularities = np.array([_modularity(graph, labels) for labels in tried])
    return tried[int(np.argmax(modularities >= NEARLY_BEST * modularities.max()))]


def _neighbour_graph(rows: Any, advance: Callable[[int], None]) -> Any:
    from scipy.sparse import csr_array

    size, rows = rows.shape[0], rows.astype(np.float32)
    reach = min(isqrt(size), MAX_NEIGHBOURS)
    by_use = np.argsort(-np.bincount(rows.indices, minlength=rows.shape[1]), kind="stable")
    common, rare = rows[:, by_use[:COMMON]].toarray(), rows[:, by_use[COMMON:]]
    rare_columns = rare.T.tocsr()
    neighbours, weights = [], []
    for start in range(0, size, BLOCK):
        part = slice(start, min(size, start + BLOCK))
        cosines = common[part] @ common.T + (rare[part] @ rare_columns).toarray()
        np.fill_diagonal(cosines[:, part], 0)
        neighbours.append(np.argpartition(cosines, -reach, axis=1)[:, -reach:].copy())
        weights.append(np.take_along_axis(cosines, neighbours[-1], axis=1))
        advance(len(cosines))
    ends = np.arange(size + 1) * reach
    graph = csr_array((np.concatenate(weights, None), np.concatenate(neighbours, None), ends), (size, size), float)
    return (graph + graph.T) / 2


def _spectrum(graph: Any, count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the largest eigenvalues of the normalised graph, and their eigenvectors as columns."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import eigsh

    degrees = graph.sum(axis=1)
    scale = diags_array((degrees + DAMPING * degrees.mean()) ** -0.5)
    normalised = scale @ graph @ scale
    if len(degrees) <= EXACT_UP_TO:
        values, axes = np.linalg.eigh(normalised.toarray())
    else:
        start = np.random.default_rng(0).random(len(degrees))
        values, axes = eigsh(normalised, count, which="LA", v0=start, tol=1e-4)
    order = np.argsort(-values)[:count]
    # Among very few pages, the axes that tell one from another have no positive value, but may still be needed.
    return values[order].clip(min=0.05), axes[:, order]


def _k_means(places: NDArray[np.float64], count: int) -> Labels:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    points = normalize(places)
    count = min(count, len(np.unique(points.round(5), axis=0)))
    return np.unique(KMeans(count, n_init=10, random_state=0).fit_predict(points), return_inverse=True)[1]


def _modularity(graph: Any, labels: Labels) -> float:
    edges, whole = graph.tocoo(), graph.sum()
    inside = edges.data[labels[edges.row] == labels[edges.col]].sum()
    return float(inside / whole - ((np.bincount(labels, graph.sum(axis=1)) / whole) ** 2).sum())
