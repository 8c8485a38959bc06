"""Sum counts by word across tasks, so that no process holds every different word of a corpus."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints

Tally = tuple[pa.Array, Ints]

_WORDS_PER_BUCKET = 4_000_000


def bucket_count(words: int) -> int:
    return 1 + words // _WORDS_PER_BUCKET


def concatenated(tallies: Sequence[Tally]) -> Tally:
    words = pa.concat_arrays([arrays.strings([]), *(words for words, _ in tallies)])
    return words, np.concatenate([np.empty(0, np.int64), *(counts for _, counts in tallies)])


def summed(tallies: Sequence[Tally]) -> Tally:
    words, counts = concatenated(tallies)
    ids, different = kernels.numbering.number_words(words)
    totals = np.zeros(len(different), np.int64)
    np.add.at(totals, ids, counts)
    return different, totals


def by_bucket(tally: Tally, buckets: int) -> Iterator[tuple[int, Tally]]:
    words, _counts = tally
    bucket_of = (kernels.numbering.hash_words(words) % np.uint64(buckets)).astype(np.int32)
    order = np.argsort(bucket_of, kind="stable")
    edges = np.searchsorted(bucket_of[order], np.arange(buckets + 1))
    for bucket in range(buckets):
        yield bucket, select(tally, order[edges[bucket] : edges[bucket + 1]])


def select(tally: Tally, positions: Ints) -> Tally:
    return arrays.take(tally[0], positions), tally[1][positions]


def commonest(tally: Tally, limit: int, min_count: int = 1) -> Tally:
    """By falling count, then by word."""
    tally = select(tally, np.flatnonzero(tally[1] >= min_count))
    return select(tally, arrays.by_falling_count(*tally)[:limit])
