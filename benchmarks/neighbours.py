"""The thesaurus's two kernels against their peers, on one core."""

import io
from pathlib import Path

import click
import numpy as np
import pyarrow as pa

import wordvec_spark as wv
from benchmarks.harness import report, report_ratio, stopwatch
from wordvec_spark import files, kernels
from wordvec_spark.formats import text
from wordvec_spark.formats.conll import read_trees
from wordvec_spark.formats.text import Source
from wordvec_spark.store.profiles import as_profiles

_TOP = 100


@click.command()
@click.argument("builds", nargs=-1, required=True)
def neighbours(builds):
    """The top 100 for every word of each build's `features`, against sparse_dot_topn."""
    from scipy import sparse
    from sparse_dot_topn import sp_matmul_topn

    for folder in builds:
        rows = as_profiles(wv.load(folder).table("profiles")).weights
        rows = rows._replace(columns=np.unique(rows.columns, return_inverse=True)[1])
        matrix = sparse.csr_matrix((rows.values, rows.columns, rows.offsets))
        matrix = sparse.csr_matrix(
            sparse.diags(1 / sparse.linalg.norm(matrix, axis=1)) @ matrix, dtype=np.float32
        )
        report(Path(folder).name, f"{rows.height:,} words, {len(rows.columns):,} cells")
        nearest(rows.take(np.arange(2)), "cosine")
        cosine, found = stopwatch(nearest, rows, "cosine")
        lin, _ = stopwatch(nearest, rows, "lin")
        # One more, since the peer counts a word among its own neighbours.
        peer, expected = stopwatch(sp_matmul_topn, matrix, matrix.T, _TOP + 1, sort=True)
        report_ratio("  cosine: sparse_dot_topn / ours", peer, cosine)
        report_ratio("  ours: lin / cosine", lin, cosine)
        others = np.delete(expected.data, expected.indptr[:-1])
        report("  largest difference", f"{np.abs(others - found.values).max():.1e}")


def nearest(rows, measure, k=_TOP, wanted=None):
    """Among all rows, the k nearest to each `wanted` one, by default to every one."""
    candidates = kernels.neighbours.Words(rows, np.arange(rows.height))
    words = candidates if wanted is None else kernels.neighbours.Words(rows.take(wanted), wanted)
    best = kernels.neighbours.no_neighbours(words.rows.height, k)
    index = kernels.neighbours.build_index(candidates, measure)
    kernels.neighbours.offer(best, words, index, measure)
    return kernels.neighbours.ranked(best, measure)


@click.command()
@click.argument("path")
@click.option("--work", required=True)
def conll(path, work):
    """From the first 16 MB of a CoNLL-U file to feature counts, against `conllu` reading them."""
    import conllu

    pa.set_cpu_count(1)
    data = next(text.chunks(Source(files.resolve(path)), text.AFTER_BLANK_LINE, 16 << 20)).data
    sample = Path(work, "sample.conllu")
    sample.write_bytes(data)
    _feature_counts(sample)
    ours, features = stopwatch(_feature_counts, sample, runs=5)
    peer, tokens = stopwatch(
        lambda: sum(map(len, conllu.parse_incr(io.StringIO(sample.read_text())))), runs=5
    )
    report(Path(path).name, f"{tokens:,} tokens, {features:,} word-feature pairs")
    report_ratio("  conllu / ours", peer, ours)


def _feature_counts(path):
    pairs = 0
    for trees in read_trees(Source(str(path))):
        dependents, governors, relations, names = trees.arcs
        own, other = np.append(governors, dependents), np.append(dependents, governors)
        parts = (
            trees.ids[own],
            trees.tags[own],
            np.append(2 * relations, 2 * relations + 1),
            trees.ids[other],
        )
        shape = (len(trees.lemmas), len(kernels.CONTENT_TAGS), 2 * len(names), len(trees.lemmas))
        pairs += len(np.unique(np.ravel_multi_index(parts, shape), return_counts=True)[1])
    return pairs
