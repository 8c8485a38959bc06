"""`cooccurrence`: how much likelier each word is near each origin than anywhere."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints, Rows
from wordvec_spark.config import Config
from wordvec_spark.stages.stage import Job, Result, Stage, even_edges
from wordvec_spark.stages.text import Stretch, stretches, text_stage
from wordvec_spark.store.tables import Part

# The number of positions in each origin's windows, and packed word-by-origin pair counts.
Piece = tuple[Ints, bytes]


def needs(config: Config) -> list[str]:
    return [text_stage(config), "vocabulary", "origins", *["graph"] * bool(config.dictionary.paths)]


def run(job: Job) -> Result:
    window, writer = job.config.cooccurrence.window, job.writer
    vocabulary, origins = job.table("vocabulary"), job.table("origins")
    tokens = job.upstream["vocabulary"].statistics["tokens"]
    stop_words = job.upstream["vocabulary"].settings["stop_words"]
    width = origins.rows
    edges = even_edges(vocabulary.rows, width, job.config.run.block_cells // 2)

    def count(stretch: Stretch) -> Iterator[tuple[int, Piece]]:
        words, origin_words = arrays.whole(vocabulary.column("word")), origins.column("word")
        # An origin that is too rare for the vocabulary has no row, but it still has its column.
        left_out = pa.concat_arrays([words, arrays.strings(stop_words)])
        rare = arrays.take(
            origin_words, np.flatnonzero(arrays.positions_in(origin_words, left_out) < 0)
        )
        words = pa.concat_arrays([words, rare])
        origin_of_word = arrays.positions_in(words, origin_words).astype(np.int32)
        sizes, pieces = kernels.windows.count_origins(
            stretch.load(words), edges, origin_of_word, width, window
        )
        for block, piece in enumerate(pieces):
            yield block, (sizes, piece)

    def merge(block: int, pieces: list[Piece]) -> tuple[Ints, Rows]:
        sizes, packed = zip(*pieces, strict=True)
        height = edges[block + 1] - edges[block]
        return np.sum(sizes, axis=0), kernels.rows.merge(packed, height, width)

    def combine(block: int, pieces: list[Piece]) -> Piece:
        sizes, pairs = merge(block, pieces)
        return sizes, kernels.rows.pack(pairs, width)

    def write(block: tuple[int, list[Piece]]) -> tuple[Part, int]:
        sizes, pairs = merge(*block)
        words = vocabulary.read()[edges[block[0]] : edges[block[0] + 1]]
        shares = arrays.to_numpy(words["count"]) / tokens
        vectors = kernels.weights.positive_log_ratios(*pairs, shares, sizes)
        return writer.write(block[0], words["word"], arrays.from_matrix(vectors)), len(
            pairs.columns
        )

    counted = job.cluster.tasks(stretches(job, window, text_stage(job.config))).shuffle(
        count, len(edges) - 1, combine
    )
    parts, pairs = zip(*sorted(counted.collect(write)), strict=True)
    statistics = {
        "dimensions": width,
        "share_of_pairs_seen": sum(pairs) / (vocabulary.rows * width),
    }
    if "graph" in job.upstream:
        statistics["share_of_head_words_seen"] = _share_of_head_words(job)
    return Result(parts, statistics)


def _share_of_head_words(job: Job) -> float:
    heads, vocabulary = job.table("graph"), job.table("vocabulary")

    def measure(_: int) -> float:
        return float(
            np.mean(arrays.positions_in(heads.column("word"), vocabulary.column("word")) >= 0)
        )

    return job.cluster.tasks([0]).collect(measure)[0]


STAGE = Stage("cooccurrence", run, needs, lambda config: dict(config.cooccurrence))
