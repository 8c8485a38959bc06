"""The thesaurus, and the features behind each of its scores."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Floats, Ints
from wordvec_spark.errors import UnknownWordError
from wordvec_spark.query.lookup import Lookup
from wordvec_spark.query.vectors import Neighbour
from wordvec_spark.store.profiles import Profiles, as_profiles, feature_names
from wordvec_spark.store.tables import Part

if TYPE_CHECKING:
    from wordvec_spark.query.build import Build


class Thesaurus:
    """An entry is a word with one part of speech. By default a word means its commonest entry."""

    def __init__(self, build: "Build") -> None:
        self._build, self._table = build, build.stored("thesaurus")
        record = build.manifest.tables["thesaurus"]
        self.measure: str = record.settings["measure"]
        self._source = build.stored(record.statistics["profiles"])
        entries = self._source.read(["word", "pos", "instances"])
        self.words: list[str] = entries["word"].to_pylist()
        self.tags: list[str] = entries["pos"].to_pylist()
        self.instances = arrays.to_numpy(entries["instances"])
        self.by_frequency: list[int] = arrays.by_falling_count(
            entries["word"], self.instances
        ).tolist()
        self.lookup = Lookup(self.words, build.rule("thesaurus"), "thesaurus")
        self._parts: dict[Part, pa.Table] = {}

    @cached_property
    def _entries(self) -> dict[str, dict[str, int]]:
        entries: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for entry in self.by_frequency:
            entries[self.words[entry]][self.tags[entry]] = entry
        return entries

    def entries(self, typed: str) -> dict[str, int]:
        """A word's entries by part of speech, commonest first; none if it is unknown."""
        row = self.lookup.find(typed)
        return {} if row is None else self._entries[self.words[row]]

    def entry(self, typed: str, pos: str | None = None) -> int:
        entries = self._entries[self.words[self.lookup.require(typed)]]
        if pos and pos.upper() not in entries:
            raise UnknownWordError(
                f"{typed!r} is in thesaurus as {', '.join(entries)}, not as {pos}."
            )
        return entries[pos.upper()] if pos else next(iter(entries.values()))

    def matching_entries(self, first: str, second: str) -> tuple[int, int] | None:
        """Entries of the two words with one part of speech, the commonest such."""
        mine, theirs = self.entries(first), self.entries(second)
        pairs = [(mine[tag], theirs[tag]) for tag in mine if tag in theirs]
        return max(pairs, key=lambda pair: self.instances[list(pair)].min(), default=None)

    def neighbours(self, entries: Iterable[int], k: int) -> dict[int, list[Neighbour]]:
        found: dict[int, list[Neighbour]] = {entry: [] for entry in entries}
        wanted = arrays.strings({self.words[entry] for entry in found})
        for part in self._table.parts:
            with self._table.open(part, as_dictionary=["word"]) as file:
                chunks = file.read(["word"])[0].chunks
            if not any(
                (arrays.positions_in(wanted, chunk.dictionary) >= 0).any() for chunk in chunks
            ):
                continue
            table = self._table.read_part(part)
            rows = np.flatnonzero(arrays.to_numpy(table["rank"]) <= k)
            rows = rows[arrays.positions_in(arrays.take(table["word"], rows), wanted) >= 0]
            columns = (
                arrays.take(table[c], rows).to_pylist()
                for c in ("word", "pos", "neighbour", "score")
            )
            for word, tag, *neighbour in zip(*columns, strict=True):
                if (entry := self._entries[word][tag]) in found:
                    found[entry].append(Neighbour(*neighbour))
        return found

    def most_similar(
        self, word: str, topn: int = 10, pos: str | None = None, among: Iterable[str] | None = None
    ) -> list[Neighbour]:
        entry, allowed = self.entry(word, pos), None if among is None else set(among)
        found = self.neighbours([entry], len(self.words))[entry]
        return [other for other in found if allowed is None or other.word in allowed][:topn]

    def profiles(self, *entries: int) -> Profiles:
        rows = []
        for part, place in map(self._source.locate, entries):
            if part not in self._parts:
                self._parts[part] = self._source.read_part(part)
            rows.append(self._parts[part].slice(place, 1))
        return as_profiles(pa.concat_tables(rows))

    def shared(self, first: int, second: int) -> tuple[Ints, Floats, Floats, Ints]:
        """Shared features' ids, shares of the score, and weights and ranks in each entry."""
        pair = self.profiles(first, second)
        features, shares = kernels.neighbours.shares(
            pair.compared_by(self.measure, np.arange(2)), self.measure
        )
        middle, own = pair.weights.offsets[1], pair.weights.columns
        cells = np.stack(
            [
                np.searchsorted(own[:middle], features),
                middle + np.searchsorted(own[middle:], features),
            ]
        )
        return features, shares, pair.weights.values[cells], pair.weights.ranks()[cells]

    def shared_features(self, first: int, second: int) -> list[dict[str, Any]]:
        """Largest share first. The shares add up to the score."""
        features, shares, weights, ranks = self.shared(first, second)
        record = self._build.manifest.records[self._source.name]
        relations, contexts = feature_names(record, self._build.table("terms")["word"], features)
        columns = {
            "relation": relations.to_pylist(),
            "context": contexts.to_pylist(),
            "first": weights[0].tolist(),
            "first_rank": ranks[0].tolist(),
            "second": weights[1].tolist(),
            "second_rank": ranks[1].tolist(),
            "share": shares.tolist(),
        }
        order = np.argsort(-shares, kind="stable")
        return [{key: values[at] for key, values in columns.items()} for at in order]
