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
_ROUNDING = 1e-5


def sweep(graph: Rows, origins: Ints) -> Floats:
    """Distances of shape (words, origins), infinite where there is no path.

    `graph` is symmetric, and is swept fastest when its words are in order of falling degree.
    """
    size = graph.height
    upward = graph.keep(graph.columns < graph.row_of_each_cell())
    links = upward.offsets, upward.columns.astype(np.uint32), upward.values.astype(np.float32)
    distances = np.empty((size, len(origins) + -len(origins) % LANES), np.float32)
    state = lanes.aligned_rows(size).reshape(size, LANES)
    for first in range(0, len(origins), LANES):
        batch = origins[first : first + LANES]
        state.fill(np.inf)
        for lane, origin in enumerate(batch):
            near = slice(*graph.offsets[origin : origin + 2])
            state[graph.columns[near], lane], state[origin, lane] = graph.values[near], 0
        settled = _settle(*links, state, np.ones(size, np.uint8))
        if not settled or not _copy_if_exact(state, distances, first):
            distances[:, first : first + len(batch)] = dijkstra(graph, batch)
    return distances[:, : len(origins)]


@kernel
def _settle(offsets: Ints, neighbours: Ints, lengths: Floats, state: Floats, due: Bytes) -> bool:
    """Relax until nothing changes. Returns whether that happened within the bound.

    Each link is kept at its rarer end, which pulls from its commoner neighbours and then pushes
    back to them. So scattered reads and writes go to common words, which stay in the cache.
    `due` is the last sweep in which a word's latest change can be news to anyone.
    """
    for turn in range(1, _MAX_SWEEPS):
        changed = False
        for step in range(len(due)):
            word = len(due) - 1 - step if turn % 2 else step  # Rare words first, then back.
            first, last = np.uint64(offsets[word]), np.uint64(offsets[word + 1])
            latest = due[word]
            if latest < turn:
                for link in range(first, last):
                    latest = max(latest, due[neighbours[link]])
                if latest < turn:
                    continue
            before = best = lanes.load(state, word * LANES)
            for link in range(first, last):
                coming = (
                    neighbours[min(link + np.uint64(_AHEAD), np.uint64(len(neighbours) - 1))]
                    * LANES
                )
                prefetch(state, coming)
                prefetch(state, coming + LANES // 2)
                theirs = lanes.load(state, neighbours[link] * LANES)
                best = lanes.minimum(best, lanes.add(theirs, lanes.spread(lengths[link])))
            if lanes.less_mask(best, before):
                lanes.store(state, word * LANES, best)
                due[word] = turn + 1
                changed = True
            for link in range(first, last if due[word] >= turn else first):
                theirs = lanes.load(state, neighbours[link] * LANES)
                offered = lanes.add(best, lanes.spread(lengths[link]))
                if lanes.less_mask(offered, theirs):
                    lanes.store(state, neighbours[link] * LANES, lanes.minimum(offered, theirs))
                    due[neighbours[link]] = turn + 1
                    changed = True
        if not changed:
            return True
    return False


@kernel
def _copy_if_exact(state: Floats, distances: Floats, first: int) -> bool:
    too_far = 0
    for word in range(len(state)):
        at = word * distances.shape[1] + first
        prefetch(distances, at + _AHEAD * distances.shape[1])
        prefetch(distances, at + _AHEAD * distances.shape[1] + LANES // 2)
        lanes.store(distances, at, lanes.load(state, word * LANES))
        for lane in range(LANES):
            too_far |= (state[word, lane] > _MAX_EXACT_DISTANCE) & (state[word, lane] < np.inf)
    return too_far == 0


def finish_columns(distances: Floats, standardize: bool) -> None:
    """In place: a missing distance becomes its column's largest, then columns become z-scores."""
    largest = distances.max(axis=0)
    if np.isinf(largest).any():
        largest = distances.max(axis=0, where=np.isfinite(distances), initial=0)
        np.minimum(distances, largest, out=distances)
    if standardize:
        to_z_scores(distances)


def to_z_scores(values: Floats) -> None:
    """Give each column mean 0 and deviation 1, in place. One that does not vary becomes zeros."""
    values -= values.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = np.sqrt(np.einsum("ij,ij->j", values, values, dtype=np.float64) / len(values))
    values *= np.divide(1, spread, out=np.zeros_like(spread), where=spread > _ROUNDING).astype(
        np.float32
    )
