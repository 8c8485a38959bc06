"""A vector table in memory."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays
from wordvec_spark.arrays import Floats
from wordvec_spark.errors import UsageError
from wordvec_spark.query.lookup import Lookup, Rule
from wordvec_spark.store.tables import Part, Table


class Neighbour(NamedTuple):
    word: str
    score: float


class Vectors:
    """`words[i]` has the vector `matrix[i]`. Words are looked up as the build spelled them."""

    def __init__(
        self, words: list[str], matrix: Floats, name: str, rule: Rule | None = None
    ) -> None:
        self.words, self.matrix, self.name = words, matrix, name
        self.lookup = Lookup(words, rule or Rule(), name)

    @classmethod
    def read(cls, table: Table, width: int, rule: Rule) -> "Vectors":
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
        return cls(words, matrix, table.name, rule)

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

    def unit(self, word: str) -> Floats:
        row = self.lookup.require(word)
        vector: Floats = self.matrix[row] * self.inverse_norms[row]
        return vector

    def similarity(self, first: str, second: str) -> float:
        """The cosine; 0 if either vector is all zeros."""
        return float(self.unit(first) @ self.unit(second))

    def most_similar(
        self, positive: str | Sequence[str] = (), negative: str | Sequence[str] = (), topn: int = 10
    ) -> list[Neighbour]:
        """The words nearest by cosine to the sum of some unit vectors less others, ties by word."""
        plus = [positive] if isinstance(positive, str) else list(positive)
        minus = [negative] if isinstance(negative, str) else list(negative)
        if not plus and not minus:
            raise UsageError("Give at least one word.")
        target = np.sum([*map(self.unit, plus), *(-self.unit(word) for word in minus)], axis=0)
        asked = list({self.lookup.require(word) for word in (*plus, *minus)})
        topn = min(topn, len(self) - len(asked))
        if topn <= 0 or not target.any():
            return []
        # Not BLAS, which rounds equal rows differently according to where they stand.
        scores = np.einsum("ij,j->i", self.matrix, target / np.linalg.norm(target))
        scores *= self.inverse_norms
        scores[asked] = -np.inf
        rows = np.flatnonzero(scores >= np.partition(scores, -topn)[-topn])
        found = (Neighbour(self.words[row], float(scores[row])) for row in rows)
        return sorted(found, key=lambda neighbour: (-neighbour.score, neighbour.word))[:topn]


def inverse_norms(matrix: Floats) -> Floats:
    """One over each row's length, or 0 for a row of zeros."""
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    inverses: Floats = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    return inverses


def unit_rows(matrix: Floats) -> Floats:
    return matrix * inverse_norms(matrix)[:, None]
