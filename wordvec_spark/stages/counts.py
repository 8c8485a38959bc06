"""`counts`: how often each word occurs near each other word."""

import math

import numpy as np

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints, Rows
from wordvec_spark.config import Counts
from wordvec_spark.frequencies import keep_shares
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.text import text_stage
from wordvec_spark.stages.windows import count_windows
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


def run(job: Job) -> Result:
    how, writer, vocabulary = job.config.counts, job.writer, job.table("vocabulary")
    tokens = job.upstream["vocabulary"].statistics["tokens"]
    weights = distance_weights(how)
    left = weights[: 0 if how.side == "right" else None]
    right = weights[: 0 if how.side == "left" else None]
    finer = max(1, _SUBSAMPLE_SCALE // int(weights[0])) if how.subsample else 1

    def write(block: int, rows: slice, pairs: Rows) -> tuple[Part, int]:
        words = vocabulary.read()
        if how.subsample:
            kept = keep_shares(arrays.to_numpy(words["count"]), tokens, how.subsample)
            kernels.weights.scale_counts(*pairs, kept[rows] * finer, kept)
        return writer.write(block, words["word"][rows], *arrays.from_rows(pairs)), len(
            pairs.columns
        )

    counted = count_windows(job, text_stage(job.config), vocabulary, left, right, write)
    parts, cells = zip(*sorted(counted.results()), strict=True)
    return Result(
        parts, {"cells": sum(cells), "scale": int(weights[0]) * finer}, details={"cells": cells}
    )


STAGE = Stage(
    "counts",
    run,
    lambda config: [text_stage(config), "vocabulary"],
    lambda config: dict(config.counts),
)
