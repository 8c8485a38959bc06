"""What every dictionary format is read into: senses, their words, and links between senses."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from wordvec_spark.spelling import normalize_term

# A quoted example runs from a quotation mark after `;` or `:`, or at the start, to the gloss's end.
_WORDNET_EXAMPLES = re.compile(r'(?:^|[;:,.)]|e\.g\.)\s*"(?:[^"]*"?\s*(?:[;,]|-|$|")).*')
_LEADING_LABEL = re.compile(r"^\s*(?:\([^()]*\)[\s,]*)+(?=\w)")


@dataclass(slots=True)
class Sense:
    """`ranks[i]` is this sense's place among those of `words[i]`, from 1.

    A sense without a definition only stands for words that another sense mentions.
    Link kinds: synonym, antonym, hypernym, hyponym, similar, derivation, related.
    """

    words: list[str]
    ranks: list[int]
    pos: str
    definition: str | None
    links: list[tuple[str, int]] = field(default_factory=list)


@dataclass
class Dictionary:
    senses: list[Sense] = field(default_factory=list)
    _senses_seen: Counter[str] = field(default_factory=Counter)
    _mentions: dict[str, int] = field(default_factory=dict)

    def define(
        self, words: Iterable[str], definition: str, pos: str = "", ranks: list[int] | None = None
    ) -> Sense:
        """Add a sense. Without `ranks`, senses rank in the order in which they come."""
        heads = [normalize_term(word) for word in words]
        if ranks is None:
            self._senses_seen.update(set(heads))
            ranks = [self._senses_seen[head] for head in heads]
        if len(heads) > 1 or not all(heads):
            ranked = {head: rank for head, rank in zip(heads, ranks, strict=True) if head}
            heads, ranks = list(ranked), list(ranked.values())
        self.senses.append(Sense(heads, ranks, pos, " ".join(definition.split())))
        return self.senses[-1]

    def relate(self, sense: Sense, kind: str, words: Iterable[str]) -> None:
        """Link a sense to words of which the dictionary names no particular sense."""
        for word in map(normalize_term, words):
            if word and word not in sense.words:
                if word not in self._mentions:
                    self._mentions[word] = len(self.senses)
                    self.senses.append(Sense([word], [1], "", None))
                sense.links.append((kind, self._mentions[word]))


def without_labels(definition: str) -> str:
    """Less any opening labels, such as `(botany)`."""
    return _LEADING_LABEL.sub("", definition)


def wordnet_definition(gloss: str) -> str:
    return without_labels(_WORDNET_EXAMPLES.sub("", gloss) if '"' in gloss else gloss)
