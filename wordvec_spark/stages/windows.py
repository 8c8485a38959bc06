"""The Spark job behind every word-by-word count: count in each stretch, shuffle by rows, merge."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints, Rows
from wordvec_spark.cluster.tasks import Tasks
from wordvec_spark.stages.stage import Job, block_edges
from wordvec_spark.stages.text import TOKENS_PER_TASK, Stretch, stretches
from wordvec_spark.store.tables import Table

T = TypeVar("T")

_PAIRS_PER_TASK = 800_000_000
_MAX_BLOCK_ROWS = 1 << 16  # `svd` makes a dense row of each.


def count_windows(
    job: Job,
    text: str,
    vocabulary: Table,
    left: Ints,
    right: Ints,
    finish: Callable[[int, slice, Rows], T],
    by_position: bool = False,
) -> Tasks[T]:
    """`finish` is given each block's number, its rows of the vocabulary, and their counts."""
    places = len(left) + len(right)
    width = vocabulary.rows * (places if by_position else 1)
    most_cells = np.minimum(arrays.to_numpy(vocabulary.column("count")) * places, width)
    limit = job.config.run.block_cells // (4 if by_position else 1)
    edges = block_edges(np.maximum(most_cells, limit // _MAX_BLOCK_ROWS), limit)

    def count(stretch: Stretch) -> Iterator[tuple[int, bytes]]:
        ids = stretch.load(vocabulary.column("word"))
        return enumerate(kernels.windows.count_pairs(ids, edges, left, right, by_position))

    def merge(block: int, pieces: list[bytes]) -> Rows:
        return kernels.rows.merge(pieces, edges[block + 1] - edges[block], width)

    def combine(block: int, pieces: list[bytes]) -> bytes:
        return kernels.rows.pack(merge(block, pieces), width)

    # A task holds all the counts that it makes, so wider windows get shorter stretches.
    tokens = min(TOKENS_PER_TASK, _PAIRS_PER_TASK // places)
    tasks = job.cluster.tasks(stretches(job, max(len(left), len(right)), text, tokens))
    return tasks.shuffle(count, len(edges) - 1, combine).map(
        lambda block: finish(block[0], slice(*edges[block[0] : block[0] + 2]), merge(*block))
    )
