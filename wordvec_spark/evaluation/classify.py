"""Choose a class from similarities to a few labelled examples."""

from collections.abc import Callable

import numpy as np

from wordvec_spark.arrays import Floats, Ints
from wordvec_spark.errors import UsageError

_RIDGE = 0.3

# From similarities (items by examples), those among the examples, and which examples are of which
# class (examples by classes), to each item's support for each class.
Method = Callable[[Floats, Floats, Floats], Floats]


def _nearest(similarities: Floats, _: Floats, members: Floats) -> Floats:
    return np.stack([similarities[:, column > 0].max(axis=1) for column in members.T], axis=1)


def _mean(similarities: Floats, _: Floats, members: Floats) -> Floats:
    support: Floats = similarities @ (members / members.sum(axis=0))
    return support


def _ridge(similarities: Floats, among: Floats, members: Floats) -> Floats:
    """Kernel ridge regression about the examples' centre, which discounts what they all share."""
    usual = among.mean(axis=0, dtype=np.float64)
    centred = among - usual - usual[:, None] + usual.mean()
    targets = members * members.sum(axis=0).mean() / members.sum(axis=0)
    weights = np.linalg.solve(centred + _RIDGE * np.eye(len(among)), targets - targets.mean(axis=0))
    support: Floats = (similarities - usual) @ weights
    return support


METHODS: dict[str, Method] = {"nearest": _nearest, "mean": _mean, "ridge": _ridge}


def support(method: str, similarities: Floats, among: Floats, classes: Ints) -> Floats:
    """`classes` number the examples' classes from 0, leaving none out."""
    if method not in METHODS:
        raise UsageError(f"No method is called {method!r}, only {', '.join(METHODS)}.")
    return METHODS[method](similarities, among, np.eye(classes.max() + 1)[classes])
