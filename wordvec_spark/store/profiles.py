"""A table of profiles: for each word, its active features by number, with counts and weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Column, Floats, Ints, Rows
from wordvec_spark.store.manifest import Record
from wordvec_spark.store.tables import Part, Table


class Profiles(NamedTuple):
    words: pa.Array
    tags: pa.Array
    instances: Ints  # Of each word, with any feature.
    weights: Rows
    counts: Ints
    crowding: Floats  # Zero until the stage `crowded` has measured it.

    def columns(self) -> list[pa.Array]:
        features, weights = arrays.from_rows(self.weights)
        return [
            self.words,
            self.tags,
            arrays.from_numpy(self.instances),
            features,
            arrays.lists(self.weights.offsets, self.counts),
            weights,
            arrays.from_numpy(self.crowding),
        ]

    def keep(self, cells: arrays.Flags) -> "Profiles":
        """Only these cells, and only the words that have any."""
        kept = self.weights.keep(cells)
        rows = np.flatnonzero(np.diff(kept.offsets))
        kept = kept._replace(offsets=np.append(kept.offsets[rows], kept.offsets[-1]))
        return Profiles(
            arrays.take(self.words, rows),
            arrays.take(self.tags, rows),
            self.instances[rows],
            kept,
            self.counts[cells],
            self.crowding[rows],
        )

    def compared_by(self, measure: str, ids: Ints) -> "kernels.neighbours.Words":
        """The positive values that a measure compares."""
        rows = (
            self.weights._replace(values=self.counts)
            if measure == "jensen-shannon"
            else self.weights
        )
        crowding = self.crowding if measure == "margin" else None
        return kernels.neighbours.Words(rows.keep(rows.values > 0), ids, crowding)


def as_profiles(table: pa.Table) -> Profiles:
    counts = arrays.to_numpy(arrays.whole(table["counts"]).flatten())
    weights = arrays.to_rows(table["features"], table["weights"])
    return Profiles(
        arrays.whole(table["word"]),
        arrays.whole(table["pos"]),
        arrays.to_numpy(table["instances"]),
        weights,
        counts,
        arrays.to_numpy(table["crowding"]),
    )


def read_profiles(table: Table, parts: Sequence[Part], rows: slice = slice(None)) -> Profiles:
    return as_profiles(pa.concat_tables(map(table.read_part, parts))[rows])


def feature_names(record: Record, terms: Column, features: Ints) -> tuple[pa.Array, pa.Array]:
    """The relation and the context of each feature."""
    relations, contexts = np.divmod(features, len(terms))
    return arrays.take(arrays.strings(record.details["relations"]), relations), arrays.take(
        terms, contexts
    )
