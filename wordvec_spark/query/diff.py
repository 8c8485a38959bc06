"""What changed between two builds."""

from typing import Any

import numpy as np

from wordvec_spark.query.build import NEIGHBOUR_TABLES, Build

_WORDS_COMPARED = 500
_NEIGHBOURS_COMPARED = 10
_EXAMPLES = 20


def diff(old: Build, new: Build) -> dict[str, Any]:
    before, after = (_flat_settings(build) for build in (old, new))
    scores = old.manifest.scores | new.manifest.scores
    return {
        "old": old.id,
        "new": new.id,
        "inputs": _inputs(old, new),
        "settings": {
            name: {"old": before.get(name), "new": after.get(name)}
            for name in before | after
            if before.get(name) != after.get(name)
        },
        "tables": {
            name: _table(old, new, name) for name in dict.fromkeys([*old.tables, *new.tables])
        },
        "scores": {
            name: {"old": old.manifest.scores.get(name), "new": new.manifest.scores.get(name)}
            for name in scores
        },
    }


def churn(old: Build, new: Build, table: str) -> dict[str, float]:
    """For the commonest words in both builds, the share of their ten neighbours that is new."""
    known = set(old.commonest_words(table))
    words = [word for word in new.commonest_words(table) if word in known][:_WORDS_COMPARED]
    lists = (build.neighbours(table, words, _NEIGHBOURS_COMPARED) for build in (old, new))
    before, after = ({word: {n.word for n in found[word]} for word in words} for found in lists)
    return {
        word: 1 - len(before[word] & after[word]) / size
        for word in words
        if (size := max(len(before[word]), len(after[word])))
    }


def _flat_settings(build: Build) -> dict[str, Any]:
    sections = build.manifest.settings.items()
    return {f"{name}.{key}": value for name, section in sections for key, value in section.items()}


def _inputs(old: Build, new: Build) -> dict[str, list[str]]:
    before, after = (
        {entry["path"]: entry for entries in build.manifest.inputs.values() for entry in entries}
        for build in (old, new)
    )
    return {
        "added": sorted(after.keys() - before.keys()),
        "removed": sorted(before.keys() - after.keys()),
        "changed": sorted(
            path for path in before.keys() & after.keys() if before[path] != after[path]
        ),
    }


def _table(old: Build, new: Build, name: str) -> dict[str, Any]:
    if name not in old.tables or name not in new.tables:
        return {"status": "added" if name in new.tables else "removed"}
    if old.manifest.tables[name].fingerprint == new.manifest.tables[name].fingerprint:
        return {"status": "unchanged"}
    before, after = (build.stored(name).column("word").unique().to_pylist() for build in (old, new))
    facts: dict[str, Any] = {"status": "rebuilt", "words": len(after)}
    for key, words, others in (("gained", after, set(before)), ("lost", before, set(after))):
        only = [word for word in words if word not in others]
        facts |= {key: len(only), f"{key}_examples": only[:_EXAMPLES]}
    if name in NEIGHBOUR_TABLES and (moved := churn(old, new, name)):
        movers = sorted((word for word in moved if moved[word]), key=lambda word: -moved[word])
        facts |= {"churn": float(np.mean(list(moved.values()))), "moved_most": movers[:_EXAMPLES]}
    return facts
