"""Shortest paths from many origins at once.

Each word holds its distances to 32 origins side by side, so one pass over the links relaxes all
32. A dictionary is a small world, and a few passes settle it.
"""

import numpy as np

from wordvec_spark.arrays import Bytes, Floats, Ints, Rows
from wordvec_spark.graph import dijkstra
from wordvec_spark.kernels import LANES, lanes
from wordvec_spark.kernels.jit import kernel, prefetch

# A sweep may advance only one link along a chain. Past this many, Dijkstra is the cheaper way.
_MAX_SWEEPS = 40
# Beyond this distance, rounding in float32 sums could add up to more than 1e-4.
_MAX_EXACT_DISTANCE = 128
_AHEAD = 12


def sweep(graph: Rows, origins: Ints) -> Floats:
    """Distances of shape (words, origins), infinite where there is no path.

    `graph` is symmetric, and is swept fastest when its words are in order of falling degree.
    """
    size = graph.height
    neighbours = np.zeros(len(graph.columns) + _AHEAD, np.uint32)
    neighbours[: len(graph.columns)] = graph.columns
    offsets, lengths = graph.offsets.astype(np.int64), graph.values.astype(np.float32)
    distances = np.empty((size, len(origins)), np.float32)
    state = lanes.aligned_rows(size)
    for first in range(0, len(origins), LANES):
        batch = origins[first : first + LANES].astype(np.int64)
        columns = distances[:, first : first + LANES]
        if _settle(offsets, neighbours, lengths, batch, state, np.zeros(size, np.uint8)):
            columns[:] = state.reshape(size, LANES)[:, : len(batch)]
        else:
            columns[:] = dijkstra(graph, batch)
    return distances


@kernel
def _settle(
    offsets: Ints, neighbours: Ints, lengths: Floats, origins: Ints, state: Floats, stale: Bytes
) -> bool:
    """Relax until nothing changes. A word is stale if a neighbour has improved since its turn."""
    state[:] = np.inf
    for lane, origin in enumerate(origins):
        state[origin * LANES + lane] = 0
        for link in range(offsets[origin], offsets[origin + 1]):
            stale[neighbours[link]] = 1
    for _ in range(_MAX_SWEEPS):
        changed = False
        for word in range(len(stale)):
            if not stale[word]:
                continue
            stale[word] = 0
            first, last = np.uint64(offsets[word]), np.uint64(offsets[word + 1])
            before = best = lanes.load(state, word * LANES)
            for link in range(first, last):
                coming = neighbours[link + np.uint64(_AHEAD)] * LANES
                prefetch(state, coming)
                prefetch(state, coming + LANES // 2)
                theirs = lanes.load(state, neighbours[link] * LANES)
                best = lanes.minimum(best, lanes.add(theirs, lanes.spread(lengths[link])))
            if lanes.any_less(best, before):
                lanes.store(state, word * LANES, best)
                changed = True
                for link in range(first, last):
                    stale[neighbours[link]] = 1
        if not changed:
            too_far = 0
            for at in range(len(state)):
                too_far += (state[at] > _MAX_EXACT_DISTANCE) & (state[at] < np.inf)
            return too_far == 0
    return False


@kernel
def finish_columns(distances: Floats, standardize: bool) -> None:
    """In place: a missing distance becomes its column's largest, then columns become z-scores."""
    height, width = distances.shape
    largest = np.zeros(width, np.float32)
    for word in range(height):
        for origin in range(width):
            distance = distances[word, origin]
            largest[origin] = max(largest[origin], distance if distance < np.inf else np.float32(0))
    sums, squares = np.zeros(width), np.zeros(width)
    for word in range(height):
        for origin in range(width):
            distances[word, origin] = min(distances[word, origin], largest[origin])
            sums[origin] += distances[word, origin]
            squares[origin] += np.float64(distances[word, origin]) ** 2
    if standardize:
        means = sums / height
        for origin in range(width):
            squares[origin] = _inverse_spread(squares[origin] / height - means[origin] ** 2)
        for word in range(height):
            for origin in range(width):
                distances[word, origin] = (distances[word, origin] - means[origin]) * squares[
                    origin
                ]


def standardize_rows(vectors: Floats) -> None:
    """Give each row mean 0 and standard deviation 1, in place."""
    vectors -= vectors.mean(axis=1, keepdims=True)
    variances = np.einsum("ij,ij->i", vectors, vectors) / vectors.shape[1]
    vectors *= np.array([_inverse_spread(float(v)) for v in variances], np.float32)[:, None]


@kernel
def _inverse_spread(variance: float) -> float:
    """Zero where the spread is nothing but rounding."""
    return 1 / np.sqrt(variance) if variance > 1e-10 else 0.0
