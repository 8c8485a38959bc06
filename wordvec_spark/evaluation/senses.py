"""Word senses: label a word's contexts from a few examples of each sense."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvec_spark import kernels
from wordvec_spark.arrays import Flags, Floats, Ints, Rows, unit_rows
from wordvec_spark.errors import UsageError
from wordvec_spark.evaluation import classify
from wordvec_spark.evaluation.score import Score, mean_of_class_means, measured
from wordvec_spark.formats.judgements import Context
from wordvec_spark.query.vectors import Vectors

# The weighted model's views of a context and their weights, chosen on `interest` and `line`.
_TOPIC_WINDOW = 50
_RARITY = 1e-4  # A word with this share of all tokens counts half.
_NEAR_WEIGHTS = {0: 0.3, -1: 0.2, 1: 0.2}  # The target as written, and the words next to it.


@dataclass(frozen=True)
class Protocol:
    """The paper's is the default: nearest example by the plain sum of the surrounding vectors."""

    model: str = "sum"
    method: str = "nearest"
    window: int = 10
    examples: int = 20
    all_senses: bool = False
    draws: int = 10


BEST: dict[str, Any] = {"model": "weighted", "method": "ridge"}


class Surroundings(NamedTuple):
    """For each context, its tokens as rows of the vectors (-1 if unknown) and their distances."""

    tokens: Rows
    unknown: list[str]


class Label(NamedTuple):
    sense: str | None  # None if the vectors know none of the context's words.
    margin: float


def surroundings(vectors: Vectors, contexts: Sequence[Context]) -> Surroundings:
    rule = vectors.lookup.rule
    texts = (part for context in contexts for part in context[2:])
    tokens = kernels.tokens.tokenize_each(texts, rule.tokens, rule.lowercase)
    words = tokens.words.to_pylist()
    rows = vectors.lookup.find_all(words)
    parts = tokens.as_rows(np.arange(len(words)))
    part = parts.row_of_each_cell()
    at = np.arange(len(part))
    distances = np.choose(part % 3, [at - parts.offsets[part + 1], 0, at - parts.offsets[part] + 1])
    unknown = [words[word] for word in np.flatnonzero(rows < 0)]
    return Surroundings(Rows(parts.offsets[::3], rows[parts.columns], distances), unknown)


class _Views:
    """Unit vectors for each context, one per view. Two contexts' similarity sums their cosines."""

    def __init__(self, vectors: Vectors, tokens: Rows, protocol: Protocol) -> None:
        reach = protocol.window if protocol.model == "sum" else _TOPIC_WINDOW
        tokens = tokens.keep((tokens.columns >= 0) & (np.abs(tokens.values) <= reach))
        used, columns = np.unique(tokens.columns, return_inverse=True)
        tokens, matrix = tokens._replace(columns=columns), vectors.matrix[used]
        around = tokens.keep(tokens.values != 0)
        self.is_covered: Flags = np.diff(around.offsets) > 0
        self.near: list[tuple[float, Ints]] = []
        weights = np.ones(len(around.values))
        if protocol.model == "weighted":
            matrix = unit_rows(matrix)
            rarity = _RARITY / (_RARITY + vectors.shares[used])
            weights = rarity[around.columns] / np.sqrt(np.abs(around.values))
            for distance, weight in _NEAR_WEIGHTS.items():
                words = np.full(tokens.height, len(used))
                there = tokens.values == distance
                words[tokens.row_of_each_cell()[there]] = tokens.columns[there]
                self.near.append((weight, words))
        self.topic = unit_rows(kernels.products.multiply(around._replace(values=weights), matrix))
        self.matrix = np.vstack([matrix, np.zeros((1, matrix.shape[1]), np.float32)])

    def similarities(self, examples: Ints) -> Floats:
        """Of every context to each of `examples`."""
        total: Floats = self.topic @ self.topic[examples].T
        for weight, words in self.near:
            (mine, row), (theirs, column) = (
                np.unique(w, return_inverse=True) for w in (words, words[examples])
            )
            total += (weight * (self.matrix[mine] @ self.matrix[theirs].T))[:, column][row]
        return total


def by_word(contexts: Iterable[Context]) -> dict[str, list[Context]]:
    grouped = defaultdict(list)
    for context in contexts:
        grouped[context.word].append(context)
    return grouped


def tested_contexts(contexts: Sequence[Context], all_senses: bool) -> list[Context]:
    """One word's contexts, each text once, so that no example can be a test item too."""
    distinct = list({context[2:]: context for context in contexts}.values())
    counts = Counter(context.sense for context in distinct)
    ranked = sorted((sense for sense in counts if counts[sense] > 1), key=lambda s: (-counts[s], s))
    if len(ranked) < 2:
        raise UsageError(f"{contexts[0].word!r} needs two senses with two different contexts each.")
    return [context for context in distinct if context.sense in ranked[: None if all_senses else 2]]


def accuracies(
    vectors: Vectors, senses: Sequence[str], tokens: Rows, protocol: Protocol
) -> tuple[Floats, Flags]:
    """How often each context was labelled right when it was no example (NaN if it always was one).

    A context with no known word gets the share that guessing would.
    """
    names, classes = np.unique(senses, return_inverse=True)
    members = [np.flatnonzero(classes == sense) for sense in range(len(names))]
    random = np.random.default_rng(0)
    draws = [
        np.concatenate(
            [random.permutation(own)[: min(protocol.examples, len(own) // 2)] for own in members]
        )
        for _ in range(protocol.draws)
    ]
    views = _Views(vectors, tokens, protocol)
    all_similarities = np.split(views.similarities(np.concatenate(draws)), len(draws), axis=1)
    right, tried = np.zeros(len(classes)), np.full(len(classes), float(len(draws)))
    for examples, similarities in zip(draws, all_similarities, strict=True):
        support = classify.support(
            protocol.method, similarities, similarities[examples], classes[examples]
        )
        outcome = np.where(views.is_covered, support.argmax(axis=1) == classes, 1 / len(names))
        outcome[examples] = 0
        right += outcome
        tried[examples] -= 1
    return np.divide(
        right, tried, out=np.full_like(right, np.nan), where=tried > 0
    ), views.is_covered


def score_senses(
    vectors: Vectors, contexts: Sequence[Context], protocols: Sequence[Protocol]
) -> list[Score]:
    """The plain mean of the senses' accuracies, for the contexts of one word, by each protocol."""
    senses, (tokens, unknown) = (
        np.array([c.sense for c in contexts]),
        surroundings(vectors, contexts),
    )
    scores = []
    for protocol in protocols:
        right, covered = accuracies(vectors, list(senses), tokens, protocol)
        tested = ~np.isnan(right)
        names = (
            "senses",
            contexts[0].word,
            vectors.name,
            f"balanced accuracy, {protocol.model}, {protocol.method}",
        )
        statistic = mean_of_class_means(right[tested], senses[tested])
        scores.append(measured(names, statistic, covered[tested], 1 / len(set(senses)), unknown))
    return scores


def label_senses(
    vectors: Vectors, examples: Sequence[Context], contexts: Sequence[Context]
) -> list[Label]:
    """Each context's sense and its lead over the next, from examples of the same word."""
    labels: dict[Context, Label] = {}
    taught = by_word(examples)
    for word, asked in by_word(contexts).items():
        names, classes = np.unique([example.sense for example in taught[word]], return_inverse=True)
        if len(names) < 2:
            raise UsageError(f"The examples show {len(names)} senses of {word!r}; two are needed.")
        views = _Views(
            vectors, surroundings(vectors, [*taught[word], *asked]).tokens, Protocol(**BEST)
        )
        among, similarities = np.split(views.similarities(np.arange(len(classes))), [len(classes)])
        support = classify.support(BEST["method"], similarities, among, classes)
        for context, row, covered in zip(
            asked, support, views.is_covered[len(classes) :], strict=True
        ):
            second, first = np.sort(row)[-2:]
            labels[context] = (
                Label(str(names[row.argmax()]), float(first - second))
                if covered
                else Label(None, 0.0)
            )
    return [labels[context] for context in contexts]
