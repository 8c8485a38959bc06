"""Each word's nearest words by shared features, exactly, through an inverted index.

Every measure has the form `sum(term(x, y) over shared features) / (a[word] + b[other])`, or is a
rising function of that, so one kernel serves them all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec_spark import arrays
from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.kernels import LANES, lanes
from wordvec_spark.kernels.jit import bit_count, inlined, kernel, lowest_bit, prefetch

Keys = NDArray[np.uint64]

_SUM, _MINIMUM, _PRODUCT, _ENTROPY, _OWN = range(5)
_TERMS = {
    "lin": _SUM,
    "jaccard": _MINIMUM,
    "cosine": _PRODUCT,
    "margin": _PRODUCT,
    "jensen-shannon": _ENTROPY,
    "weeds": _OWN,
}
_LOW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)
_POSTING = np.dtype([("word", np.uint32), ("value", np.float32)])
_AHEAD = 8
_HALVINGS = 14
_HIGHEST_QUOTIENT = 4  # Only for a first guess: a higher one costs time, not exactness.


class Words(NamedTuple):
    rows: Rows  # Positive values.
    ids: Ints  # They name the neighbours and break ties, lowest first.
    crowding: Floats | None = None  # For "margin": each word's mean cosine with its nearest.


class Index(NamedTuple):
    """Candidate words by feature: `features[f]` has `postings[offsets[f]:offsets[f + 1]]`."""

    features: Ints
    offsets: Ints  # One more than needed, so that a feature that no candidate has is an empty row.
    postings: NDArray[Any]
    totals: Floats  # Padded to whole rows of lanes.
    ids: Ints


class _Queries(NamedTuple):
    offsets: Ints
    features: Ints  # Rows of the index, padded for looking ahead.
    values: Floats
    totals: Floats
    ids: Ints


@inlined
def _term(kind: int, x: Any, y: Any) -> Any:
    if kind == _PRODUCT:
        return x * y
    if kind == _SUM:
        return x + y
    if kind == _MINIMUM:
        return np.minimum(x, y)
    if kind == _OWN:
        return x
    return (x * np.log2((x + y) / x) + y * np.log2((x + y) / y)) * np.float32(0.5)


def _scaled(words: Words, measure: str) -> tuple[Floats, Floats]:
    """The values that the measure's term takes, and each word's part of the denominator."""
    rows, is_cosine = words.rows, _TERMS[measure] == _PRODUCT
    word, values = rows.row_of_each_cell(), rows.values.astype(np.float64)
    totals = np.bincount(word, values**2 if is_cosine else values, rows.height)
    if measure not in ("lin", "jaccard"):
        values /= (np.sqrt(totals) if is_cosine else totals)[word]
        totals = np.full(rows.height, 0.5) if words.crowding is None else words.crowding / 2
    return values.astype(np.float32), totals.astype(np.float32)


def _finished(quotients: Floats, measure: str) -> Floats:
    if measure == "jaccard":  # m / (X + Y - m), from m / (X + Y).
        quotients = quotients / (1 - quotients)
    if measure == "margin":  # cos / (cos + crowding), from cos / crowding.
        quotients = quotients / (1 + quotients)
    return np.minimum(quotients, 1)


def shares(pair: Words, measure: str) -> tuple[Ints, Floats]:
    """The features that two words share, and each one's part of their score."""
    values, totals = _scaled(pair, measure)
    middle, features = pair.rows.offsets[1], pair.rows.columns
    shared, x, y = np.intersect1d(features[:middle], features[middle:], return_indices=True)
    terms = _term.py_func(_TERMS[measure], values[x], values[middle + y]) / totals.sum()  # type: ignore[attr-defined]
    return shared, terms * (_finished(terms.sum(), measure) / terms.sum() if len(shared) else 0)


def build_index(candidates: Words, measure: str) -> Index:
    values, totals = _scaled(candidates, measure)
    features, feature = arrays.distinct(arrays.from_numpy(candidates.rows.columns))
    offsets = arrays.offsets_of(np.bincount(feature, minlength=len(features) + 1))
    postings = np.empty(len(values), _POSTING)
    _transpose(candidates.rows.offsets, feature, values, offsets.copy(), postings)
    totals = np.append(totals, np.ones(-len(totals) % LANES, np.float32))
    ids = candidates.ids.astype(np.int64)
    return Index(arrays.to_numpy(features), offsets, postings, totals, ids)


def _queries(words: Words, index: Index, measure: str) -> _Queries:
    own, known = map(arrays.from_numpy, (words.rows.columns, index.features))
    features = np.pad(arrays.positions_in(own, known, len(known)), (0, 2 * _AHEAD))
    values, totals = _scaled(words, measure)
    ids = words.ids.astype(np.int64)
    return _Queries(words.rows.offsets, features.astype(np.uint32), values, totals, ids)


def no_neighbours(words: int, k: int) -> Keys:
    """A heap for each word. A key, a score's bits above an inverted id, sorts as ranks do."""
    return np.zeros((words, k), np.uint64)


def offer(best: Keys, words: Words, index: Index, measure: str) -> None:
    """Update each word's best neighbours with the candidates in `index`."""
    sums = lanes.aligned_rows(len(index.totals) // LANES)
    maxima = lanes.aligned_rows(4 + 2 * best.shape[1] // LANES)
    queries = _queries(words, index, measure)
    _offer(_TERMS[measure], queries, index, sums, sums.view(np.uint32), maxima, best)


def ranked(best: Keys, measure: str) -> Rows:
    """Each word's neighbours' ids and scores, best first."""
    keys = np.sort(best, axis=1)[:, ::-1]
    offsets = arrays.offsets_of(np.count_nonzero(keys, axis=1))
    keys = keys[keys > 0]
    scores = (keys >> _HALF).astype(np.uint32).view(np.float32)
    return Rows(offsets, (_LOW - (keys & _LOW)).astype(np.int64), _finished(scores, measure))


def add_focus(focus: Floats, words: Words, index: Index, measure: str, theta: float) -> None:
    """To each cell, add the word's scores above `theta` with others that have its feature."""
    sums = lanes.aligned_rows(len(index.totals) // LANES)
    queries = _queries(words, index, measure)
    _focus(_TERMS[measure], queries, index, sums, np.float32(theta), focus)


@kernel
def _transpose(offsets: Ints, features: Ints, values: Floats, cursors: Ints, postings: Any) -> None:
    for word in range(len(offsets) - 1):
        for cell in range(offsets[word], offsets[word + 1]):
            posting = postings[cursors[features[cell]]]
            posting.word, posting.value = word, values[cell]
            cursors[features[cell]] += 1


@inlined
def _add_terms(kind: int, queries: _Queries, word: int, index: Index, sums: Floats) -> None:
    features, offsets, postings = queries.features, index.offsets, index.postings
    for cell in range(queries.offsets[word], queries.offsets[word + 1]):
        # Most lists are short, so waiting for their starts would take longer than adding them up.
        prefetch(offsets, features[cell + 2 * _AHEAD])
        coming = offsets[features[cell + _AHEAD]]
        for line in range(4):
            prefetch(postings, coming + 8 * line)
        feature, x = features[cell], queries.values[cell]
        for at in range(np.uint64(offsets[feature]), np.uint64(offsets[feature + 1])):
            sums[postings[at].word] += _term(kind, x, postings[at].value)


@kernel
def _accumulate(kind: int, queries: _Queries, word: int, index: Index, sums: Floats) -> None:
    """With the kind a constant in each branch, each gets a loop of its own with no test in it."""
    if kind == _PRODUCT:
        _add_terms(_PRODUCT, queries, word, index, sums)
    elif kind == _SUM:
        _add_terms(_SUM, queries, word, index, sums)
    else:
        _add_terms(kind, queries, word, index, sums)


@kernel
def _replace_least(heap: Keys, key: np.uint64) -> None:
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += heap[np.uint64(min(child + 1, len(heap) - 1))] < heap[np.uint64(child)]
        if heap[np.uint64(child)] >= key:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at = child
    heap[np.uint64(at)] = key


@kernel
def _divide(sums: Floats, total: float, totals: Floats, maxima: Floats) -> None:
    """Turn sums into quotients, and note the largest of those that are `len(maxima)` apart."""
    for at in range(0, len(maxima), LANES):
        lanes.store(maxima, at, lanes.spread(np.float32(0)))
    at = 0
    for first in range(0, len(sums), LANES):
        below = lanes.add(lanes.load(totals, first), lanes.spread(total))
        quotients = lanes.divide(lanes.load(sums, first), below)
        lanes.store(sums, first, quotients)
        lanes.store(maxima, at, lanes.maximum(lanes.load(maxima, at), quotients))
        at = 0 if at + LANES == len(maxima) else at + LANES


@kernel
def _bar(maxima: Floats, k: int) -> float:
    """Zero, or a quotient that more than k candidates exceed. It spares the heap most of them."""
    bar, step = np.float32(0), np.float32(_HIGHEST_QUOTIENT)
    for _ in range(_HALVINGS):
        step *= np.float32(0.5)
        above = 0
        for at in range(0, len(maxima), LANES):
            above += bit_count(lanes.less_mask(lanes.spread(bar + step), lanes.load(maxima, at)))
        bar += step * np.float32(above > k)
    return bar


@kernel
def _offer(
    kind: int, queries: _Queries, index: Index, sums: Floats, bits: Ints, maxima: Floats, best: Keys
) -> None:
    """`bits` is a view of `sums`."""
    for word in range(len(queries.ids)):
        _accumulate(kind, queries, word, index, sums)
        _divide(sums, queries.totals[word], index.totals, maxima)
        heap = best[word]
        bar = lanes.spread(_bar(maxima, len(heap)))
        for first in range(0, len(sums), LANES):
            passing = lanes.less_mask(bar, lanes.load(sums, first))
            while passing:
                other = np.uint64(first + lowest_bit(passing))
                passing &= passing - np.uint64(1)
                key = np.uint64(bits[other]) << _HALF | (_LOW - np.uint64(index.ids[other]))
                if key > heap[0] and index.ids[other] != queries.ids[word]:
                    _replace_least(heap, key)
            lanes.store(sums, first, lanes.spread(np.float32(0)))


@kernel
def _focus(
    kind: int, queries: _Queries, index: Index, sums: Floats, theta: float, focus: Floats
) -> None:
    for word in range(len(queries.ids)):
        _accumulate(kind, queries, word, index, sums)
        for other in range(len(index.ids)):
            score = sums[other] / (queries.totals[word] + index.totals[other])
            if kind == _MINIMUM:
                score /= np.float32(1) - score
            is_near = (score > theta) & (index.ids[other] != queries.ids[word])
            sums[other] = score * is_near
        for cell in range(queries.offsets[word], queries.offsets[word + 1]):
            feature = queries.features[cell]
            total = 0.0
            for at in range(index.offsets[feature], index.offsets[feature + 1]):
                total += sums[index.postings[np.uint64(at)].word]
            focus[cell] += total
        for other in range(len(sums)):
            sums[other] = 0
