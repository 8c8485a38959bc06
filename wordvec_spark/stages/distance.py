"""`distance`: each head word's shortest path through the definitions to each origin.

The graph is broadcast. A task measures from a block of origins and so gets whole columns, which it
standardises; the shuffle then turns blocks of columns into blocks of rows.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wordvec_spark import arrays, graph, kernels
from wordvec_spark.arrays import Floats, Ints
from wordvec_spark.errors import UsageError, did_you_mean
from wordvec_spark.kernels import LANES
from wordvec_spark.stages.stage import Job, Result, Stage, even_edges, log
from wordvec_spark.store.tables import Part


def run(job: Job) -> Result:
    how, writer, graph_table = job.config.distance, job.writer, job.table("graph")
    stored = graph_table.read()
    origins = _origin_rows(job, stored["word"])
    links = graph.with_lengths(
        arrays.to_rows(stored["neighbours"], stored["links"]), how.link_length
    )
    if not len(links.columns):
        log.warning("distance: empty, as no definition uses another head word")
        nothing = writer.write(0, arrays.strings([]), arrays.from_matrix(np.zeros((0, 1))))
        return Result([nothing], {"dimensions": len(origins), "unreachable_words": links.height})
    reachable = graph.reachable(links, origins)
    swept, place = graph.by_falling_degree(links, reachable)
    shared = job.cluster.broadcast((swept, place[origins], place[reachable], reachable))
    cells = job.config.run.block_cells
    edges = even_edges(len(reachable), len(origins), cells // 2)
    step = LANES * max(1, cells // (LANES * len(reachable)))

    def measure(first: int) -> Iterator[tuple[int, tuple[int, Floats]]]:
        swept, origins, rows, _ = shared.value
        shortest = kernels.paths.sweep if how.algorithm == "sweep" else graph.dijkstra
        columns = shortest(swept, origins[first : first + step])
        kernels.paths.finish_columns(columns, how.normalize)
        for block, (start, stop) in enumerate(pairwise(edges)):
            yield block, (first, columns[rows[start:stop]])

    def write(block: tuple[int, list[tuple[int, Floats]]]) -> Part:
        index, pieces = block
        vectors = arrays.side_by_side(pieces)
        if how.normalize:
            kernels.paths.to_z_scores(vectors.T)
        words = arrays.take(
            graph_table.column("word"), shared.value[3][edges[index] : edges[index + 1]]
        )
        return writer.write(index, words, arrays.from_matrix(vectors))

    tasks = job.cluster.tasks(range(0, len(origins), step))
    parts = tasks.shuffle(measure, len(edges) - 1).collect(write)
    shared.destroy()
    unreachable = np.setdiff1d(np.arange(links.height), reachable)
    examples = arrays.take(stored["word"], unreachable[:20]).to_pylist()
    if examples:
        log.info(
            "distance: %d head words reach no origin and get no vector, such as %r",
            len(unreachable),
            examples[0],
        )
    statistics = {"unreachable_words": len(unreachable), "unreachable_examples": examples}
    return Result(sorted(parts), {"dimensions": len(origins), **statistics})


def _origin_rows(job: Job, heads: arrays.Column) -> Ints:
    words = job.table("origins").column("word")
    rows = arrays.positions_in(words, heads)
    if missing := arrays.take(words, np.flatnonzero(rows < 0)).to_pylist():
        raise UsageError(
            f"origins.words: the dictionary has no head word {', '.join(map(repr, missing[:10]))}."
            f"{did_you_mean(missing[0], heads.to_pylist())}"
        )
    return rows


STAGE = Stage("distance", run, lambda _: ["graph", "origins"], lambda config: dict(config.distance))
