"""`hybrid`: what the corpus knows and what the dictionary knows, in one space.

One task finds the common space and another the links. Then tasks project blocks of rows into that
space, move blocks of columns along the links, and write blocks of rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, joining
from wordvec_spark.arrays import Floats, Ints, Rows, unit_rows
from wordvec_spark.cluster.worker import one_thread
from wordvec_spark.config import Config
from wordvec_spark.kernels import LANES
from wordvec_spark.stages.stage import Job, Result, Stage, even_edges
from wordvec_spark.store import scratch
from wordvec_spark.store.senses import read_senses
from wordvec_spark.store.tables import Part, Table

_NEEDS = ("svd", "distance", "vocabulary", "forms", "graph", "senses")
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


@dataclass(frozen=True)
class Sources:
    vocabulary: Table
    forms: Table
    svd: Table
    graph: Table
    senses: Table
    distance: Table
    width: int
    origins: int
    without: list[str]

    def words(self) -> pa.Array:
        """The corpus's, then the other head words."""
        chunks = [*self.vocabulary.column("word").chunks, *self.graph.column("word").chunks]
        return pa.concat_arrays(chunks).unique()

    def common_words(self) -> pa.Array:
        return arrays.whole(self.vocabulary.column("word")[:_COMMON_WORDS])

    def antonyms(self) -> pa.Array:
        """The first word of each sense that has an antonym, and then those of the antonyms."""
        senses = read_senses(self.senses)
        pairs = np.stack(senses.links("antonym"))[:, :_COMMON_WORDS]
        return arrays.take(senses.words, np.searchsorted(senses.sense_of_word[:-1], pairs.ravel()))

    def trust(self) -> float:
        """A dictionary may shape the whole space as far as it covers the common words."""
        covered = arrays.positions_in(self.common_words(), self.distance.column("word")) >= 0
        return min(1, 2 * float(covered.mean())) ** 2 * min(1, self.origins / self.width)

    def weights(self) -> dict[str, float]:
        distance = max(self.trust() * joining.WEIGHTS["distance"], _MIN_DISTANCE_WEIGHT)
        return joining.WEIGHTS | {"distance": distance} | dict.fromkeys(self.without, 0.0)


def _find_space(sources: Sources) -> list[Floats]:
    """The maps from `svd` to the space, from `distance` to its components, and from those on."""
    common, width, weight = sources.common_words(), sources.width, sources.weights()["distance"]
    words, rows = arrays.distinct(pa.concat_arrays([common, sources.antonyms()]))
    corpus = unit_rows(_vectors_of(sources.svd, words, width))
    distances = _vectors_of(sources.distance, words, sources.origins)
    with one_thread():
        components = _axes(distances[: len(common)], width, 0.5)
        both = np.hstack([corpus, weight * unit_rows(distances @ components)])
        axes = _axes(both[: len(common)], width, 0.5 * sources.trust())
        first, second = np.split(unit_rows(both[rows[len(common) :]] @ axes), 2)
        axes = axes @ joining.stretch(
            first - second, sources.trust() * sources.weights()["stretch"]
        )
    return [axes[:width], components, weight * axes[width:]]


def _find_links(sources: Sources) -> list[Any]:
    words, weights = sources.words(), sources.weights()
    has_distance = arrays.positions_in(words, sources.distance.column("word")) >= 0
    links = joining.find_links(
        words,
        arrays.to_numpy(sources.vocabulary.column("count")),
        sources.forms.column("word"),
        read_senses(sources.senses),
        weights["distance"] * has_distance,
        weights,
    )
    return [array for rows in links for array in rows]


def run(job: Job) -> Result:
    width, origins = (job.upstream[name].statistics["dimensions"] for name in ("svd", "distance"))
    tables = {name: job.table(name) for name in _NEEDS}
    sources = Sources(**tables, width=width, origins=origins, without=job.settings["without"])
    writer, column_blocks = job.writer, -(-width // LANES)

    def prepare(step: int) -> tuple[str, int]:
        found = (_find_space, _find_links)[step](sources)
        return scratch.save(writer, (step,), *found), len(sources.words())

    (space, _), (links_path, size) = job.cluster.tasks([0, 1]).collect(prepare)
    edges = even_edges(size, width, job.config.run.block_cells // 2)

    def project(task: tuple[Table, Part]) -> Iterator[tuple[int, Piece]]:
        stored, is_corpus = task[0].read_part(task[1]), task[0].name == "svd"
        from_corpus, components, from_components = scratch.load(space, 3)
        vectors = arrays.to_matrix(stored["vector"])
        with one_thread():
            vectors = unit_rows(vectors if is_corpus else vectors @ components)
            vectors = vectors @ (from_corpus if is_corpus else from_components)
        rows = arrays.positions_in(stored["word"], sources.words())
        for block in range(column_blocks):
            yield block, (is_corpus, rows, vectors[:, block * LANES : (block + 1) * LANES].copy())

    def move(block: tuple[int, list[Piece]]) -> Iterator[tuple[int, tuple[int, Floats]]]:
        stored = iter(scratch.load(links_path, 3 * len(joining.Links._fields)))
        links, in_corpus = joining.Links(*map(Rows, stored, stored, stored)), sources.svd.rows
        distances, corpus = np.zeros((2, size, block[1][0][2].shape[1]), np.float32)
        for is_corpus, rows, vectors in block[1]:
            (corpus if is_corpus else distances)[rows] = vectors
        joined = joining.join(links, corpus[:in_corpus], distances)
        # Averaging gives all words a common part, which would lift every cosine.
        centre = joined[: min(_COMMON_WORDS, in_corpus)].mean(axis=0, dtype=np.float64)
        joined -= (joined != 0) * (sources.trust() * centre).astype(np.float32)
        for index, (start, stop) in enumerate(pairwise(edges)):
            yield index, (block[0], joined[start:stop].copy())

    def write(block: tuple[int, list[tuple[int, Floats]]]) -> tuple[Part, int]:
        vectors = unit_rows(arrays.side_by_side(block[1]))
        words = sources.words()[edges[block[0]] : edges[block[0] + 1]]
        blanks = int(np.count_nonzero(~vectors.any(axis=1)))
        return writer.write(block[0], words, arrays.from_matrix(vectors)), blanks

    blocks = [(t, part) for t in (sources.distance, sources.svd) for part in t.parts if part.rows]
    columns = job.cluster.tasks(blocks).shuffle(project, column_blocks, blocks_per_task=1)
    moved = columns.shuffle(move, len(edges) - 1)
    parts, blanks = zip(*sorted(moved.collect(write)), strict=True)
    return Result(parts, {"dimensions": width, "words_without_evidence": sum(blanks)})


STAGE = Stage("hybrid", run, lambda _: _NEEDS, settings)
