"""The reason for a score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from wordvec_spark import arrays, graph, kernels
from wordvec_spark.errors import UsageError
from wordvec_spark.query.build import NEIGHBOUR_TABLES, Build
from wordvec_spark.query.examples import find_examples
from wordvec_spark.store.senses import Senses, read_senses

_REASONS_SHOWN = 10


@dataclass(frozen=True)
class Explanation:
    """`reasons` maps a heading to its rows. Every `share` is a part of `score`."""

    table: str
    words: tuple[str, str]
    score: float
    reasons: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {"table": self.table, "words": self.words, "score": self.score, **self.reasons}


def explain(
    build: Build, first: str, second: str, table: str | None, pos: str | None, examples: int
) -> Explanation:
    table = table or ("thesaurus" if pos or examples else None)
    table = build.choose(table, NEIGHBOUR_TABLES, "scores to explain")
    if table == "thesaurus":
        return _by_features(build, first, second, pos, examples)
    if pos or examples:
        raise UsageError(f"Only the thesaurus has parts of speech and examples, not {table}.")
    vectors = build.vectors(table)
    first, second = (vectors.words[vectors.lookup.require(word)] for word in (first, second))
    reasons = _REASONS[table](build, first, second)
    return Explanation(table, (first, second), vectors.similarity(first, second), reasons)


def _by_features(
    build: Build, first: str, second: str, pos: str | None, examples: int
) -> Explanation:
    thesaurus = build.thesaurus()
    entries = thesaurus.entry(first, pos), thesaurus.entry(second, pos)
    words = thesaurus.words[entries[0]], thesaurus.words[entries[1]]
    if not pos and not (entries := thesaurus.matching_entries(*words)):  # type: ignore[assignment]
        return Explanation("thesaurus", words, 0.0, {"features": []})
    features = thesaurus.shared_features(*entries)
    reasons = {"features": features}
    if examples:
        wanted = [
            (word, f["relation"], f["context"]) for f in features[:examples] for word in words
        ]
        reasons["examples"] = find_examples(build, wanted)
    return Explanation("thesaurus", words, sum(feature["share"] for feature in features), reasons)


def _by_origin(build: Build, first: str, second: str) -> dict[str, list[dict[str, Any]]]:
    """A cosine is a sum with a term for each origin."""
    vectors, origins = build.vectors("cooccurrence"), build.table("origins")["word"].to_pylist()
    shares = vectors.unit(first) * vectors.unit(second)
    rows = [
        {
            "origin": origins[at],
            "first": float(vectors[first][at]),
            "second": float(vectors[second][at]),
            "share": float(shares[at]),
        }
        for at in np.argsort(-shares, kind="stable")
        if shares[at] > 0
    ]
    return {"origins": rows}


def _by_definitions(build: Build, first: str, second: str) -> dict[str, list[dict[str, Any]]]:
    """The shortest chain of links between the words, with a definition that makes each link."""
    stored, records = build.table("graph"), build.manifest.records
    links = arrays.to_rows(stored["neighbours"], stored["links"])
    links = graph.with_lengths(links, records["distance"].settings["link_length"])
    path = graph.shortest_path(
        links, *arrays.positions_in(arrays.strings([first, second]), stored["word"])
    )
    senses, lemmas = read_senses(build.stored("senses")), records["graph"].settings["lemmas"]
    chain = []
    for start, end in pairwise(path):
        cells = slice(*links.offsets[start : start + 2])
        words = [stored["word"][row].as_py() for row in (start, end)]
        defined, definition = next(
            (word, definition)
            for word, used in zip(words, (end, start), strict=True)
            for definition in _definitions_using(senses, word, used, stored["word"], lemmas)
        )
        length = float(links.values[cells][links.columns[cells] == end][0])
        link = {"from": words[0], "to": words[1], "length": length}
        chain.append(link | {"defined": defined, "definition": definition})
    return {"chain": chain}


def _definitions_using(
    senses: Senses, word: str, used: int, heads: arrays.Column, lemmas: str | None
) -> list[str]:
    own = np.flatnonzero(arrays.positions_in(senses.words, arrays.strings([word])) == 0)
    own = senses.sense_of_word[own[np.argsort(senses.ranks[own], kind="stable")]]
    texts = arrays.take(senses.definitions, own[senses.is_defined[own]]).to_pylist()
    tokens = kernels.tokens.tokenize_each(texts)
    uses = tokens.as_rows(graph.head_words_of(tokens.words, heads, lemmas))
    return [texts[row] for row in uses.row_of_each_cell()[uses.columns == used]]


_REASONS: dict[str, Callable[[Build, str, str], dict[str, list[dict[str, Any]]]]] = {
    "cooccurrence": _by_origin,
    "distance": _by_definitions,
}
