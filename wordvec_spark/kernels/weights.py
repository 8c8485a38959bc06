"""From counts to weights."""

import numpy as np

from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.kernels.jit import kernel


def positive_log_ratios(
    offsets: Ints, columns: Ints, pairs: Ints, word_shares: Floats, window_sizes: Ints
) -> Floats:
    """Dense `max(0, log2(P(X|O) / P(X)))`, where P(X|O) is pairs over the origin's window size."""
    vectors = np.zeros((len(word_shares), len(window_sizes)), np.float32)
    _fill_log_ratios(offsets, columns, pairs, word_shares, window_sizes, vectors)
    return vectors


@kernel
def _fill_log_ratios(
    offsets: Ints, columns: Ints, pairs: Ints, shares: Floats, sizes: Ints, vectors: Floats
) -> None:
    for word in range(len(shares)):
        for cell in range(offsets[word], offsets[word + 1]):
            expected = shares[word] * sizes[columns[cell]]
            if pairs[cell] > expected:
                vectors[word, columns[cell]] = np.log2(pairs[cell] / expected)


@kernel
def scale_counts(
    offsets: Ints, columns: Ints, counts: Ints, row_factors: Floats, column_factors: Floats
) -> None:
    """Multiply each count by both factors, in place. A pair that occurred never rounds to 0."""
    for row in range(len(row_factors)):
        for cell in range(offsets[row], offsets[row + 1]):
            scaled = counts[cell] * row_factors[row] * column_factors[columns[cell]]
            counts[cell] = max(1, int(scaled + 0.5))


def ppmi(pairs: Rows, shares: Floats) -> Rows:
    """`max(0, ln(P(context | word) / P(context)))`, over the contexts that have `shares`."""
    room = len(pairs.columns) + 1
    out = Rows(
        np.zeros(pairs.height + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    )
    _ratios_above_one(*pairs, 1 / shares, *out)
    return Rows(out.offsets, out.columns[: out.offsets[-1]], np.log(out.values[: out.offsets[-1]]))


@kernel
def _ratios_above_one(
    offsets: Ints,
    contexts: Ints,
    counts: Ints,
    rarities: Floats,
    ends: Ints,
    kept: Ints,
    ratios: Floats,
) -> None:
    at = np.uint64(0)
    for word in range(len(offsets) - 1):
        first = last = np.uint64(offsets[word])
        total = 0
        while last < offsets[word + 1] and contexts[last] < len(rarities):  # They are in order.
            total += counts[last]
            last += np.uint64(1)
        for cell in range(first, last):
            kept[at] = contexts[cell]
            ratios[at] = counts[cell] * (1 / total) * rarities[np.uint64(contexts[cell])]
            at += np.uint64(ratios[at] > 1)
        ends[word + 1] = at
