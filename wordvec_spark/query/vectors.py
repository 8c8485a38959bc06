"""A vector table in memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, files
from wordvec_spark.arrays import Flags, Floats, Ints, inverse_norms, unit_rows
from wordvec_spark.errors import UsageError
from wordvec_spark.query.lookup import Lookup, Rule
from wordvec_spark.store.tables import Part, Table


class Neighbour(NamedTuple):
    word: str
    score: float


class Vectors:
    """`words[i]` has the vector `matrix[i]`. Words are looked up as the build spelled them."""

    def __init__(
        self,
        words: list[str],
        matrix: Floats,
        name: str,
        rule: Rule | None = None,
        frequencies: Callable[[], pa.Table] | None = None,
    ) -> None:
        self.words, self.matrix, self.name = words, matrix, name
        self.lookup = Lookup(words, rule or Rule(), name)
        self._frequencies = frequencies

    @classmethod
    def read(
        cls, table: Table, width: int, rule: Rule, frequencies: Callable[[], pa.Table]
    ) -> "Vectors":
        matrix = np.empty((table.rows, width), np.float32)

        def read_part(part: Part, at: int) -> list[str]:
            with table.open(part) as file:
                # Small batches are decoded in the cache, and reuse their memory.
                for batch in file.iter_batches(
                    1 + (1 << 18) // width, columns=["vector"], use_threads=False
                ):
                    matrix[at : at + len(batch)] = arrays.to_matrix(batch[0])
                    at += len(batch)
                words: list[str] = file.read(["word"], use_threads=False)[0].to_pylist()
                return words

        starts = arrays.offsets_of([part.rows for part in table.parts])
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            words = [word for part in threads.map(read_part, table.parts, starts) for word in part]
        return cls(words, matrix, table.name, rule, frequencies)

    def __repr__(self) -> str:
        return f"<Vectors {self.name}: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.lookup.find(word) is not None

    def __getitem__(self, word: str) -> Floats:
        vector: Floats = self.matrix[self.lookup.require(word)]
        return vector

    @cached_property
    def inverse_norms(self) -> Floats:
        return inverse_norms(self.matrix)

    @cached_property
    def shares(self) -> Floats:
        """Each word's share of all tokens. For outside vectors, by Zipf's law from its row."""
        if not self._frequencies:
            return 0.08 / np.arange(1, len(self) + 1)
        words, counts = self._frequencies().columns
        counts = np.append(arrays.to_numpy(counts), 0)
        shares: Floats = (
            counts[arrays.positions_in(arrays.strings(self.words), words)] / counts.sum()
        )
        return shares

    def renamed(self, name: str) -> "Vectors":
        renamed = copy(self)
        renamed.name = name
        return renamed

    def to_gensim(self) -> Any:
        """A `gensim.models.KeyedVectors`."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.matrix.shape[1])
        keyed.add_vectors(self.words, self.matrix)
        return keyed

    def to_pandas(self) -> Any:
        """A DataFrame indexed by word, with a column for each dimension."""
        import pandas

        return pandas.DataFrame(self.matrix, index=pandas.Index(self.words, name="word"))

    def units(self, words: Sequence[str]) -> tuple[Floats, Flags]:
        """Unit vectors, zero for unknown words, and which words are known."""
        rows = self.lookup.find_all(words)
        return unit_rows(self.matrix[rows]) * (rows >= 0)[:, None], rows >= 0

    def nearest(self, rows: Ints, among: Ints, k: int) -> Iterator[list[Neighbour]]:
        """Many rows' nearest neighbours at once, among the rows given."""
        candidates, k = unit_rows(self.matrix[among]), min(k + 1, len(among))
        step = 1 + (1 << 23) // max(len(among), 1)
        for first in range(0, len(rows), step):
            block = rows[first : first + step]
            for row, scores in zip(
                block, unit_rows(self.matrix[block]) @ candidates.T, strict=True
            ):
                best = np.flatnonzero((scores >= np.partition(scores, -k)[-k]) & (scores > 0))
                found = (
                    Neighbour(self.words[among[at]], float(scores[at]))
                    for at in best
                    if among[at] != row
                )
                yield _ranked(found)[: k - 1]

    def unit(self, word: str) -> Floats:
        row = self.lookup.require(word)
        vector: Floats = self.matrix[row] * self.inverse_norms[row]
        return vector

    def similarity(self, first: str, second: str) -> float:
        """The cosine; 0 if either vector is all zeros."""
        return float(self.unit(first) @ self.unit(second))

    def most_similar(
        self,
        positive: str | Sequence[str] = (),
        negative: str | Sequence[str] = (),
        topn: int = 10,
        among: Sequence[str] | None = None,
    ) -> list[Neighbour]:
        """The words nearest by cosine to the sum of some unit vectors less others, ties by word."""
        plus, minus = ([w] if isinstance(w, str) else list(w) for w in (positive, negative))
        if not plus and not minus:
            raise UsageError("Give at least one word.")
        target = np.sum([*map(self.unit, plus), *(-self.unit(word) for word in minus)], axis=0)
        left_out = np.full(len(self) + 1, among is not None)  # The last is for unknown words.
        left_out[self.lookup.find_all(among or ())] = False
        left_out[self.lookup.find_all([*plus, *minus])] = left_out[-1] = True
        topn = min(topn, int(np.count_nonzero(~left_out)))
        if topn <= 0 or not target.any():
            return []
        # Not BLAS, which rounds equal rows differently according to where they stand.
        scores = np.einsum("ij,j->i", self.matrix, target / np.linalg.norm(target))
        scores *= self.inverse_norms
        scores[left_out[:-1]] = -np.inf
        rows = np.flatnonzero(scores >= np.partition(scores, -topn)[-topn])
        return _ranked(Neighbour(self.words[row], float(scores[row])) for row in rows)[:topn]


def load_vectors(path: files.PathLike) -> Vectors:
    """Read word2vec's text or binary format, or GloVe's."""
    from wordvec_spark.formats.embeddings import read_vectors
    from wordvec_spark.formats.text import Source

    path = files.resolve(path)
    return Vectors(*read_vectors(Source(path)), path.rpartition("/")[2], Rule(lowercase=False))


def _ranked(neighbours: Iterator[Neighbour]) -> list[Neighbour]:
    return sorted(neighbours, key=lambda neighbour: (-neighbour.score, neighbour.word))
