"""How `hybrid` moves vectors along a dictionary's links.

Every step is a sparse matrix times the vectors, and no step mixes columns. So a task can take a few
columns for all the words, whatever the dictionary's size.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.frequencies import trust
from wordvec_spark.store.senses import Senses

Matrix = Any  # A SciPy CSR array.

# What each ingredient adds to a word's own vector, which counts 1. See docs/methods.md.
WEIGHTS = {
    "distance": 1.1,
    "definitions": 0.3,
    "synonyms": 0.3,
    "similar": 0.35,
    "hypernyms": 0.2,
    "hyponyms": 0.6,
    "derivations": 0.4,
    "related": 0.1,
    "antonyms": -0.2,
    "contrast": 0.7,
    "stretch": 0.6,  # An exponent.
}
_RARITY = 1e-3  # A definition word counts half if it has this share of all tokens.
_SENSE_DECAY = 0.7  # A word's nth sense counts n to the minus this.
_LIKENESS = 0.25  # The usual cosine between the vectors of related words.
_CONTRAST_STEPS = 6
_CONTRAST_DECAY = 0.9
_STRETCH_PRIOR = 2  # About the squared difference of one pair.


class Links(NamedTuple):
    """Each maps vectors of the kind named last to those of the kind named first."""

    word_from_corpus: Rows
    definition_from_corpus: Rows
    word_from_definition: Rows
    sense_from_word: Rows
    word_from_word: Rows
    word_from_sense: Rows
    contrast_from_sense: Rows
    contrast_from_contrast: Rows
    word_from_contrast: Rows
    form_from_word: Rows


def join(links: Links, corpus: Floats, distance: Floats) -> Floats:
    """From some columns of the corpus words' vectors and all words' distance vectors."""
    times = kernels.products.multiply
    defined = times(links.word_from_definition, times(links.definition_from_corpus, corpus))
    words = times(links.word_from_corpus, corpus) + defined + distance
    senses = times(links.sense_from_word, words)
    contrast = seed = times(links.contrast_from_sense, senses)
    for _ in range(_CONTRAST_STEPS if len(links.contrast_from_sense.columns) else 0):
        contrast = seed + times(links.contrast_from_contrast, contrast)
    words = times(links.word_from_word, words) + times(links.word_from_sense, senses)
    return times(links.form_from_word, words + times(links.word_from_contrast, contrast))


def stretch(differences: Floats, power: float) -> Floats:
    """A map that lengthens the few directions in which antonyms differ most, such as good to bad.

    A direction must have twice the usual variance, which a handful of pairs cannot give it.
    """
    variances, axes = np.linalg.eigh((differences.T @ differences).astype(np.float64))
    factors = np.maximum(
        (variances + _STRETCH_PRIOR) / (2 * (variances.mean() + _STRETCH_PRIOR)), 1
    )
    stretched: Floats = (axes * factors**power) @ axes.T
    return stretched.astype(np.float32)


def find_links(
    words: pa.Array,
    counts: Ints,
    lemmas: arrays.Column,
    senses: Senses,
    has_distance: Floats,
    weights: dict[str, float],
) -> Links:
    """`words` are the corpus's, which have `counts` and `lemmas`, and then the other head words.

    `has_distance` is the length of each word's distance vector.
    """
    size, in_corpus, sense_count = len(words), len(counts), len(senses.definitions)
    member = arrays.positions_in(senses.words, words)
    ranks = senses.ranks.astype(np.float32) ** -_SENSE_DECAY
    has_sense = _matrix(ranks, member, senses.sense_of_word, (size, sense_count))
    lemma = arrays.positions_in(lemmas, words)
    has_lemma = _matrix(
        1, np.arange(in_corpus), np.where(lemma == np.arange(in_corpus), -1, lemma), (size, size)
    )

    from_corpus = _matrix(
        trust(counts), np.arange(in_corpus), np.arange(in_corpus), (size, in_corpus)
    )
    rarity = _diagonal(_RARITY / (_RARITY + counts / counts.sum())) @ from_corpus[:in_corpus]
    definitions = _unit(_mentions(senses.definitions, words[:in_corpus]) @ rarity, 0.05)
    from_definitions = weights["definitions"] * _unit(
        has_sense @ _diagonal(definitions.sum(axis=1) > 0)
    )
    # Scaled to one length, words of little evidence count as much to their neighbours as others.
    lengths = np.sqrt(
        _lengths(from_corpus) ** 2 + _lengths(from_definitions) ** 2 + has_distance**2
    )
    rescale = _diagonal(_inverse(lengths))
    has_word = _unit(has_sense.T @ _diagonal(lengths > 0)) @ rescale

    def related(*kinds: str) -> Matrix:
        return _matrix(1, *senses.links(*kinds), (sense_count, sense_count))

    def mutual(*kinds: str) -> Matrix:
        return (related(*kinds) + related(*kinds).T).sign()

    above = (related("hypernym") + related("hyponym").T).sign()
    alike, derived, opposed = (
        mutual("similar", "synonym"),
        mutual("derivation"),
        mutual("antonym"),
    )
    synonyms = has_sense @ has_sense.T
    synonyms = synonyms - _diagonal(synonyms.diagonal())
    by_kind = {
        "similar": alike,
        "hypernyms": above,
        "hyponyms": above.T,
        "derivations": derived,
        "related": mutual("related"),
        "antonyms": opposed,
    }
    from_senses: Matrix = sum(
        weights[kind] * _unit(has_sense @ linked) for kind, linked in by_kind.items()
    )

    # A sense less its antonyms points the way in which it differs from them. That direction spreads
    # to related senses, so that `splendid` leans away from `bad` as `good` does.
    seeds = _diagonal(opposed.sum(axis=1) > 0) - _mean(opposed)
    steps = 0.6 * _mean(alike + derived + 0.5 * above + 0.25 * above.T) + 0.4 * _mean(
        _mean(has_sense.T) @ _mean(has_sense)
    )
    reach = seeded = (opposed.sum(axis=1) > 0).astype(np.float32)
    for _ in range(_CONTRAST_STEPS):
        reach = seeded + _CONTRAST_DECAY * (steps @ reach)
    from_contrast = _diagonal(weights["contrast"] / (_mean(has_sense) @ reach + 0.01)) @ _mean(
        has_sense
    )

    is_head = has_sense.sum(axis=1) > 0
    # The corpus's `new_york` and the dictionary's `new york` are one term.
    spaced = arrays.strings(word.replace("_", " ") for word in words[:in_corpus].to_pylist())
    twin = arrays.positions_in(spaced, words[in_corpus:])
    twins = _matrix(1, np.arange(in_corpus), np.where(twin < 0, -1, in_corpus + twin), (size, size))
    inflections = _diagonal(~is_head * (has_lemma @ is_head)) @ has_lemma
    matrices = (
        from_corpus,
        definitions,
        from_definitions,
        has_word,
        (_diagonal(np.ones(size)) + weights["synonyms"] * _unit(synonyms)) @ rescale,
        from_senses,
        seeds,
        _CONTRAST_DECAY * steps,
        from_contrast,
        _diagonal(np.ones(size)) + inflections + twins + twins.T,
    )
    by_rows = (matrix.tocsr() for matrix in matrices)
    return Links(*(Rows(m.indptr, m.indices, m.data.astype(np.float32)) for m in by_rows))


def _mentions(definitions: pa.Array, words: pa.Array) -> Matrix:
    tokens = kernels.tokens.tokenize_each(text or "" for text in definitions.to_pylist())
    used = tokens.as_rows(arrays.positions_in(tokens.words, words))
    return _matrix(1, used.row_of_each_cell(), used.columns, (len(definitions), len(words)))


def _matrix(values: Floats | int, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    from scipy import sparse  # Not on import: planning a build should not wait for it.

    known = (rows >= 0) & (columns >= 0)
    cells = np.broadcast_to(np.asarray(values, np.float32), len(rows))[known]
    return sparse.csr_array((cells, (rows[known], columns[known])), shape=shape)


def _diagonal(values: Any) -> Matrix:
    places = np.arange(len(values))
    return _matrix(values, places, places, (len(values), len(values)))


def _inverse(values: Floats) -> Floats:
    inverses: Floats = np.divide(1, values, out=np.zeros(len(values)), where=values > 1e-6)
    return inverses


def _lengths(weights: Matrix, likeness: float = _LIKENESS) -> Floats:
    """How long each row's weighted sum of unit vectors is, if all their cosines are `likeness`."""
    lengths: Floats = np.sqrt(
        (1 - likeness) * weights.power(2).sum(axis=1) + likeness * weights.sum(axis=1) ** 2
    )
    return lengths


def _unit(weights: Matrix, likeness: float = _LIKENESS) -> Matrix:
    return _diagonal(_inverse(_lengths(weights, likeness))) @ weights


def _mean(weights: Matrix) -> Matrix:
    return _diagonal(_inverse(weights.sum(axis=1))) @ weights
