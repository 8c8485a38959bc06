"""The 2004 paper's yardsticks for a thesaurus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordvec_spark import arrays
from wordvec_spark.arrays import Floats, Ints
from wordvec_spark.errors import UsageError
from wordvec_spark.evaluation.score import Score, mean, measured
from wordvec_spark.evaluation.similarity import entailment_score
from wordvec_spark.formats.conll import read_trees
from wordvec_spark.formats.dictionaries import detect, read_dictionary
from wordvec_spark.formats.judgements import read_pairs
from wordvec_spark.formats.text import Source
from wordvec_spark.kernels import CONTENT_TAGS
from wordvec_spark.query.build import Build
from wordvec_spark.query.thesaurus import Thesaurus
from wordvec_spark.spelling import normalize_term
from wordvec_spark.store.shards import Shard, read_ids, read_tables

_DEPTHS = (10, 20, 30, 40)
_MIN_INSTANCES = 500
_FEATURES_RANKED = 10
_PSEUDO_NOUNS = 1000
_PSEUDO_NEIGHBOURS = 40


class Gold(NamedTuple):
    """Two words are related if one's groups and the other's reach have a member in common."""

    groups: dict[str, set[object]]
    reach: dict[str, set[object]]
    is_dictionary: bool

    def related(self, word: str, other: str) -> bool:
        return not self.reach[word].isdisjoint(self.groups.get(other.replace("_", " "), ()))


def read_gold(source: Source) -> Gold:
    """A user's pairs, or a wordnet's nouns with synonyms, hypernyms, hyponyms and siblings."""
    groups: defaultdict[str, set[object]] = defaultdict(set)
    reach: defaultdict[str, set[object]] = defaultdict(set)
    if detect(source) == "csv":
        for pair in read_pairs(source):
            first, second = (normalize_term(word).replace("_", " ") for word in pair)
            for word, other in ((first, second), (second, first)):
                groups[word].add(word)
                reach[word].add(other)
        return Gold(dict(groups), dict(reach), False)
    for number, sense in enumerate(read_dictionary(source).senses):
        above = [target for kind, target in sense.links if kind == "hypernym"]
        same = [target for kind, target in sense.links if kind == "synonym"]
        for word in sense.words if sense.pos in ("NOUN", "") else ():
            # ~n stands for the senses directly below sense n.
            groups[word].update([number], (~target for target in above))
            reach[word].update([number, ~number], same, above, (~target for target in above))
    return Gold(dict(groups), dict(reach), True)


def test_entries(thesaurus: Thesaurus, gold: Gold) -> list[int]:
    """For a wordnet, the frequent nouns that it has. For a user's pairs, every word in them."""
    if not gold.is_dictionary:
        return [
            next(iter(entries.values()))
            for word in gold.reach
            if (entries := thesaurus.entries(word))
        ]
    return [
        entry
        for entry in thesaurus.by_frequency
        if thesaurus.tags[entry] in ("NOUN", "X")
        and thesaurus.instances[entry] >= _MIN_INSTANCES
        and thesaurus.words[entry].replace("_", " ") in gold.reach
    ]


def score_precision(
    thesaurus: Thesaurus, system: str, data: str, gold: Gold, entries: Sequence[int] | None = None
) -> list[Score]:
    """A missing neighbour is a wrong one. The baseline offers the commonest words to every word."""
    entries = test_entries(thesaurus, gold) if entries is None else entries
    unknown = (
        [] if gold.is_dictionary else [word for word in gold.reach if not thesaurus.entries(word)]
    )
    found = thesaurus.neighbours(entries, _DEPTHS[-1])
    commonest: defaultdict[str, list[str]] = defaultdict(list)
    for entry in thesaurus.by_frequency:
        commonest[thesaurus.tags[entry]].append(thesaurus.words[entry])
    hits, trivial = np.zeros((2, len(entries) + len(unknown), _DEPTHS[-1]))
    for row, entry in enumerate(entries):
        word = thesaurus.words[entry].replace("_", " ")
        usual = [
            other for other in commonest[thesaurus.tags[entry]][: _DEPTHS[-1] + 1] if other != word
        ]
        for marks, offered in (
            (hits, [n.word for n in found[entry]]),
            (trivial, usual[: _DEPTHS[-1]]),
        ):
            marks[row, : len(offered)] = [
                word in gold.reach and gold.related(word, other) for other in offered
            ]
    covered = [bool(found[entry]) for entry in entries] + [False] * len(unknown)
    return [
        measured(
            ("neighbours", data, system, f"precision at {depth}"),
            mean(hits[:, :depth].mean(axis=1)),
            covered,
            float(trivial[:, :depth].mean()) if covered else None,
            unknown,
        )
        for depth in _DEPTHS
    ]


def score_judged_pairs(
    thesaurus: Thesaurus, system: str, data: str, pairs: Sequence[tuple[str, str, bool]]
) -> list[Score]:
    """How well scores rank entailing pairs first, and the common-feature rank ratio."""
    scores, ranks = np.full((2, len(pairs)), np.nan)
    for at, (first, second, _) in enumerate(pairs):
        if entries := thesaurus.matching_entries(first, second):
            _, shares, weights, places = thesaurus.shared(*entries)
            scores[at] = shares.sum()
            if len(shares):
                ranks[at] = places[
                    :, np.argsort(-weights.sum(axis=0), kind="stable")[:_FEATURES_RANKED]
                ].mean()
    covered, ranked = ~np.isnan(scores), ~np.isnan(ranks)
    scores[~covered] = np.median(scores[covered]) if covered.any() else 0
    unknown = [word for pair in pairs for word in pair[:2] if not thesaurus.entries(word)]
    truths, values = np.array([pair[2] for pair in pairs]), mean(np.nan_to_num(ranks))

    def ratio(weights: Floats) -> Floats:
        return values(weights * (ranked & ~truths)) / values(weights * (ranked & truths))

    return [
        entailment_score(system, data, pairs, scores, covered, unknown),
        measured(
            ("entailment", data, system, "common-feature rank ratio"), ratio, ranked, 1.0, unknown
        ),
    ]


def _verb_object_pairs(
    ids: Ints, lemmas: arrays.Column, tags: Ints, arcs: Iterable[Ints], names: list[str]
) -> Iterator[tuple[str, str]]:
    nouns, verbs, relations = arcs
    kept = relations == (names.index("obj") if "obj" in names else -1)
    kept &= (tags[nouns] == CONTENT_TAGS.index("NOUN")) & (
        tags[verbs] == CONTENT_TAGS.index("VERB")
    )
    return zip(
        *(arrays.take(lemmas, ids[ends[kept]]).to_pylist() for ends in (nouns, verbs)), strict=True
    )


def read_held_out(source: Source) -> set[tuple[str, str]]:
    """The (noun, verb) pairs of parses that the build has not seen."""
    return {
        pair
        for trees in read_trees(source)
        for pair in _verb_object_pairs(
            trees.ids, trees.lemmas, trees.tags, trees.arcs[:3], trees.arcs.names
        )
    }


def score_pseudo_words(
    build: Build, system: str, data: str, held_out: set[tuple[str, str]]
) -> Score:
    """Can a noun's neighbours tell a verb that takes it from a decoy of like frequency?"""
    if "trees" not in build.manifest.records:
        raise UsageError("The pseudo-word test needs a build from parses.")
    seen: Counter[tuple[str, str]] = Counter()
    for shard in (Shard(*fields) for fields in build.manifest.records["trees"].details["shards"]):
        words, names, tags, arcs = read_tables(build.root, shard, 4)
        ends = map(arrays.to_numpy, arcs.columns)
        seen.update(
            _verb_object_pairs(
                read_ids(build.root, shard),
                words["word"],
                arrays.to_numpy(tags[0]),
                ends,
                names[0].to_pylist(),
            )
        )
    nouns, verbs = Counter[str](), Counter[str]()
    for (noun, verb), count in seen.items():
        nouns[noun] += count
        verbs[verb] += count
    by_frequency = sorted(verbs, key=lambda verb: (-verbs[verb], verb))
    decoys = {
        verb: by_frequency[min(at ^ 1, len(verbs) - 1)] for at, verb in enumerate(by_frequency)
    }
    common = set(sorted(nouns, key=lambda noun: (-nouns[noun], noun))[:_PSEUDO_NOUNS])
    tests = sorted(
        (noun, verb)
        for noun, verb in held_out
        if noun in common
        and verb in decoys
        and not seen[noun, verb]
        and not seen[noun, decoys[verb]]
    )
    thesaurus = build.thesaurus()
    entries = {noun: thesaurus.entries(noun).get("NOUN", -1) for noun in common}
    found = thesaurus.neighbours(set(entries.values()) - {-1}, _PSEUDO_NEIGHBOURS)
    found[-1] = []
    votes = [
        sum(seen[other, verb] - seen[other, decoys[verb]] for other, _ in found[entries[noun]])
        for noun, verb in tests
    ]
    covered = [bool(found[entries[noun]]) for noun, _ in tests]
    unknown = [noun for noun, _ in tests if entries[noun] < 0]
    return measured(
        ("pseudo-words", data, system, "error"),
        mean((1 - np.sign(votes)) / 2),
        covered,
        0.5,
        unknown,
    )
