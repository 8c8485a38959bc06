"""From counts to weights."""

import numpy as np

from wordvec_spark.arrays import Floats, Ints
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
