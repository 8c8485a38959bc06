"""`thesaurus`: each word's exact nearest neighbours among the words of its part of speech.

A task holds one block of words and passes the blocks of candidates by it one at a time, so neither
the whole feature matrix nor all pairs are ever in memory.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Rows
from wordvec_spark.config import Config
from wordvec_spark.stages.instances import ALL_TAGS
from wordvec_spark.stages.stage import Job, Result, Stage, group_parts
from wordvec_spark.store.profiles import Profiles, read_profiles
from wordvec_spark.store.tables import Part, Table

# Similarities above these make a word's neighbourhood. The paper gives 0.04 for Lin's measure.
_RFF_THRESHOLDS = {"jaccard": 0.02, "cosine": 0.01}
_SOURCES = {"lin98": "profiles", "rff": "focused", "blend": "crowded"}
_CROWD = 10
_CROWD_SAMPLE = 40_000  # Among twice as many words or more, a sample shows a hub as well.
_MIN_CROWDING = 1e-3
_MAX_NEIGHBOURS_PER_TASK = 4_000_000
_MIN_WORDS_PER_TASK = 1000


@dataclass(frozen=True)
class Block:
    """Some words, and the means to compare them with all."""

    number: int
    table: Table
    parts: list[Part]
    rows: slice
    candidates: list[list[Part]]
    measure: str
    one_in: int = 1  # Compare with only this part of the words, chosen by their spelling.

    @cached_property
    def profiles(self) -> Profiles:
        return read_profiles(self.table, self.parts, self.rows)

    @cached_property
    def alphabet(self) -> pa.Array:
        """The words that ids stand for."""
        return arrays.sorted_words(self.table.column("word").unique())

    def comparable(self, profiles: Profiles) -> "kernels.neighbours.Words":
        words = profiles.compared_by(
            self.measure, arrays.positions_in(profiles.words, self.alphabet)
        )
        # With the tag in each feature, words of different tags share nothing.
        tags = arrays.positions_in(profiles.tags, arrays.strings(ALL_TAGS))
        features = words.rows.columns * len(ALL_TAGS) + tags[words.rows.row_of_each_cell()]
        return words._replace(rows=words.rows._replace(columns=features))

    def indexes(self) -> Iterator["kernels.neighbours.Index"]:
        for parts in self.candidates:
            others = read_profiles(self.table, parts)
            if self.one_in > 1:
                chosen = kernels.numbering.hash_words(others.words) % np.uint64(self.one_in) == 0
                others = others.keep(chosen[others.weights.row_of_each_cell()])
            yield kernels.neighbours.build_index(self.comparable(others), self.measure)

    def nearest(self, k: int) -> Rows:
        words = self.comparable(self.profiles)
        best = kernels.neighbours.no_neighbours(words.rows.height, k)
        for index in self.indexes():
            kernels.neighbours.offer(best, words, index, self.measure)
        return kernels.neighbours.ranked(best, self.measure)


def _blocks(job: Job, source: str, measure: str, k: int) -> list[Block]:
    record, cells = job.upstream[source], job.config.run.block_cells
    groups, candidates = group_parts(record, cells // 4), group_parts(record, cells // 2)
    table, blocks = job.table(source), list[Block]()
    for parts in groups:
        rows = max(sum(part.rows for part in parts), 1)
        step = max(_MIN_WORDS_PER_TASK, -(-rows // 2)) if len(groups) == 1 else rows
        step = min(step, _MAX_NEIGHBOURS_PER_TASK // k)
        for own in (slice(first, first + step) for first in range(0, rows, step)):
            blocks.append(Block(len(blocks), table, parts, own, candidates, measure))
    return blocks


def run(job: Job) -> Result:
    k, writer, source = job.config.thesaurus.top_k, job.writer, _SOURCES[job.settings["method"]]

    def write(block: Block) -> Part:
        found = block.nearest(k)
        word = found.row_of_each_cell()
        ranks = (np.arange(len(word)) - found.offsets[word] + 1).astype(np.int32)
        return writer.write(
            block.number,
            *(arrays.take(column, word) for column in (block.profiles.words, block.profiles.tags)),
            arrays.from_numpy(ranks),
            arrays.take(block.alphabet, found.columns),
            arrays.from_numpy(found.values),
        )

    parts = job.cluster.tasks(_blocks(job, source, job.settings["measure"], k)).collect(write)
    return Result(parts, {"words": job.table(source).rows, "profiles": source})


def _rewrite(job: Job, measure: str, change: Callable[[Block], Profiles]) -> Result:
    [source], writer = job.upstream, job.writer

    def write(block: Block) -> tuple[Part, int]:
        profiles = change(block)
        return writer.write(block.number, *profiles.columns()), len(profiles.counts)

    parts, cells = zip(
        *job.cluster.tasks(_blocks(job, source, measure, _CROWD)).collect(write), strict=True
    )
    details = job.upstream[source].details | {"cells": cells}
    return Result(parts, {"active_features": sum(cells)}, details=details)


def focus(job: Job) -> Result:
    """Relative feature focus: a feature weighs as much as the word's neighbours that share it."""
    measure, theta, kept = (
        job.settings[key] for key in ("measure", "rff_threshold", "rff_features")
    )

    def reweigh(block: Block) -> Profiles:
        own = block.profiles
        if measure != "jensen-shannon":
            own = own.keep(own.weights.values > 0)
        words, weights = block.comparable(own), np.zeros(len(own.counts))
        for index in block.indexes():
            kernels.neighbours.add_focus(weights, words, index, measure, theta)
        own = own._replace(weights=own.weights._replace(values=weights.astype(np.float32)))
        return own.keep((own.weights.ranks() <= kept) & (weights > 0))

    return _rewrite(job, measure, reweigh)


def measure_crowding(job: Job) -> Result:
    """A hub is close to many words. Its mean cosine with its nearest is what a score must beat."""
    one_in = job.table("blended").rows // _CROWD_SAMPLE

    def measure(block: Block) -> Profiles:
        found = replace(block, one_in=one_in).nearest(_CROWD)
        sums = np.bincount(found.row_of_each_cell(), found.values, found.height)
        crowding = np.maximum(sums / _CROWD, _MIN_CROWDING)
        return block.profiles._replace(crowding=crowding.astype(np.float32))

    return _rewrite(job, "cosine", measure)


def _focus_settings(config: Config) -> dict[str, Any]:
    how, measure = config.thesaurus, config.thesaurus.chosen["measure"]
    theta = _RFF_THRESHOLDS.get(measure, 0.04) if how.rff_threshold is None else how.rff_threshold
    return {"measure": measure, "rff_threshold": theta, "rff_features": how.rff_features}


FOCUSED = Stage("focused", focus, lambda _: ["profiles"], _focus_settings)
CROWDED = Stage("crowded", measure_crowding, lambda _: ["blended"])
STAGE = Stage(
    "thesaurus",
    run,
    lambda config: [_SOURCES[config.thesaurus.chosen["method"]], "features"],
    lambda config: config.thesaurus.chosen | config.thesaurus.pick("top_k"),
)
