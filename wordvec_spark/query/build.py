"""One build, opened for reading."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, files
from wordvec_spark.errors import UsageError, did_you_mean
from wordvec_spark.query.lookup import Rule
from wordvec_spark.query.thesaurus import Thesaurus
from wordvec_spark.query.vectors import Neighbour, Vectors
from wordvec_spark.store.folder import Folder
from wordvec_spark.store.manifest import Manifest
from wordvec_spark.store.schemas import VECTOR_TABLES
from wordvec_spark.store.tables import Table

if TYPE_CHECKING:
    from wordvec_spark.query.explain import Explanation

NEIGHBOUR_TABLES = ("hybrid", "svd", "thesaurus", "cooccurrence", "distance")  # Best first.


def load(path: files.PathLike, build: str | None = None) -> "Build":
    """Open the live build in a folder, or the kept one whose id starts with `build`."""
    folder = Folder(files.resolve(path))
    return Build(folder.root, folder.find(build))


class Build:
    """It stays the same build even if another goes live in its folder."""

    def __init__(self, root: str, manifest: Manifest) -> None:
        self.root, self.manifest = root, manifest
        self._vectors: dict[str, Vectors] = {}
        self._thesaurus: Thesaurus | None = None

    def __repr__(self) -> str:
        return f"<Build {self.id} in {self.root}: {', '.join(self.tables)}>"

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def tables(self) -> list[str]:
        return list(self.manifest.tables)

    def rule(self, table: str) -> Rule:
        corpus, dictionary = self.manifest.settings["corpus"], self.manifest.settings["dictionary"]
        if table == "distance":
            return Rule(True, dictionary["language"] or corpus["language"])
        is_parsed = table == "thesaurus" and "trees" in self.manifest.records
        return Rule(corpus["lowercase"] or is_parsed, corpus["language"], corpus["tokens"])

    def stored(self, name: str) -> Table:
        if name not in self.manifest.records:
            raise UsageError(
                f"This build has no table {name!r}, only {', '.join(self.tables)}."
                f"{did_you_mean(name, self.tables)}"
            )
        return self.manifest.records[name].table(self.root)

    def table(self, name: str) -> pa.Table:
        return self.stored(name).read()

    def vectors(self, name: str | None = None) -> Vectors:
        """A vector table: by default the best that the build has."""
        name = self.choose(name, VECTOR_TABLES, "vectors")
        if name not in self._vectors:
            width = self.manifest.tables[name].statistics["dimensions"]
            self._vectors[name] = Vectors.read(
                self.stored(name), width, self.rule(name), lambda: self._frequencies(name)
            )
        return self._vectors[name]

    def choose(self, name: str | None, suitable: Sequence[str], purpose: str) -> str:
        """The table `name` if it suits, or without a name the first suitable one present."""
        present = [table for table in suitable if table in self.manifest.tables]
        if name is not None:
            self.stored(name)
        if name in present or (name is None and present):
            return name or min(present, key=lambda table: not self.stored(table).rows)
        cause = f"The table {name} has" if name else "This build has"
        remedy = "Use" if present else "Build one of"
        raise UsageError(f"{cause} no {purpose}. {remedy} {', '.join(present or suitable)}.")

    def thesaurus(self) -> Thesaurus:
        self._thesaurus = self._thesaurus or Thesaurus(self)
        return self._thesaurus

    def similar(
        self,
        words: str | Sequence[str],
        table: str | None = None,
        k: int = 10,
        minus: str | Sequence[str] = (),
        pos: str | None = None,
        min_count: int = 0,
    ) -> list[Neighbour]:
        """The nearest neighbours of a word, or of a sum of words, by default in the best table.

        `min_count` leaves out rarer neighbours, such as those that only the dictionary has.
        """
        words = files.as_list(words)
        table = table or ("thesaurus" if pos else None)
        is_sum = len(words) != 1 or bool(minus)
        table = self.choose(
            table, *((VECTOR_TABLES, "vectors") if is_sum else (NEIGHBOUR_TABLES, "neighbours"))
        )
        among = self.commonest_words(table, min_count) if min_count else None
        if table == "thesaurus":
            return self.thesaurus().most_similar(words[0], k, pos, among)
        if pos:
            raise UsageError(f"Only the thesaurus has parts of speech, not {table}.")
        return self.vectors(table).most_similar(words, minus, k, among)

    def neighbours(
        self, table: str, words: Sequence[str], k: int, among: Sequence[str] | None = None
    ) -> dict[str, list[Neighbour]]:
        """`similar` for many words at once. A vector table can be searched `among` some words."""
        if table == "thesaurus":
            entries = {word: self.thesaurus().entry(word) for word in words}
            found = self.thesaurus().neighbours(entries.values(), k)
            return {word: found[entry] for word, entry in entries.items()}
        vectors = self.vectors(table)
        candidates = np.arange(len(vectors)) if among is None else vectors.lookup.find_all(among)
        return dict(
            zip(words, vectors.nearest(vectors.lookup.find_all(words), candidates, k), strict=True)
        )

    def commonest_words(self, table: str, min_count: int = 0) -> list[str]:
        """A table's words by falling frequency: in the corpus or parses, or else in definitions."""
        words = (
            self.stored(table).column("word")
            if table != "thesaurus"
            else arrays.strings(self.thesaurus().words).unique()
        )
        known, counts = self._frequencies(table).columns
        counts = np.append(arrays.to_numpy(counts), 0)[arrays.positions_in(words, known)]
        order = arrays.by_falling_count(words, counts)
        ranked: list[str] = arrays.take(words, order[counts[order] >= min_count]).to_pylist()
        return ranked

    def _frequencies(self, table: str) -> pa.Table:
        sources = ["lemmas"] * (table == "thesaurus") + ["vocabulary", "graph"]
        name = next(name for name in sources if name in self.manifest.records)
        return self.stored(name).read(["word", "uses" if name == "graph" else "count"])

    def explain(
        self,
        first: str,
        second: str,
        table: str | None = None,
        pos: str | None = None,
        examples: int = 0,
    ) -> "Explanation":
        """The reasons for a score. `pos` and `examples` are for the thesaurus."""
        from wordvec_spark.query.explain import explain

        return explain(self, first, second, table, pos, examples)

    def export(
        self, path: files.PathLike, format: str, table: str | None = None, **synonym_options: Any
    ) -> list[tuple[str, str, str]]:
        """Write a table to a file. For "solr", returns the pairs left out, each with the reason."""
        from wordvec_spark.query.export import export
        from wordvec_spark.query.synonyms import SynonymOptions

        return export(self, path, format, table, SynonymOptions(**synonym_options))

    def to_spark(self, spark: Any, table: str) -> Any:
        """A DataFrame in the caller's session, read by its executors from the table's own files."""
        root = (
            self.root.replace("s3://", "s3a://", 1)
            if files.is_remote(self.root)
            else f"file://{self.root}"
        )
        root = re.sub(r"[][{}*?\\]", r"\\\g<0>", root)  # Spark reads a path as a pattern.
        return spark.read.parquet(*(f"{root}/{part.path}" for part in self.stored(table).parts))

    def info(self) -> dict[str, Any]:
        """The manifest, less the lists of files that each table consists of."""
        facts = self.manifest.to_json()
        for record in (*facts["tables"].values(), *facts["intermediates"].values()):
            del record["parts"], record["details"]
        return facts
