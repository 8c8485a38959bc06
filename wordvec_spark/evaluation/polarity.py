"""Positive or negative: label words from a few examples of each kind."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import NamedTuple

import numpy as np

from wordvec_spark.arrays import Flags, Floats, unit_rows
from wordvec_spark.errors import UsageError
from wordvec_spark.evaluation import classify
from wordvec_spark.evaluation.score import Score, mean, mean_of_class_means, measured
from wordvec_spark.formats.judgements import read_polarity
from wordvec_spark.formats.text import Source
from wordvec_spark.query.vectors import Vectors
from wordvec_spark.spelling import normalize_term

Labelled = Sequence[tuple[str, str]]

PAPERS_TEST_WORDS = "niwa-nitta-1994.tsv"
EXAMPLE_PAIRS = "examples.tsv"


def packaged(name: str) -> dict[str, list[tuple[str, str]]]:
    """A word list that comes with the package, which under spark-submit is a zip file."""
    with resources.as_file(resources.files(__package__) / "data" / name) as path:
        return {name: read_polarity(Source(str(path)))}


class Entry(NamedTuple):
    word: str
    label: str
    margin: float


def _margins(vectors: Vectors, examples: Labelled, units: Floats, method: str) -> Floats | None:
    """Above 0 for positive. None unless both labels have an example that the vectors know."""
    seeds, known = vectors.units([word for word, _ in examples])
    classes = np.array([label == "positive" for _, label in examples], np.int64)[known]
    if len(set(classes)) < 2:
        return None
    support = classify.support(
        method, units @ seeds[known].T, seeds[known] @ seeds[known].T, classes
    )
    return support[:, 1] - support[:, 0]


def test_words(vectors: Vectors, words: Labelled, examples: Labelled) -> tuple[list[str], Flags]:
    """The words that are no example and have one label, and which of them are positive."""
    spellings = {normalize_term(word) for word, _ in examples}
    # An inflected form may be looked up as an example's own vector.
    rows = {vectors.lookup.find(word) for word, _ in examples} - {None}
    labels: dict[str, set[str]] = {}
    for word, label in words:
        if normalize_term(word) not in spellings and vectors.lookup.find(word) not in rows:
            labels.setdefault(normalize_term(word), set()).add(label)
    tested = [word for word, given in labels.items() if len(given) == 1]
    return tested, np.array([labels[word] == {"positive"} for word in tested], bool)


def majority(truths: Flags) -> float:
    return float(max(truths.sum(), (~truths).sum()) / max(len(truths), 1))


def outcomes(
    vectors: Vectors, units: tuple[Floats, Flags], truths: Flags, examples: Labelled, method: str
) -> tuple[Floats, Flags]:
    """Whether each word is right, and is covered. An unknown one is half right, like a coin."""
    margins = _margins(vectors, examples, units[0], method)
    if margins is None:
        return np.full(len(truths), 0.5), np.zeros(len(truths), bool)
    return np.where(units[1], (margins > 0) == truths, 0.5), units[1]


def score_polarity(
    vectors: Vectors, data: str, words: Labelled, examples: Labelled, methods: Iterable[str]
) -> Iterator[Score]:
    tested, truths = test_words(vectors, words, examples)
    units = vectors.units(tested)
    unknown = [tested[at] for at in np.flatnonzero(~units[1])]
    unknown += [word for word, _ in examples if word not in vectors]
    for method in methods:
        right, covered = outcomes(vectors, units, truths, examples, method)
        for metric, statistic, baseline in (
            ("accuracy", mean(right), majority(truths)),
            ("balanced accuracy", mean_of_class_means(right, truths), 0.5),
        ):
            names = ("polarity", data, vectors.name, f"{metric}, {method}")
            yield measured(names, statistic, covered, baseline, unknown)


def grow_lexicon(
    vectors: Vectors,
    positive: Sequence[str],
    negative: Sequence[str],
    size: int = 100,
    method: str = "mean",
) -> list[Entry]:
    """The `size` most clearly positive words, then as many negative ones, without the seeds."""
    if not positive or not negative:
        raise UsageError("Give at least one positive and one negative seed word.")
    examples = [
        *((word, "positive") for word in positive),
        *((word, "negative") for word in negative),
    ]
    seeds = [vectors.lookup.require(word) for word, _ in examples]
    margins = _margins(vectors, examples, unit_rows(vectors.matrix), method)
    assert margins is not None
    margins[seeds] = 0
    return [
        Entry(vectors.words[row], label, float(sign * margins[row]))
        for label, sign in (("positive", 1), ("negative", -1))
        for row in np.argsort(-sign * margins, kind="stable")[:size]
        if sign * margins[row] > 0
    ]
