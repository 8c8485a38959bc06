"""From a word as typed to its row in a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordvec_spark import spelling
from wordvec_spark.arrays import Ints
from wordvec_spark.errors import UnknownWordError, did_you_mean


@dataclass(frozen=True)
class Rule:
    """How a build spelled its words."""

    lowercase: bool = True
    language: str = "en"
    tokens: str = "words"

    def spellings(self, typed: str) -> Iterator[str]:
        """The forms to try, best first. The lemma is only worked out if it comes to that."""
        word = spelling.normalize_term(typed, self.lowercase)
        yield word
        yield from (word.lower(), word.replace(" ", "_"), word.replace("_", " "))
        yield from spelling.lemmas([word], self.language, self.lowercase)


@dataclass(frozen=True)
class Lookup:
    words: Sequence[str]
    rule: Rule
    table: str

    @cached_property
    def _rows(self) -> dict[str, int]:
        # Backwards, so that the first of two equal words wins.
        return dict(zip(self.words[::-1], range(len(self.words) - 1, -1, -1), strict=True))

    def find(self, typed: str) -> int | None:
        return next((self._rows[s] for s in self.rule.spellings(typed) if s in self._rows), None)

    def find_all(self, typed: Sequence[str]) -> Ints:
        """Rows, or -1."""
        return np.array(
            [-1 if (row := self.find(word)) is None else row for word in typed], np.int64
        )

    def require(self, typed: str) -> int:
        if (row := self.find(typed)) is not None:
            return row
        word = spelling.normalize_term(typed, self.rule.lowercase)
        alike = [
            other
            for other in self.words
            if abs(len(other) - len(word)) <= 2
            and (other[:1] == word[:1] or other[-2:] == word[-2:])
        ]
        raise UnknownWordError(f"{typed!r} is not in {self.table}.{did_you_mean(word, alike, 5)}")
