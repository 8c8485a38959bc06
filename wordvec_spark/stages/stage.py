"""What a stage declares, what it is given, and what it hands back."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from wordvec_spark import arrays
from wordvec_spark.arrays import Ints
from wordvec_spark.cluster.tasks import Cluster
from wordvec_spark.config import Config
from wordvec_spark.formats.listing import Listing
from wordvec_spark.store.folder import Folder
from wordvec_spark.store.manifest import Record
from wordvec_spark.store.tables import Part, Table, Writer

log = logging.getLogger("wordvec_spark")


@dataclass(frozen=True)
class Job:
    config: Config
    settings: dict[str, Any]
    cluster: Cluster
    folder: Folder
    writer: Writer
    upstream: dict[str, Record]
    listing: Listing

    def table(self, name: str) -> Table:
        return self.upstream[name].table(self.folder.root)


@dataclass(frozen=True)
class Result:
    parts: Iterable[Part]
    statistics: dict[str, Any] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Stage:
    """A stage's fingerprint covers `version`, `settings`, its input files and what it `needs`."""

    name: str
    run: Callable[[Job], Result]
    needs: Callable[[Config], Sequence[str]] = lambda _: ()
    settings: Callable[[Config], dict[str, Any]] = lambda _: {}
    reads: Callable[[Config], str | None] = lambda _: None  # The kind of the user's files, if any.
    version: int = 1  # Raise it whenever the same input would give another result.


def block_edges(costs: Ints, limit: int) -> Ints:
    """Cut rows into at least one run, each costing about `limit` or less.

    Block i is rows `edges[i]` to `edges[i + 1]`. Cut by the data and never by the cluster's size,
    blocks give the same files everywhere.
    """
    before = arrays.offsets_of(costs)[:-1]
    cuts = np.flatnonzero(np.diff(before // limit)) + 1
    return np.concatenate([[0], cuts, [len(costs)]])


def even_edges(rows: int, width: int, limit: int) -> Ints:
    return block_edges(np.full(rows, max(width, 1)), limit)


def group_parts(record: Record, limit: int) -> list[list[Part]]:
    """A sparse table's parts, in runs of about `limit` cells."""
    edges = block_edges(np.array(record.details["cells"]), limit)
    return [record.parts[first:last] for first, last in pairwise(edges)]
