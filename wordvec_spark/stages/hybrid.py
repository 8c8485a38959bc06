"""`hybrid`: what the corpus knows and what the dictionary knows, in one space.

One task finds the common space and another the links. Then tasks project blocks of rows into that
space, move blocks of columns along the links, and write blocks of rows.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays
from wordvec_spark.arrays import Floats, Ints, Rows, unit_rows
from wordvec_spark.cluster.worker import one_thread
from wordvec_spark.config import Config
from wordvec_spark.kernels import LANES
from wordvec_spark.stages.stage import Job, Result, Stage, even_edges
from wordvec_spark.store import scratch
from wordvec_spark.store.senses import read_senses
from wordvec_spark.store.tables import Part, Table

_COMMON_WORDS = 30_000  # The space is fitted to these.
_MIN_DISTANCE_WEIGHT = 0.02
_MIN_VARIANCE = 1e-3  # Relative to the mean. Whitening would blow weaker directions up from noise.

# Whether it is from the corpus, its rows among all words, and some columns of their vectors.
Piece = tuple[bool, Ints, Floats]


def settings(config: Config) -> dict[str, Any]:
    return {"without": sorted(set(config.hybrid.without))}


def _axes(sample: Floats, count: int, whitening: float) -> Floats:
    """The strongest `count` directions, each divided by its variance to the power `whitening`."""
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
    usual = max(variances.mean(), 1e-12)
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(variances))])
    axes *= np.maximum(variances / usual, _MIN_VARIANCE) ** -whitening
    return np.pad(axes, ((0, 0), (0, count - len(variances)))).astype(np.float32)


def _vectors_of(table: Table, wanted: pa.Array, width: int) -> Floats:
    """Zeros for the words that the table lacks."""
    vectors = np.zeros((len(wanted), width), np.float32)
    for part in table.parts:
        rows = arrays.positions_in(table.read_part(part, ["word"])["word"], wanted)
        if (rows >= 0).any():
            vectors[rows[rows >= 0]] = arrays.to_matrix(table.read_part(part, ["vector"])[0])[
                rows >= 0
            ]
    return vectors


def run(job: Job) -> Result:
    writer, forms, without = job.writer, job.table("forms"), job.settings["without"]
    vocabulary, graph, senses, svd, distance = map(
        job.table, ("vocabulary", "graph", "senses", "svd", "distance")
    )
    width, origins = (job.upstream[name].statistics["dimensions"] for name in ("svd", "distance"))

    def all_words() -> pa.Array:
        return pa.concat_arrays(
            [*vocabulary.column("word").chunks, *graph.column("word").chunks]
        ).unique()

    def recipe() -> tuple[dict[str, float], float]:
        """A dictionary is trusted with the space as far as it covers the common words."""
        from wordvec_spark.joining import WEIGHTS

        common = vocabulary.column("word")[:_COMMON_WORDS]
        covered = float(np.mean(arrays.positions_in(common, distance.column("word")) >= 0))
        trust = min(1, 2 * covered) ** 2 * min(1, origins / width)
        weights = WEIGHTS | {"distance": max(trust * WEIGHTS["distance"], _MIN_DISTANCE_WEIGHT)}
        return weights | dict.fromkeys(without, 0.0), trust

    def find_space() -> str:
        (weights, trust), common = recipe(), arrays.whole(vocabulary.column("word")[:_COMMON_WORDS])
        corpus, distances = (
            unit_rows(_vectors_of(svd, common, width)),
            _vectors_of(distance, common, origins),
        )
        distance_axes = _axes(distances, width, 0.5)
        both = np.hstack([corpus, weights["distance"] * unit_rows(distances @ distance_axes)])
        axes = _axes(both, width, 0.5 * trust)
        return scratch.save(
            writer, (0,), axes[:width], distance_axes, weights["distance"] * axes[width:]
        )

    def find_links() -> tuple[str, int]:
        from wordvec_spark.joining import find_links

        words, (weights, _) = all_words(), recipe()
        counts = arrays.to_numpy(vocabulary.column("count"))
        has_distance = weights["distance"] * (
            arrays.positions_in(words, distance.column("word")) >= 0
        )
        links = find_links(
            words, counts, forms.column("word"), read_senses(senses), has_distance, weights
        )
        return scratch.save(writer, (1,), *(array for rows in links for array in rows)), len(words)

    def alone(work: Any) -> Any:
        with one_thread():
            return work()

    space, (links_path, size) = job.cluster.tasks([find_space, find_links]).collect(alone)
    edges = even_edges(size, width, job.config.run.block_cells // 2)
    column_blocks = -(-width // LANES)

    def project(task: tuple[Table, Part]) -> Iterator[tuple[int, Piece]]:
        table, stored = task[0], task[0].read_part(task[1])
        corpus_axes, distance_axes, joint_axes = scratch.load(space, 3)
        vectors, is_corpus = arrays.to_matrix(stored["vector"]), table.name == "svd"
        with one_thread():
            vectors = (
                unit_rows(vectors) @ corpus_axes
                if is_corpus
                else unit_rows(vectors @ distance_axes) @ joint_axes
            )
        rows = arrays.positions_in(stored["word"], all_words())
        for block in range(column_blocks):
            yield block, (is_corpus, rows, vectors[:, block * LANES : (block + 1) * LANES].copy())

    def move(block: tuple[int, list[Piece]]) -> Iterator[tuple[int, tuple[int, Floats]]]:
        from wordvec_spark.joining import Links, join

        stored = iter(scratch.load(links_path, 3 * len(Links._fields)))
        links = Links(*map(Rows, stored, stored, stored))
        distances, corpus = np.zeros((2, size, block[1][0][2].shape[1]), np.float32)
        for is_corpus, rows, vectors in block[1]:
            (corpus if is_corpus else distances)[rows] = vectors
        joined = join(links, corpus[: vocabulary.rows], distances)
        # Averaging gives all words a common part, which would lift every cosine.
        centre = joined[: min(_COMMON_WORDS, vocabulary.rows)].mean(axis=0, dtype=np.float64)
        joined -= (joined != 0) * (recipe()[1] * centre).astype(np.float32)
        for index, (start, stop) in enumerate(pairwise(edges)):
            yield index, (block[0], joined[start:stop].copy())

    def write(block: tuple[int, list[tuple[int, Floats]]]) -> tuple[Part, int]:
        vectors = unit_rows(arrays.side_by_side(block[1]))
        words = all_words()[edges[block[0]] : edges[block[0] + 1]]
        return writer.write(block[0], words, arrays.from_matrix(vectors)), int(
            (~vectors.any(axis=1)).sum()
        )

    tasks = job.cluster.tasks(
        [(table, part) for table in (distance, svd) for part in table.parts if part.rows]
    )
    written = tasks.shuffle(project, column_blocks).shuffle(move, len(edges) - 1).collect(write)
    parts, blanks = zip(*sorted(written), strict=True)
    return Result(parts, {"dimensions": width, "words_without_evidence": sum(blanks)})


STAGE = Stage(
    "hybrid", run, lambda _: ["svd", "distance", "vocabulary", "forms", "graph", "senses"], settings
)
