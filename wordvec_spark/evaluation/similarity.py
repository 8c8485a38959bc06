"""Word pairs: graded similarity, and entailment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvec_spark.arrays import Flags, Floats
from wordvec_spark.evaluation.score import Score, average_precision, measured, spearman
from wordvec_spark.query.vectors import Vectors


def _cosines(
    vectors: Vectors, pairs: Sequence[tuple[str, str, Any]]
) -> tuple[Floats, Flags, list[str]]:
    """A pair with an unknown word gets the median, which neither helps nor harms."""
    words = [word for pair in pairs for word in pair[:2]]
    units, known = vectors.units(words)
    cosines = np.einsum("ij,ij->i", units[0::2], units[1::2]).astype(np.float64)
    covered = known[0::2] & known[1::2]
    cosines[~covered] = np.median(cosines[covered]) if covered.any() else 0
    return cosines, covered, [words[at] for at in np.flatnonzero(~known)]


def score_similarity(vectors: Vectors, data: str, pairs: Sequence[tuple[str, str, float]]) -> Score:
    cosines, covered, unknown = _cosines(vectors, pairs)
    statistic = spearman(cosines, np.array([pair[2] for pair in pairs]))
    return measured(
        ("similarity", data, vectors.name, "Spearman"), statistic, covered, 0.0, unknown
    )


def score_entailment(vectors: Vectors, data: str, pairs: Sequence[tuple[str, str, bool]]) -> Score:
    return entailment_score(vectors.name, data, pairs, *_cosines(vectors, pairs))


def entailment_score(
    system: str,
    data: str,
    pairs: Sequence[tuple[str, str, bool]],
    scores: Floats,
    covered: Flags,
    unknown: list[str],
) -> Score:
    truths = np.array([pair[2] for pair in pairs])
    names = ("entailment", data, system, "average precision")
    return measured(
        names, average_precision(scores, truths), covered, float(truths.mean()), unknown
    )
