"""The 1994 paper's figures 3 to 6: how scores move with one thing at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from wordvec_spark.evaluation import polarity, senses
from wordvec_spark.evaluation.score import mean_of_class_means
from wordvec_spark.formats.judgements import Context
from wordvec_spark.query.vectors import Vectors

Series = dict[str, list[tuple[float, float]]]
Words = Sequence[Sequence[Context]]

_CONTEXT_SIZES = (1, 2, 5, 10, 20, 50)
_DIMENSIONS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
_LATER_FIGURES: dict[str, Any] = {"window": 10, "examples": 10}


@dataclass(frozen=True)
class Sweep:
    figure: int  # Its number in the paper.
    title: str
    x_label: str
    y_label: str
    logarithmic: bool
    baseline: float
    series: Series


def _sense_accuracy(vectors: Vectors, words: Words) -> Callable[..., float]:
    """A function from a protocol, and a number of dimensions, to the mean over the words."""
    prepared = [
        ([c.sense for c in word], senses.surroundings(vectors, word).tokens) for word in words
    ]

    def accuracy(protocol: senses.Protocol, dimensions: int | None = None) -> float:
        cut = Vectors(vectors.words, vectors.matrix[:, :dimensions], vectors.name)
        values = []
        for labels, tokens in prepared:
            right, _ = senses.accuracies(cut, labels, tokens, protocol)
            values.append(
                mean_of_class_means(np.nan_to_num(right), labels)(~np.isnan(right)[None] * 1.0)
            )
        return float(np.mean(values))

    return accuracy


def _chance(words: Words) -> float:
    return float(np.mean([1 / len({context.sense for context in word}) for word in words]))


def sense_sweeps(
    systems: Iterable[Vectors], words: Words, protocol: senses.Protocol
) -> list[Sweep]:
    by_size: Series = {}
    by_dimension: Series = {}
    for vectors in systems:
        accuracy, width = _sense_accuracy(vectors, words), vectors.matrix.shape[1]
        by_size[vectors.name] = [(k, accuracy(replace(protocol, window=k))) for k in _CONTEXT_SIZES]
        cuts = [*(d for d in _DIMENSIONS if d < width), width]
        by_dimension[vectors.name] = [
            (d, accuracy(replace(protocol, **_LATER_FIGURES), d)) for d in cuts
        ]
    accuracy_label, chance = "balanced accuracy", _chance(words)
    return [
        Sweep(
            3,
            "Word senses by context size",
            "words either side",
            accuracy_label,
            True,
            chance,
            by_size,
        ),
        Sweep(
            6, "Word senses by dimension", "dimensions", accuracy_label, True, chance, by_dimension
        ),
    ]


def corpus_size_sweep(
    sized: Iterable[tuple[int, Vectors]], words: Words, protocol: senses.Protocol
) -> Sweep:
    series: Series = {}
    for tokens, vectors in sized:
        point = (tokens, _sense_accuracy(vectors, words)(replace(protocol, **_LATER_FIGURES)))
        series[vectors.name] = sorted([*series.get(vectors.name, []), point])
    return Sweep(
        5, "Word senses by corpus size", "tokens", "balanced accuracy", True, _chance(words), series
    )


def example_pairs_sweep(
    systems: Iterable[Vectors],
    data: str,
    words: polarity.Labelled,
    examples: polarity.Labelled,
    method: str,
) -> Sweep:
    sides = ([e for e in examples if e[1] == label] for label in ("positive", "negative"))
    pairs = [[example for example in pair if example] for pair in zip_longest(*sides)]
    counts = sorted({round(count) for count in np.linspace(1, len(pairs), 30)})
    series: Series = {}
    baseline = 0.5
    for vectors in systems:
        # The same test words at every point: none of them is an example at any.
        tested, truths = polarity.test_words(vectors, words, examples)
        baseline, units = polarity.majority(truths), vectors.units(tested)
        shown = ([example for pair in pairs[:count] for example in pair] for count in counts)
        outcomes = (polarity.outcomes(vectors, units, truths, some, method)[0] for some in shown)
        series[vectors.name] = [
            (n, float(o.mean())) for n, o in zip(counts, outcomes, strict=True) if len(o)
        ]
    return Sweep(
        4,
        f"Positive or negative by examples ({data})",
        "example pairs",
        "accuracy",
        False,
        baseline,
        series,
    )
