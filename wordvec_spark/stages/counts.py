"""`counts`: how often each word occurs near each other word."""

import math
from collections.abc import Iterator

import numpy as np

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.config import Counts
from wordvec_spark.stages.stage import Job, Result, Stage, block_edges
from wordvec_spark.stages.text import Stretch, stretches, text_stage
from wordvec_spark.store.tables import Part

# Divisible by every distance up to 16, which makes the usual harmonic weights exact.
_MAX_HARMONIC_SCALE = math.lcm(*range(1, 17))
_SUBSAMPLE_SCALE = 1 << 16


def distance_weights(how: Counts) -> Ints:
    """Whole-number weights for distances 1, 2, ... The first is the scale: it stands for 1."""
    distances = np.arange(1, how.window + 1)
    if how.weighting == "flat":
        return np.ones_like(distances)
    if how.weighting == "linear":
        return how.window + 1 - distances
    scale = min(math.lcm(*distances.tolist()), _MAX_HARMONIC_SCALE)
    return np.rint(scale / distances).astype(np.int64)


def keep_shares(counts: Ints, tokens: int, threshold: float) -> Floats:
    """The share of each word's tokens that word2vec's subsampling would keep on average."""
    shares: Floats = np.minimum(1, np.sqrt(threshold * tokens / counts))
    return shares


def run(job: Job) -> Result:
    how, writer, vocabulary = job.config.counts, job.writer, job.table("vocabulary")
    size, tokens = vocabulary.rows, job.upstream["vocabulary"].statistics["tokens"]
    weights = distance_weights(how)
    left = weights[: 0 if how.side == "right" else None]
    right = weights[: 0 if how.side == "left" else None]
    finer = max(1, _SUBSAMPLE_SCALE // int(weights[0])) if how.subsample else 1
    most_cells = np.minimum(
        arrays.to_numpy(vocabulary.column("count")) * (len(left) + len(right)), size
    )
    edges = block_edges(most_cells, job.config.run.block_cells)

    def count(stretch: Stretch) -> Iterator[tuple[int, bytes]]:
        text = stretch.load(vocabulary.column("word"))
        return enumerate(kernels.windows.count_pairs(text, edges, left, right))

    def merge(block: int, pieces: list[bytes]) -> Rows:
        return kernels.rows.merge(pieces, edges[block + 1] - edges[block], size)

    def write(block: tuple[int, list[bytes]]) -> tuple[Part, int]:
        pairs, words = merge(*block), vocabulary.read()
        rows = slice(edges[block[0]], edges[block[0] + 1])
        if how.subsample:
            kept = keep_shares(arrays.to_numpy(words["count"]), tokens, how.subsample)
            kernels.weights.scale_counts(*pairs, kept[rows] * finer, kept)
        return writer.write(block[0], words["word"][rows], *arrays.from_rows(pairs)), len(
            pairs.columns
        )

    counted = job.cluster.tasks(stretches(job, how.window)).shuffle(
        count, len(edges) - 1, lambda *block: kernels.rows.pack(merge(*block), size)
    )
    parts, cells = zip(*sorted(counted.collect(write)), strict=True)
    return Result(parts, {"cells": sum(cells), "scale": int(weights[0]) * finer})


STAGE = Stage(
    "counts",
    run,
    lambda config: [text_stage(config), "vocabulary"],
    lambda config: dict(config.counts),
)
