"""The tokenised corpus as stages write and read it: one long stream of ids, cut into shards."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Column, Ints
from wordvec_spark.config import Config
from wordvec_spark.kernels import BOUNDARY, GAP
from wordvec_spark.stages.stage import Job, Result
from wordvec_spark.store.shards import Shard, read_ids, read_words, write_shard
from wordvec_spark.store.tables import Part, Writer

TOKENS_PER_TASK = 40_000_000
_MIN_TOKENS_PER_TASK = 1_000_000


def text_stage(config: Config) -> str:
    """The stage whose shards are the corpus, as the tables are to see it."""
    return "phrased" if config.phrases.words or config.phrases.find else plain_text_stage(config)


def plain_text_stage(config: Config) -> str:
    return "deduplicated" if config.corpus.deduplicate else "tokens"


def save_shard(
    writer: Writer, label: str, ids: Ints, words: pa.Array, annotations: Sequence[pa.Table] = ()
) -> tuple[Shard, int]:
    """Returns the shard and its number of GAP tokens."""
    counts = kernels.tokens.count_words(ids, len(words))
    path = f"{writer.folder}/part-{label}.tokens"
    return write_shard(writer.root, path, ids, words, counts[: len(words)], annotations), int(
        counts[GAP]
    )


def text_result(
    shards: list[Shard],
    statistics: dict[str, Any],
    details: dict[str, Any] | None = None,
    skipped: dict[str, str] | None = None,
) -> Result:
    shards = [shard for shard in shards if shard.length] or shards
    ended_by_next = sum(a.open_tail > 0 and b.opens_with_boundary for a, b in pairwise(shards))
    totals = {
        "tokens": sum(shard.length - shard.boundaries for shard in shards),
        "documents": sum(shard.documents for shard in shards) + ended_by_next,
    }
    parts = [Part(*shard[:3]) for shard in shards]
    return Result(parts, totals | statistics, skipped or {}, (details or {}) | {"shards": shards})


def shards_of(job: Job, stage: str) -> list[Shard]:
    return [Shard(*fields) for fields in job.upstream[stage].details["shards"]]


@dataclass(frozen=True)
class Stretch:
    """A task's share of the corpus, and the margins around it that its windows may reach."""

    root: str
    before: list[tuple[Shard, int, int]]  # A shard, where to start in it, and how many ids.
    shards: list[Shard]
    after: list[tuple[Shard, int, int]]

    def load(self, vocabulary: Column) -> "kernels.windows.Text":
        """The text as positions in `vocabulary`, with a GAP for any other word."""
        spans = [*self.before, *((shard, 0, shard.length) for shard in self.shards), *self.after]
        ids = np.empty(sum(length for *_, length in spans) + 2, np.int32)
        ids[0] = ids[-1] = BOUNDARY
        words = pa.concat_tables(read_words(self.root, shard) for shard, *_ in spans)["word"]
        new_ids = arrays.positions_in(words, vocabulary, missing=GAP).astype(np.int32)
        at = 1
        for shard, start, length in spans:
            span = read_ids(self.root, shard, start, ids[at : at + length])
            kernels.tokens.translate(span, new_ids, span)
            at, new_ids = at + length, new_ids[shard.words :]
        start = 1 + sum(length for *_, length in self.before)
        return kernels.windows.Text(ids, start, start + sum(shard.length for shard in self.shards))


def stretches(
    job: Job, margin: int, stage: str, tokens: int | None = TOKENS_PER_TASK
) -> list[Stretch]:
    """Runs of shards with about so many `tokens` or fewer, or with None, each shard alone.

    Counts are whole numbers, so these may follow the cluster's size: the sums come out equal.
    """
    shards, width = shards_of(job, stage), job.cluster.width
    lengths = np.array([shard.length for shard in shards], np.int64)
    total = int(lengths.sum())
    group = np.arange(len(shards))
    if tokens:
        count = -(-total // tokens)
        count = min(count + -count % width, -(-total // _MIN_TOKENS_PER_TASK))
        # By the shards' midpoints, which shares them out more evenly than their starts would.
        midpoints = arrays.offsets_of(lengths)[:-1] + lengths // 2
        group = midpoints * (job.cluster.partitions or count) // max(total, 1)
    edges = [0, *(np.flatnonzero(np.diff(group)) + 1), len(shards)]
    return [
        Stretch(
            job.folder.root,
            [(s, s.length - n, n) for s, n in _margin(reversed(shards[:first]), margin)][::-1],
            shards[first:last],
            [(s, 0, n) for s, n in _margin(shards[last:], margin)],
        )
        for first, last in pairwise(edges)
    ]


def _margin(neighbours: Iterable[Shard], tokens: int) -> Iterator[tuple[Shard, int]]:
    for shard in neighbours:
        if tokens <= 0:
            return
        yield shard, min(tokens, shard.length)
        tokens -= shard.length
