"""Synonym rules for Solr, Elasticsearch and OpenSearch."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from wordvec_spark import files
from wordvec_spark.formats.judgements import read_pairs
from wordvec_spark.formats.text import Source
from wordvec_spark.query.build import Build
from wordvec_spark.spelling import normalize_term
from wordvec_spark.store.senses import read_senses

Pair = tuple[str, str]

# Lucene's English analyser drops these, and then refuses a whole file that has a rule for one.
_STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their "  # noqa: SIM905
    "then there these they this to was will with".split()
)
_MIN_COSINE = 0.5
_NUMBER = re.compile(r"\d[\d., ]*")


@dataclass(frozen=True)
class SynonymOptions:
    top: int = 5
    min_score: float | None = None  # By default 0.5 for vectors, and none for the thesaurus.
    min_count: int = 0
    max_words: int = 20_000
    mutual: bool = False
    two_way: bool = False
    approved: files.PathLike | None = None
    blocked: files.PathLike | None = None


def synonym_rules(
    build: Build, table: str, options: SynonymOptions
) -> tuple[list[str], list[tuple[str, str, str]]]:
    """The rules, and each pair that was left out with the reason."""
    words = build.commonest_words(table, options.min_count)[: options.max_words]
    floor = options.min_score
    if floor is None:
        floor = 0 if table == "thesaurus" else _MIN_COSINE
    lists, eligible = build.neighbours(table, words, options.top, among=words), set(words)
    pairs = dict.fromkeys(
        (_spaced(word), _spaced(found.word))
        for word in words
        for found in lists[word]
        if found.score >= floor and found.word in eligible
    )
    approved, blocked = _listed(options.approved), _listed(options.blocked)
    # Opposites and numbers occur in the same contexts, and stand for one another least of all.
    reasons = {pair: "numbers" for pair in pairs if any(map(_NUMBER.fullmatch, pair))}
    reasons |= dict.fromkeys(_antonyms(build), "antonyms")
    reasons |= dict.fromkeys(approved, "") | dict.fromkeys(blocked, "blocked")
    wanted = [pair for pair in pairs if not options.mutual or pair[::-1] in pairs]
    kept: dict[Pair, None] = {}
    left_out = []
    for pair in dict.fromkeys([*approved, *wanted]):
        if reason := reasons.get(pair) or _why_unsafe(pair[0]) or _why_unsafe(pair[1]):
            left_out.append((*pair, reason))
        elif pair[0] != pair[1]:
            kept[pair] = None
    if options.two_way:
        return sorted({", ".join(sorted(pair)) for pair in kept}), left_out
    expansions = defaultdict(list)
    for word, synonym in kept:
        expansions[word].append(synonym)
    # A rule replaces its left side, so the word is among its own expansions.
    return [
        f"{w} => {', '.join([w, *others])}" for w, others in sorted(expansions.items())
    ], left_out


def _spaced(term: str) -> str:
    return " ".join(term.replace("_", " ").split()) or term


def _why_unsafe(term: str) -> str | None:
    """Punctuation is the rules' own syntax, or is lost in analysis: `c++` would match `c`."""
    for piece in re.split(r"[ '.-]", term):
        if not piece or not all(unicodedata.category(character)[0] in "LMN" for character in piece):
            return f"{term!r} holds punctuation"
    return (
        f"{term!r} is or holds a stop word"
        if _STOP_WORDS & set(re.split("[ -]", term.lower()))
        else None
    )


def _listed(path: files.PathLike | None) -> list[Pair]:
    pairs = read_pairs(Source(files.resolve(path))) if path else []
    spelled = [
        (_spaced(normalize_term(first)), _spaced(normalize_term(second))) for first, second in pairs
    ]
    return [*spelled, *((second, first) for first, second in spelled)]


def _antonyms(build: Build) -> Iterator[Pair]:
    if "senses" not in build.manifest.records:
        return
    senses = read_senses(build.stored("senses"))
    members = defaultdict(list)
    for word, sense in zip(senses.words.to_pylist(), senses.sense_of_word.tolist(), strict=True):
        members[sense].append(word)
    for source, target in zip(*senses.links("antonym"), strict=True):
        for first in members[source]:
            for second in members[target]:
                yield from ((first, second), (second, first))
