"""Passages of the corpus that show a word with one of its features."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wordvec_spark import arrays, files, kernels
from wordvec_spark.arrays import Ints
from wordvec_spark.formats.conll import read_trees
from wordvec_spark.formats.text import Source
from wordvec_spark.query.build import Build
from wordvec_spark.store.shards import Shard, read_ids, read_words

Wanted = tuple[str, str, str]  # A word, a relation and a context.

_WORDS_AROUND = 8


def find_examples(build: Build, wanted: Sequence[Wanted]) -> list[dict[str, Any]]:
    """The first passage for each, reading no further than it must."""
    found: dict[Wanted, str] = {}
    missing = set(wanted)
    search = _in_parses if "trees" in build.manifest.records else _in_text
    for feature, passage in search(build, missing):
        found[feature] = passage
        missing.discard(feature)
        if not missing:
            break
    keys = ("word", "relation", "context", "text")
    return [dict(zip(keys, (*f, found[f]), strict=True)) for f in wanted if f in found]


def _offset(relation: str) -> int | None:
    side, distance = relation.rstrip("0123456789"), relation.lstrip("leftrigh")
    return int(distance) * (-1 if side == "left" else 1) if side in ("left", "right") else None


def _nearby(ids: Ints, word: int, offset: int, context: int) -> Ints:
    places = np.flatnonzero(ids == word)
    places = places[(places + offset >= 0) & (places + offset < len(ids))]
    places = places[ids[places + offset] == context]
    for step in range(min(offset, 0), max(offset, 0)):
        places = places[ids[places + step] != kernels.BOUNDARY]
    return np.asarray(places)


def _in_parses(build: Build, missing: set[Wanted]) -> Iterator[tuple[Wanted, str]]:
    """The user's files where they are still at hand, and the parser's own output."""
    manifest, how = build.manifest, build.manifest.settings["parsed"]
    given = [
        e["path"] for e in manifest.inputs.get("parsed", []) if e["path"] not in manifest.skipped
    ]
    sources = [Source(path, "parsed", how["encoding"], True) for path in given if files.stat(path)]
    if "parses" in manifest.records:
        sources += [
            Source(f"{build.root}/{part.path}") for part in manifest.records["parses"].parts
        ]
    for source in sources:
        for trees in read_trees(source, 1 << 23):
            dependents, governors, relations, names = trees.arcs
            for feature in sorted(missing):
                word, context = arrays.positions_in(arrays.strings(feature[::2]), trees.lemmas, -3)
                name = feature[1].removesuffix("-of")
                places = dependents[:0]
                if offset := _offset(name):
                    places = _nearby(trees.ids, word, offset, context)
                elif name in names:
                    own, other = (
                        (governors, dependents) if name == feature[1] else (dependents, governors)
                    )
                    arcs = relations == names.index(name)
                    places = own[arcs & (trees.ids[own] == word) & (trees.ids[other] == context)]
                if len(places):
                    yield feature, trees.sentence_at(int(places.min()))


def _in_text(build: Build, missing: set[Wanted]) -> Iterator[tuple[Wanted, str]]:
    """From the build's own tokenised copy."""
    records = build.manifest.records
    [text] = records["vocabulary"].needs
    for shard in (Shard(*fields) for fields in records[text].details["shards"]):
        ids, words = read_ids(build.root, shard), read_words(build.root, shard)["word"]
        for feature in sorted(missing):
            word, context = arrays.positions_in(arrays.strings(feature[::2]), words, -3)
            for place in _nearby(ids, word, _offset(feature[1]) or 0, context)[:1]:
                first = max(place - _WORDS_AROUND, 0)
                around = ids[first : place + _WORDS_AROUND + 1]
                document = np.cumsum(around == kernels.BOUNDARY)
                around = around[(document == document[place - first]) & (around >= 0)]
                yield feature, " ".join(arrays.take(words, around).to_pylist())
