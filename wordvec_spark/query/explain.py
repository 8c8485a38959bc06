"""The reason for a score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from wordvec_spark import arrays, graph, kernels
from wordvec_spark.arrays import Floats
from wordvec_spark.errors import UsageError
from wordvec_spark.frequencies import context_shares, pooling
from wordvec_spark.query.build import NEIGHBOUR_TABLES, Build
from wordvec_spark.query.examples import find_examples
from wordvec_spark.store.senses import Senses, read_senses

Reasons = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Explanation:
    """`reasons` maps a heading to its rows. Every `share` is a part of `score`."""

    table: str
    words: tuple[str, str]
    score: float
    reasons: Reasons = field(default_factory=dict)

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


def _by_origin(build: Build, first: str, second: str) -> Reasons:
    """A cosine is a sum with a term for each origin."""
    vectors, origins = build.vectors("cooccurrence"), build.table("origins")["word"]
    shares = vectors.unit(first) * vectors.unit(second)
    return {"origins": _shares("origin", origins, (vectors[first], vectors[second]), shares)}


def _shares(kind: str, names: arrays.Column, weights: Any, shares: Floats) -> list[dict[str, Any]]:
    order = np.argsort(-shares, kind="stable")
    order = order[shares[order] != 0]
    numbers = (values[order].tolist() for values in (*weights, shares))
    rows = zip(arrays.take(names, order).to_pylist(), *numbers, strict=True)
    return [dict(zip((kind, "first", "second", "share"), row, strict=True)) for row in rows]


def _by_definitions(build: Build, first: str, second: str) -> Reasons:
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
    members = np.flatnonzero(arrays.positions_in(senses.words, arrays.strings([word])) == 0)
    own = senses.sense_of_word[members[np.argsort(senses.ranks[members], kind="stable")]]
    texts = arrays.take(senses.definitions, own[senses.is_defined[own]]).to_pylist()
    tokens = kernels.tokens.tokenize_each(texts)
    uses = tokens.as_rows(graph.head_words_of(tokens.words, heads, lemmas))
    return [texts[row] for row in uses.row_of_each_cell()[uses.columns == used]]


def _by_contexts(build: Build, first: str, second: str) -> Reasons:
    """A vector is a sum over its word's contexts, so a cosine is too: half by each word's."""
    vectors, records = build.vectors("svd"), build.manifest.records
    vocabulary, basis = build.table("vocabulary"), arrays.to_matrix(build.table("basis")["vector"])
    tokens = records["vocabulary"].statistics["tokens"]
    usual = context_shares(arrays.to_numpy(vocabulary["count"]), tokens, records["basis"].settings)
    lemmas = build.table("forms")["word"] if "forms" in records["svd"].needs else None
    pooled = pooling(lemmas, arrays.to_numpy(vocabulary["count"]))
    weights, shares = np.zeros((2, len(basis))), np.zeros(len(basis))
    for weight, word, other in zip(weights, (first, second), (second, first), strict=True):
        row = vectors.lookup.require(word)
        forms = pooled[[row]]
        for form, part in zip(forms.indices, forms.data / 2, strict=True):
            counts = build.stored("counts").read_row(form)
            _, contexts, values = kernels.weights.ppmi(
                arrays.to_rows(counts["contexts"], counts["counts"]), usual
            )
            weight[contexts] += part * values * arrays.inverse_norms(values[None] @ basis[contexts])
        shares += weight * (basis @ vectors.unit(other)) * vectors.inverse_norms[row] / 2
    weights /= np.maximum(weights.max(axis=1, keepdims=True), 1e-12)  # Of the word's strongest.
    return {"contexts": _shares("context", vocabulary["word"], weights, shares)}


def _by_ingredients(build: Build, first: str, second: str) -> Reasons:
    """What each source says of the pair. They are mixed too finely to have shares of the score."""
    reasons: Reasons = {"sources": [], "stated": _stated_links(build, first, second)}
    for table in ("svd", "distance"):
        known = build.stored(table).column("word")
        if (arrays.positions_in(arrays.strings([first, second]), known) >= 0).all():
            reasons["sources"].append(
                {"table": table, "score": build.vectors(table).similarity(first, second)}
            )
            reasons |= _REASONS[table](build, first, second)
    return reasons


def _stated_links(build: Build, first: str, second: str) -> list[dict[str, Any]]:
    senses = read_senses(build.stored("senses"))
    which = arrays.positions_in(senses.words, arrays.strings([first, second]))
    own = [senses.sense_of_word[which == at] for at in (0, 1)]
    found = [(first, "synonym", second, sense) for sense in np.intersect1d(*own)]
    for word, other, sources, targets in ((first, second, *own), (second, first, *own[::-1])):
        links = np.flatnonzero(
            np.isin(senses.link_sources, sources) & np.isin(senses.link_targets, targets)
        )
        found += [
            (word, senses.link_kinds[at].as_py(), other, senses.link_sources[at]) for at in links
        ]
    return [
        {"word": word, "relation": kind, "other": other, "sense": senses.definitions[sense].as_py()}
        for word, kind, other, sense in found
    ]


_REASONS: dict[str, Callable[[Build, str, str], Reasons]] = {
    "cooccurrence": _by_origin,
    "distance": _by_definitions,
    "svd": _by_contexts,
    "hybrid": _by_ingredients,
}
