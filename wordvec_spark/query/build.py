"""One build, opened for reading."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from wordvec_spark import files
from wordvec_spark.errors import UsageError, did_you_mean
from wordvec_spark.query.lookup import Rule
from wordvec_spark.query.vectors import Neighbour, Vectors
from wordvec_spark.store.folder import Folder
from wordvec_spark.store.manifest import Manifest
from wordvec_spark.store.schemas import VECTOR_TABLES
from wordvec_spark.store.tables import Table

if TYPE_CHECKING:
    from wordvec_spark.query.explain import Explanation


def load(path: files.PathLike, build: str | None = None) -> "Build":
    """Open the live build in a folder, or the kept one whose id starts with `build`."""
    folder = Folder(files.resolve(path))
    return Build(folder.root, folder.find(build))


class Build:
    """It stays the same build even if another goes live in its folder."""

    def __init__(self, root: str, manifest: Manifest) -> None:
        self.root, self.manifest = root, manifest
        self._vectors: dict[str, Vectors] = {}

    def __repr__(self) -> str:
        return f"<Build {self.id} in {self.root}: {', '.join(self.tables)}>"

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def tables(self) -> list[str]:
        return list(self.manifest.tables)

    @property
    def vector_tables(self) -> list[str]:
        """Best first."""
        return [name for name in VECTOR_TABLES if name in self.manifest.tables]

    def rule(self, table: str) -> Rule:
        corpus, dictionary = self.manifest.settings["corpus"], self.manifest.settings["dictionary"]
        if table == "distance":
            return Rule(True, dictionary["language"] or corpus["language"])
        return Rule(corpus["lowercase"], corpus["language"], corpus["tokens"])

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
            self._vectors[name] = Vectors.read(self.stored(name), width, self.rule(name))
        return self._vectors[name]

    def choose(self, name: str | None, suitable: Sequence[str], purpose: str) -> str:
        """The table `name` if it suits, or without a name the first suitable one present."""
        present = [table for table in suitable if table in self.manifest.tables]
        if name is not None:
            self.stored(name)
        if name in present or (name is None and present):
            return name or present[0]
        cause = f"The table {name} has" if name else "This build has"
        remedy = "Use" if present else "Build one of"
        raise UsageError(f"{cause} no {purpose}. {remedy} {', '.join(present or suitable)}.")

    def similar(
        self,
        words: str | Sequence[str],
        table: str | None = None,
        k: int = 10,
        minus: str | Sequence[str] = (),
    ) -> list[Neighbour]:
        return self.vectors(table).most_similar(words, minus, k)

    def explain(self, first: str, second: str, table: str | None = None) -> "Explanation":
        """Why two words have the score that they have."""
        from wordvec_spark.query.explain import explain

        return explain(self, first, second, table)

    def info(self) -> dict[str, Any]:
        """The manifest, less the lists of files that each table consists of."""
        facts = self.manifest.to_json()
        for record in (*facts["tables"].values(), *facts["intermediates"].values()):
            del record["parts"], record["details"]
        return facts
