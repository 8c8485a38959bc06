"""`svd`: a randomised truncated SVD of the PPMI matrix A (Halko, Martinsson and Tropp 2011).

`basis` finds the right singular vectors by subspace iteration over the commonest words' rows: each
pass, tasks multiply their row blocks by the current basis and back. `svd` projects every word,
and pools the forms of a lemma.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.cluster.worker import one_thread
from wordvec_spark.config import Config
from wordvec_spark.frequencies import context_shares, pooling
from wordvec_spark.kernels import LANES
from wordvec_spark.stages.stage import Job, Result, Stage, block_edges, even_edges
from wordvec_spark.store import scratch
from wordvec_spark.store.tables import Part

_OVERSAMPLING = 32
_MAX_BLOCKS = 64
# Vectors are U·S^0.15. Nearly flat is best on real text (Levy, Goldberg and Dagan 2015).
_SINGULAR_POWER = 0.15
# With as many dimensions as words, all vectors would be orthogonal.
_MIN_WORDS_PER_DIMENSION = 4


def settings(config: Config) -> dict[str, Any]:
    return config.svd.model_dump(exclude={"pool_forms"}) | config.counts.pick("subsample")


def _matrix_reader(job: Job, settings: dict[str, Any]) -> Callable[..., Rows]:
    counts, vocabulary = job.table("counts"), job.table("vocabulary")
    tokens = job.upstream["vocabulary"].statistics["tokens"]

    def read(part: Part, rows: int | None = None) -> Rows:
        shares = context_shares(arrays.to_numpy(vocabulary.column("count")), tokens, settings)
        table = counts.read_part(part, ["contexts", "counts"])[:rows]
        return kernels.weights.ppmi(arrays.to_rows(table["contexts"], table["counts"]), shares)

    return read


def _random_signs(words: arrays.Column, width: int, seed: int) -> Floats:
    """A word's row comes from its spelling, not its rank, so a little new text changes little."""
    hashes = kernels.numbering.hash_words(words)[:, None] | np.uint64(1)
    factors = np.random.default_rng(seed).integers(2**64, size=width, dtype=np.uint64)
    return np.where((hashes * factors).view(np.int64) < 0, np.float32(-1), np.float32(1))


def _directions(product: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis for the columns, strongest first, and their singular values."""
    wide = product.astype(np.float64)
    squares, axes = np.linalg.eigh(wide.T @ wide)
    kept = np.flatnonzero(squares > 1e-12 * squares.max(initial=0))[::-1]
    lengths = np.sqrt(squares[kept])
    return product @ (axes[:, kept] / lengths).astype(np.float32), lengths


def find_basis(job: Job) -> Result:
    how, writer, vocabulary = job.config.svd, job.writer, job.table("vocabulary")
    size, read = min(how.contexts, vocabulary.rows), _matrix_reader(job, job.settings)
    rank = min(how.dimensions, max(2, size // _MIN_WORDS_PER_DIMENSION))
    width = rank + _OVERSAMPLING + -(rank + _OVERSAMPLING) % LANES
    record = job.upstream["counts"]
    firsts = arrays.offsets_of([part.rows for part in record.parts])
    parts = [
        (at, part, size - first)
        for at, (part, first) in enumerate(zip(record.parts, firsts, strict=False))
        if first < size
    ]

    def weigh(task: tuple[int, Part, int]) -> tuple[str, int]:
        matrix = read(*task[1:])
        return scratch.save(writer, (0, task[0]), *matrix), len(matrix.columns)

    paths, cells = zip(*job.cluster.tasks(parts).collect(weigh), strict=True)
    limit = max(job.config.run.block_cells, sum(cells) // _MAX_BLOCKS)
    edges = block_edges(np.array(cells), limit)

    def multiply(basis_path: str | None, block: int) -> str:
        """This block's term of AᵀA times the basis, which at first is random."""
        if basis_path:
            [basis] = scratch.load(basis_path)
        else:
            basis = _random_signs(vocabulary.column("word")[:size], width, how.seed)
        product = np.zeros_like(basis)
        for path in paths[edges[block] : edges[block + 1]]:
            product += kernels.products.multiply_there_and_back(Rows(*scratch.load(path, 3)), basis)
        return scratch.save(writer, (1, block), product)

    def directions(terms: list[str]) -> tuple[Floats, Floats]:
        # Summed in the blocks' order, so that rounding is the same on any cluster.
        with one_thread():
            return _directions(reduce(np.add, (scratch.load(path)[0] for path in terms)))

    def orthonormalize(terms: list[str]) -> str:
        return scratch.save(writer, (2,), directions(terms)[0])

    def write(terms: list[str]) -> tuple[Part, list[float]]:
        vectors, strengths = directions(terms)
        vectors, singular_values = vectors[:, :rank], np.sqrt(strengths[:rank])
        signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
        basis = np.zeros((size, how.dimensions), np.float32)
        basis[:, : len(signs)] = vectors * signs * singular_values ** (_SINGULAR_POWER - 1)
        part = writer.write(0, vocabulary.column("word")[:size], arrays.from_matrix(basis))
        return part, singular_values.tolist()

    blocks = job.cluster.tasks(range(len(edges) - 1))
    terms = blocks.collect(partial(multiply, None))
    for _ in range(how.passes - 1):
        [basis_path] = job.cluster.tasks([terms]).collect(orthonormalize)
        terms = blocks.collect(partial(multiply, basis_path))
    [(part, singular_values)] = job.cluster.tasks([terms]).collect(write)
    statistics = {"dimensions": how.dimensions, "rank": len(singular_values), "cells": sum(cells)}
    return Result([part], statistics, details={"singular_values": singular_values})


def project(job: Job) -> Result:
    counts, basis, vocabulary, writer = (
        *map(job.table, ("counts", "basis", "vocabulary")),
        job.writer,
    )
    read, width = _matrix_reader(job, job.upstream["basis"].settings), job.config.svd.dimensions
    forms = job.table("forms") if job.config.svd.pool_forms else None
    firsts = arrays.offsets_of([part.rows for part in counts.parts])
    edges = even_edges(counts.rows, width, job.config.run.block_cells // 2)
    # A task's cost is in its cells, which it reads, and in its rows, which it holds.
    costs = np.array(job.upstream["counts"].details["cells"]) + np.diff(firsts) * width
    groups = list(pairwise(block_edges(costs, 2 * job.config.run.block_cells)))

    def multiply(group: tuple[int, int]) -> Iterator[tuple[int, tuple[int, Ints, Floats]]]:
        directions = arrays.to_matrix(basis.column("vector"))
        products = [
            kernels.products.multiply(read(part), directions)
            for part in counts.parts[slice(*group)]
        ]
        vectors = arrays.unit_rows(np.concatenate(products))
        pooled = pooling(
            forms and forms.column("word"), arrays.to_numpy(vocabulary.column("count"))
        )
        pooled = pooled[:, firsts[group[0]] : firsts[group[1]]]
        for block, (start, stop) in enumerate(pairwise(edges)):
            rows = np.flatnonzero(np.diff(pooled.indptr[start : stop + 1]))
            yield block, (group[0], rows, pooled[start + rows] @ vectors)

    def write(block: tuple[int, list[tuple[int, Ints, Floats]]]) -> Part:
        words = vocabulary.column("word")[edges[block[0]] : edges[block[0] + 1]]
        vectors = np.zeros((len(words), width), np.float32)
        for _, rows, terms in sorted(block[1], key=lambda piece: piece[0]):
            vectors[rows] += terms
        return writer.write(block[0], words, arrays.from_matrix(vectors / 2))

    parts = job.cluster.tasks(groups).shuffle(multiply, len(edges) - 1).collect(write)
    return Result(sorted(parts), {"dimensions": width})


BASIS = Stage("basis", find_basis, lambda _: ["counts", "vocabulary"], settings)
STAGE = Stage(
    "svd",
    project,
    lambda config: ["basis", "counts", "vocabulary", *["forms"] * config.svd.pool_forms],
)
