"""The dictionary as a graph: head words, linked by their use in each other's definitions."""

from typing import TYPE_CHECKING

import numpy as np

from wordvec_spark import arrays, spelling
from wordvec_spark.arrays import Column, Floats, Ints, Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def count_links(heads: Ints, used: Ints, size: int) -> Rows:
    """The symmetric matrix of link counts, where `used[i]` occurs in a definition of `heads[i]`."""
    apart = heads != used
    heads, used = heads[apart].astype(np.int64), used[apart].astype(np.int64)
    both_ways = np.concatenate([heads * size + used, used * size + heads])
    cells, counts = np.unique(both_ways, return_counts=True)
    offsets = arrays.offsets_of(np.bincount(cells // size, minlength=size))
    return Rows(offsets, (cells % size).astype(np.int32), counts)


def with_lengths(links: Rows, link_length: str) -> Rows:
    """Replace counts by lengths: 1, or -ln(n² / (N1·N2)) for n links between words with N1, N2."""
    if link_length == "unit":
        return links._replace(values=np.ones(len(links.columns)))
    words = links.row_of_each_cell()
    totals = np.bincount(words, links.values, links.height)
    counts = links.values.astype(np.float64)
    return links._replace(values=np.log(totals[words] * totals[links.columns] / counts**2))


def dijkstra(graph: Rows, origins: Ints) -> Floats:
    """Distances of shape (words, origins), one origin after another."""
    from scipy.sparse import csgraph

    distances: Floats = csgraph.dijkstra(as_scipy(graph), indices=origins)
    return distances.T.astype(np.float32)


def shortest_path(graph: Rows, start: int, end: int) -> list[int]:
    """The words on a shortest path, both ends included; none if there is no path."""
    from scipy.sparse import csgraph

    distances, towards_end = csgraph.dijkstra(
        as_scipy(graph), indices=end, return_predecessors=True
    )
    path = [start] if np.isfinite(distances[start]) else []
    while path and path[-1] != end:
        path.append(int(towards_end[path[-1]]))
    return path


def as_scipy(graph: Rows) -> "csr_array[np.float64]":
    """SciPy treats a stored zero as a link, so links of length zero survive."""
    from scipy.sparse import csr_array

    parts = (graph.values, graph.columns.astype(np.int32), graph.offsets.astype(np.int32))
    return csr_array(parts, shape=(graph.height, graph.height))


def head_words_of(words: Column, heads: Column, lemmas: str | None) -> Ints:
    """Each word's row in `heads`, or else its lemma's in the language `lemmas`, or else -1."""
    rows = arrays.positions_in(words, heads).astype(np.int32)
    missing = np.flatnonzero(rows < 0)
    if lemmas and len(missing):
        reduced = spelling.lemmas(arrays.take(words, missing).to_pylist(), lemmas)
        rows[missing] = arrays.positions_in(arrays.strings(reduced), heads)
    return rows


def reachable(graph: Rows, origins: Ints) -> Ints:
    """The words that have a path to some origin."""
    from scipy.sparse import csgraph

    _, components = csgraph.connected_components(as_scipy(graph), connection="strong")
    return np.flatnonzero(np.isin(components, components[origins]))


def by_falling_degree(graph: Rows, words: Ints) -> tuple[Rows, Ints]:
    """The graph of `words`, whole components, with hubs first, and each old row's place in it."""
    order = words[np.argsort(-np.diff(graph.offsets)[words], kind="stable")]
    place = np.full(graph.height, -1, np.int32)
    place[order] = np.arange(len(order))
    rows = graph.take(order)
    return rows._replace(columns=place[rows.columns]), place
