"""`thesaurus`: each word's exact nearest neighbours among the words of its part of speech.

A task holds one block of words and passes the blocks of candidates by it one at a time, so neither
the whole feature matrix nor all pairs are ever in memory.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints, Rows
from wordvec_spark.config import Config
from wordvec_spark.stages.instances import ALL_TAGS
from wordvec_spark.stages.stage import Job, Result, Stage, group_parts
from wordvec_spark.store.profiles import Profiles, read_profiles
from wordvec_spark.store.tables import Part

T = TypeVar("T")

# Similarities above these make a word's neighbourhood. The first three are the paper's.
_RFF_THRESHOLDS = {
    "lin": 0.04,
    "jaccard": 0.02,
    "cosine": 0.01,
    "jensen-shannon": 0.04,
    "weeds": 0.04,
}
_SOURCES = {"lin98": "profiles", "rff": "focused"}
_MAX_NEIGHBOURS_PER_TASK = 4_000_000


def _compare(
    job: Job,
    source: str,
    finish: Callable[
        [int, Profiles, Rows, Ints, Iterator["kernels.neighbours.Index"], pa.Array], T
    ],
) -> list[T]:
    """For each block of words, call `finish` with its number, its profiles, those as rows and ids,
    the candidates' indexes, and the words that ids stand for."""
    record, table, measure = job.upstream[source], job.table(source), job.config.thesaurus.measure
    cells = job.config.run.block_cells
    candidates = group_parts(record, cells // 2)
    work = []
    for parts in group_parts(record, cells // 8):
        rows = sum(part.rows for part in parts)
        step = min(
            max(1000, -(-rows // 2)) if len(candidates) == 1 else rows + 1,
            _MAX_NEIGHBOURS_PER_TASK // job.config.thesaurus.top_k,
        )
        work += [(parts, slice(first, first + step)) for first in range(0, max(rows, 1), step)]

    def task(numbered: tuple[int, tuple[list[Part], slice]]) -> T:
        block, (parts, rows) = numbered
        alphabet = arrays.sorted_words(table.column("word").unique())

        def comparable(profiles: Profiles) -> tuple[Rows, Ints]:
            # With the tag in each feature, words of different tags share nothing.
            values = profiles.compared_by(measure)
            tags = arrays.positions_in(profiles.tags, arrays.strings(ALL_TAGS))
            features = values.columns * len(ALL_TAGS) + tags[values.row_of_each_cell()]
            return values._replace(columns=features), arrays.positions_in(profiles.words, alphabet)

        own = read_profiles(table, parts, rows)
        indexes = (
            kernels.neighbours.build_index(*comparable(read_profiles(table, parts)), measure)
            for parts in candidates
        )
        return finish(block, own, *comparable(own), indexes, alphabet)

    return job.cluster.tasks(list(enumerate(work))).collect(task)


def run(job: Job) -> Result:
    how, writer = job.config.thesaurus, job.writer

    def write(
        block: int, own: Profiles, rows: Rows, ids: Ints, indexes: Iterator[Any], alphabet: pa.Array
    ) -> Part:
        best = kernels.neighbours.no_neighbours(rows.height, how.top_k)
        for index in indexes:
            kernels.neighbours.offer(best, rows, ids, index, how.measure)
        found = kernels.neighbours.ranked(best, how.measure)
        word = found.row_of_each_cell()
        ranks = (np.arange(len(word)) - found.offsets[word] + 1).astype(np.int32)
        return writer.write(
            block,
            *(arrays.take(column, word) for column in (own.words, own.tags)),
            arrays.from_numpy(ranks),
            arrays.take(alphabet, found.columns),
            arrays.from_numpy(found.values),
        )

    source = _SOURCES[how.method]
    return Result(
        _compare(job, source, write), {"words": job.table(source).rows, "profiles": source}
    )


def focus(job: Job) -> Result:
    """Relative feature focus: a feature weighs as much as the word's neighbours that share it."""
    how, writer, theta = job.config.thesaurus, job.writer, job.settings["rff_threshold"]

    def write(
        block: int, own: Profiles, rows: Rows, ids: Ints, indexes: Iterator[Any], _: pa.Array
    ) -> tuple[Part, int]:
        weights = np.zeros(len(rows.columns))
        for index in indexes:
            kernels.neighbours.add_focus(weights, rows, ids, index, how.measure, theta)
        if len(weights) < len(own.counts):
            own = own.keep(own.weights.values > 0)
        own = own._replace(weights=own.weights._replace(values=weights.astype(np.float32)))
        own = own.keep((own.weights.ranks() <= how.rff_features) & (weights > 0))
        return writer.write(block, *own.columns()), len(own.counts)

    parts, cells = zip(*_compare(job, "profiles", write), strict=True)
    details = job.upstream["profiles"].details | {"cells": cells}
    return Result(parts, {"active_features": sum(cells)}, details=details)


def _focus_settings(config: Config) -> dict[str, Any]:
    how = config.thesaurus
    theta = _RFF_THRESHOLDS[how.measure] if how.rff_threshold is None else how.rff_threshold
    return how.pick("measure", "rff_features") | {"rff_threshold": theta}


FOCUSED = Stage("focused", focus, lambda _: ["profiles"], _focus_settings)
STAGE = Stage(
    "thesaurus",
    run,
    lambda config: [_SOURCES[config.thesaurus.method], "features"],
    lambda config: config.thesaurus.pick("method", "measure", "top_k"),
)
