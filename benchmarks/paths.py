"""Shortest paths against SciPy's Dijkstra, on one core."""

from pathlib import Path

import click
import numpy as np
from scipy.sparse import csgraph

import wordvec_spark as wv
from benchmarks.harness import report, report_ratio, stopwatch
from wordvec_spark import arrays, graph, kernels


@click.command()
@click.argument("dictionaries", nargs=-1, required=True)
@click.option("--work", required=True, help="A scratch folder.")
def paths(dictionaries, work):
    """1,000 origins on each dictionary's graph, and on a chain."""
    for number, dictionary in enumerate(dictionaries):
        build = wv.build(dictionary=dictionary, only="origins", out=Path(work, f"graph-{number}"))
        stored = build.table("graph")
        origins = arrays.positions_in(build.table("origins")["word"], stored["word"])
        _compare(
            Path(dictionary).name, arrays.to_rows(stored["neighbours"], stored["links"]), origins
        )
    for name, chain in (
        ("in order", np.arange(50_000)),
        ("shuffled", np.random.default_rng(0).permutation(50_000)),
    ):
        _compare(
            f"chain, {name}", graph.count_links(chain[:-1], chain[1:], len(chain)), chain[::50]
        )


def _compare(name, links, origins):
    links = graph.with_lengths(links, "frequency")
    matrix = graph.as_scipy(links)

    def ours(origins):
        swept, place = graph.by_falling_degree(links, np.arange(links.height))
        return kernels.paths.sweep(swept, place[origins]), place

    ours(origins[:1])
    # A virtual machine takes seconds to hand over memory that the process has not had before.
    report(f"paths, {name}: our first call", f"{stopwatch(ours, origins)[0]:.2f} s")
    our_seconds, (distances, place) = stopwatch(ours, origins, runs=3)
    peer_seconds, expected = stopwatch(csgraph.dijkstra, matrix, indices=origins, runs=3)
    report_ratio(f"paths, {name}: SciPy / ours", peer_seconds, our_seconds)
    expected, distances = expected.T.astype(np.float32), distances[place]
    assert np.array_equal(np.isinf(expected), np.isinf(distances))
    finite = np.isfinite(expected)
    report("  largest difference", f"{np.abs(expected[finite] - distances[finite]).max():.1e}")
