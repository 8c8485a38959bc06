"""Quality gates: reasons for which a finished build should not go live."""

from collections.abc import Iterator

import numpy as np

from wordvec_spark.config import Gates
from wordvec_spark.errors import UnknownWordError
from wordvec_spark.evaluation.run import Yardsticks, score_vectors
from wordvec_spark.query.build import NEIGHBOUR_TABLES, Build
from wordvec_spark.query.diff import churn

Floors = list[tuple[Yardsticks, float]]


def read_yardsticks(gates: Gates) -> Floors:
    """Read before the build starts, so that a faulty file costs no time."""
    floors = {
        "similarity": gates.min_similarity,
        "polarity": gates.min_polarity,
        "senses": gates.min_senses,
    }
    return [
        (Yardsticks.read(None, "utf-8", **{task: [path]}), floor)
        for task, by_file in floors.items()
        for path, floor in by_file.items()
    ]


def check(
    gates: Gates, yardsticks: Floors, new: Build, live: Build | None
) -> tuple[list[str], dict[str, float]]:
    """The gates that `new` fails, and its scores."""
    failures, scores = [], {}
    for yardstick, floor in yardsticks:
        found = score_vectors(new.vectors(gates.table), yardstick)
        found = [score for score in found if score.metric == found[-1].metric]  # One for each word.
        name = f"{found[0].task}, {' '.join(score.data for score in found)}, {found[0].system}"
        value = float(np.mean([score.value or 0 for score in found]))
        scores[name] = value
        if value < floor:
            failures.append(f"{name}: {value:.3f} is below {floor}")
    if gates.neighbours:
        failures += _parted(gates, new)
    if live:
        failures += _drifted(gates, new, live)
    return failures, scores


def _parted(gates: Gates, new: Build) -> Iterator[str]:
    table = new.choose(gates.table, NEIGHBOUR_TABLES, "neighbours")
    for first, second in gates.neighbours:
        try:
            found = {neighbour.word for neighbour in new.similar(first, table, gates.within)}
        except UnknownWordError:
            found = set()
        if found.isdisjoint(new.rule(table).spellings(second)):
            yield f"{second!r} is not among the {gates.within} neighbours of {first!r} in {table}"


def _drifted(gates: Gates, new: Build, live: Build) -> Iterator[str]:
    if gates.max_shrinkage is not None:
        for name in live.tables:
            before, after = (
                live.stored(name).rows,
                new.stored(name).rows if name in new.tables else 0,
            )
            if after < before * (1 - gates.max_shrinkage):
                yield f"{name} shrank from {before:,} rows to {after:,}, past gates.max_shrinkage"
    if gates.max_churn is not None:
        table = new.choose(gates.table, NEIGHBOUR_TABLES, "neighbours")
        moved = (
            float(np.mean(list(churn(live, new, table).values()) or [1]))
            if table in live.tables
            else 0
        )
        if moved > gates.max_churn:
            yield f"{moved:.0%} of the neighbours in {table} changed, past gates.max_churn"
