"""How much each word counts, given how often it occurs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wordvec_spark import arrays
from wordvec_spark.arrays import Column, Floats, Ints

_TRUSTED_COUNT = 20  # A vector counts half at this frequency.


def keep_shares(counts: Ints, tokens: int, threshold: float) -> Floats:
    """The share of each word's tokens that word2vec's subsampling would keep on average."""
    shares: Floats = (
        np.minimum(1, np.sqrt(threshold * tokens / counts)) if threshold else np.ones(len(counts))
    )
    return shares


def context_shares(counts: Ints, tokens: int, settings: Mapping[str, Any]) -> Floats:
    """P(context) for the commonest words, smoothed by a power that lifts the rare ones."""
    counts = counts[: settings["contexts"]]
    smoothed = (counts * keep_shares(counts, tokens, settings["subsample"])) ** settings[
        "smoothing"
    ]
    shares: Floats = (smoothed / smoothed.sum()).astype(np.float32)
    return shares


def trust(counts: Ints) -> Floats:
    """How far a word's vector can be relied on, from 0 to 1."""
    return (counts / (counts + _TRUSTED_COUNT)).astype(np.float32)


def pooling(lemmas: Column | None, counts: Ints) -> Any:
    """The sparse matrix that adds to each word the mean of its lemma's forms, itself among them."""
    from scipy import sparse

    size = len(counts)
    group = np.arange(size) if lemmas is None else arrays.distinct(lemmas)[1]
    member = sparse.csr_array((np.ones(size, np.float32), (np.arange(size), group)))
    shares = (trust(counts) / np.bincount(group, trust(counts))[group]).astype(np.float32)
    return sparse.eye_array(size, dtype=np.float32, format="csr") + member @ (member.T * shares)
