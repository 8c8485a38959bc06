"""`profiles`: each word's active features, weighted and filtered as in Lin 1998."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from wordvec_spark import arrays
from wordvec_spark.arrays import Flags, Floats, Ints, Rows
from wordvec_spark.config import Config, Features
from wordvec_spark.stages import instances
from wordvec_spark.stages.instances import Counted, Instances
from wordvec_spark.stages.stage import Job, Result, Stage, log
from wordvec_spark.store import scratch
from wordvec_spark.store.profiles import Profiles
from wordvec_spark.store.tables import Part, Table

_FILTERS = ("min_word_count", "min_feature_count", "min_weight")


class Evidence(NamedTuple):
    """For each word-feature pair, the counts of instances that its weight may depend on."""

    pair: Floats
    word: Floats
    feature: Floats
    word_in_relation: Floats
    relation: Floats
    relation_ids: Ints
    total: float

    def at(self, cells: Ints) -> "Evidence":
        columns: list[Any] = [column[cells] for column in self[:-1]]
        return Evidence._make([*columns, self.total])


def mutual_information(c: Evidence) -> Floats:
    return np.log2(c.pair * c.total / (c.word * c.feature))


def lin_information(c: Evidence) -> Floats:
    return np.log2(c.pair * c.relation / (c.word_in_relation * c.feature))


WEIGHTS: dict[str, Callable[[Evidence], Floats]] = {
    "mi": mutual_information,
    "lin-mi": lin_information,
    "log-frequency": lambda c: np.log2(1 + c.pair),
    "probability": lambda c: c.pair / c.word,
}


def lin98(how: Features, evidence: Evidence) -> tuple[Floats, Flags]:
    """The weights, and which are active. The threshold is always on mutual information."""
    weights = WEIGHTS[how.weight](evidence)
    information = weights if how.weight in ("mi", "lin-mi") else mutual_information(evidence)
    return weights, information >= how.min_weight


def write_profiles(
    job: Job,
    counted: Counted,
    weigh: Callable[[Evidence], tuple[Floats, Flags]],
    min_feature_count: int,
    words_of: Table | None = None,
) -> Result:
    """Count, weigh and filter. `words_of` chooses the words in place of `min_word_count`."""
    how, writer, terms = job.config.features, job.writer, job.table("terms")
    tags, size, relation_count = counted.tags, terms.rows, len(counted.relations)

    def total_features(block: Instances) -> Iterator[tuple[int, tuple[Ints, Ints, Ints]]]:
        """A feature's instances are those of its context word, in the opposite relation."""
        starts = arrays.run_starts(block.words * np.int64(relation_count) + block.relations)
        relations, sums = block.relations[starts], arrays.run_sums(block.counts, starts)
        features = (relations ^ 1) * np.int64(size) + block.words[starts] // len(tags)
        features, totals = instances.summed(0, [(features, sums)])
        common = totals >= min_feature_count
        yield 0, (features[common], totals[common], np.bincount(relations, sums, relation_count))

    def save_totals(block: tuple[int, list[tuple[Ints, Ints, Ints]]]) -> str:
        features = instances.summed(0, [piece[:2] for piece in block[1]])
        return scratch.save(
            writer, (0,), *features, np.sum([piece[2] for piece in block[1]], axis=0)
        )

    def write(block: Instances) -> tuple[Part, int, Counter[str]]:
        features = block.relations * np.int64(size) + block.contexts
        evidence = _evidence(block, features, *scratch.load(totals, 3))
        sizes = _instances_in(words_of, terms, tags)[block.words] if words_of else evidence.word
        is_word = sizes >= (1 if words_of else how.min_word_count)
        cells = np.flatnonzero(is_word & (evidence.feature > 0))
        weights, active = weigh(evidence.at(cells))
        passed = (int(is_word.sum()), len(cells), int(active.sum()))
        left = Counter(dict(zip(_FILTERS, passed, strict=True), instances=int(block.counts.sum())))
        cells = cells[active]
        starts = arrays.run_starts(block.words[cells])
        term, tag = np.divmod(block.words[cells[starts]], len(tags))
        profiles = Profiles(
            arrays.take(terms.column("word"), term),
            arrays.take(arrays.strings(tags), tag),
            sizes[cells[starts]].astype(np.int64),
            Rows(np.append(starts, len(cells)), features[cells], weights[active].astype("f4")),
            block.counts[cells],
            np.zeros(len(starts), np.float32),
        )
        return writer.write(block.block, *profiles.columns()), len(cells), left

    [totals] = counted.blocks.shuffle(total_features, 1).collect(save_totals)
    parts, cells, tallies = zip(*sorted(counted.blocks.collect(write)), strict=True)
    left = sum(tallies, Counter[str]())
    statistics: dict[str, Any] = {"instances": left["instances"], "active_features": sum(cells)}
    if not sum(cells):
        statistics["emptied_by"] = next(f"features.{name}" for name in _FILTERS if not left[name])
    return Result(parts, statistics, details={"relations": counted.relations, "cells": cells})


def _evidence(
    block: Instances, features: Ints, common: Ints, feature_totals: Ints, relation_totals: Floats
) -> Evidence:
    """A feature that is not among the `common` ones gets the total 0."""
    place = arrays.positions_in(arrays.from_numpy(features), arrays.from_numpy(common))
    word_and_relation = block.words * np.int64(len(relation_totals)) + block.relations
    return Evidence(
        block.counts.astype(np.float64),
        _totals_by(block.words, block.counts),
        np.append(feature_totals, 0.0)[place],
        _totals_by(word_and_relation, block.counts),
        relation_totals[block.relations],
        block.relations,
        float(relation_totals.sum()),
    )


def _instances_in(profiles: Table, terms: Table, tags: tuple[str, ...]) -> Ints:
    """By word number, the instances of each word of `profiles`, and 0 for any other."""
    entries = profiles.read(["word", "pos", "instances"])
    words = arrays.positions_in(entries["word"], terms.column("word")) * len(tags)
    counts = np.zeros(terms.rows * len(tags), np.int64)
    counts[words + arrays.positions_in(entries["pos"], arrays.strings(tags))] = arrays.to_numpy(
        entries["instances"]
    )
    return counts


def _totals_by(groups: Ints, counts: Ints) -> Floats:
    """For each cell, the sum over its run of equal `groups`."""
    starts = arrays.run_starts(groups)
    return np.repeat(
        arrays.run_sums(counts, starts).astype(np.float64), np.diff(starts, append=len(groups))
    )


def run(job: Job) -> Result:
    how = job.config.features
    result = write_profiles(
        job,
        instances.count_instances(job),
        lambda evidence: lin98(how, evidence),
        how.min_feature_count,
    )
    if setting := result.statistics.get("emptied_by"):
        value = getattr(how, setting.partition(".")[2])
        log.warning(
            "features: empty, as none passes %s = %s. Lower it, or add text.", setting, value
        )
    return result


def settings(config: Config) -> dict[str, Any]:
    return config.features.pick("weight", *_FILTERS) | instances.settings(config)


STAGE = Stage("profiles", run, instances.needs, settings)
