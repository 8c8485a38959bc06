"""A score with what it takes to judge it: coverage, a trivial baseline and an interval."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordvec_spark.arrays import Floats, Ints

_RESAMPLES = 1000
_CELLS_AT_ONCE = 1 << 17

# From weights of shape (resamples, items), how often each item is drawn, to a value for each.
Statistic = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Score:
    """`value` is over all items, those with unknown words too. None where it is undefined."""

    task: str
    data: str
    system: str
    metric: str
    value: float | None
    interval: tuple[float, float] | None  # 95%, from resampling the items.
    baseline: float | None
    items: int
    covered: int
    value_on_covered: float | None
    unknown: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"coverage": self.covered / self.items if self.items else 0.0}


def measured(
    names: tuple[str, str, str, str],
    statistic: Statistic,
    is_covered: Any,
    baseline: float | None,
    unknown: list[str] | None = None,
) -> Score:
    """`names` are the task, the data, the system and the metric."""
    covered = np.asarray(is_covered, np.float64)
    count = len(covered)
    if not count:
        return Score(*names, None, None, baseline, 0, 0, None)
    random, step = np.random.default_rng(0), min(_RESAMPLES, 1 + _CELLS_AT_ONCE // count)
    with np.errstate(all="ignore"):
        value, on_covered = (_finite(v) for v in statistic(np.stack([np.ones(count), covered])))
        draws = (random.integers(count, size=(step, count)) for _ in range(0, _RESAMPLES, step))
        values = np.concatenate([statistic(_times_drawn(draw)) for draw in draws])
    values = values[np.isfinite(values)]
    interval = None
    if len(values) and value is not None:
        low, high = np.percentile(values, [2.5, 97.5]).tolist()
        interval = (low, high)
    return Score(
        *names,
        value,
        interval,
        baseline,
        count,
        int(covered.sum()),
        on_covered,
        sorted(set(unknown or ())),
    )


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _times_drawn(draws: Ints) -> Floats:
    rows, count = draws.shape
    flat = (draws + count * np.arange(rows)[:, None]).ravel()
    return np.bincount(flat, minlength=rows * count).reshape(rows, count).astype(np.float64)


def mean(values: Any) -> Statistic:
    return lambda weights: weights @ np.asarray(values, np.float64) / weights.sum(axis=1)


def mean_of_class_means(values: Any, classes: Any) -> Statistic:
    """Balanced accuracy, where `values` say how often each item was right."""
    members = np.unique(classes)[None, :] == np.asarray(classes)[:, None]
    hits = members * np.asarray(values, np.float64)[:, None]
    return lambda weights: ((weights @ hits) / (weights @ members.astype(np.float64))).mean(axis=1)


def _tie_groups(values: Floats) -> tuple[Ints, Callable[[Floats], Floats]]:
    """Each item's group of equal values, rising, and a function that sums weights by group."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    order, starts = np.argsort(group, kind="stable"), np.cumsum(sizes) - sizes
    return group, lambda weights: np.add.reduceat(weights.take(order, axis=1), starts, axis=1)


def spearman(first: Floats, second: Floats) -> Statistic:
    """Ties share their mean rank. A resample's ranks follow from its weights, with no sorting."""
    ties = [_tie_groups(values) for values in (first, second)]

    def statistic(weights: Floats) -> Floats:
        ranks, spreads = [], []
        for group, sum_by_group in ties:
            sizes = sum_by_group(weights)
            below = np.cumsum(sizes, axis=1)
            centred = below - (sizes + below[:, -1:]) / 2
            spreads.append(np.einsum("ij,ij,ij->i", sizes, centred, centred))
            ranks.append(centred.take(group, axis=1))
        values: Floats = np.einsum("ij,ij,ij->i", weights, *ranks) / np.sqrt(
            spreads[0] * spreads[1]
        )
        return values

    return statistic


def average_precision(scores: Floats, truths: Any) -> Statistic:
    _, sum_by_group = _tie_groups(-scores)

    def statistic(weights: Floats) -> Floats:
        hits = sum_by_group(weights * truths)
        precisions = np.cumsum(hits, axis=1) / np.maximum(
            np.cumsum(sum_by_group(weights), axis=1), 1
        )
        values: Floats = (hits * precisions).sum(axis=1) / hits.sum(axis=1)
        return values

    return statistic
