"""Decide what a build must do. This needs no Spark, so a build with nothing to do starts none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wordvec_spark import files
from wordvec_spark.config import INPUT_KINDS, Config
from wordvec_spark.errors import UsageError, did_you_mean
from wordvec_spark.formats.dictionaries import find_dictionaries
from wordvec_spark.formats.listing import Listing, list_files
from wordvec_spark.stages.catalog import STAGES, TABLES
from wordvec_spark.stages.stage import Stage
from wordvec_spark.store.folder import Folder
from wordvec_spark.store.manifest import Manifest, Record, fingerprint


@dataclass(frozen=True)
class Step:
    stage: Stage
    reads: str | None
    settings: dict[str, Any]
    needs: dict[str, str]  # Their fingerprints, by name.
    fingerprint: str
    finished: Record | None  # An earlier build's result, if it still holds.


@dataclass(frozen=True)
class Plan:
    config: Config
    live: Manifest | None
    listings: dict[str, Listing]
    steps: dict[str, Step]  # Each after those that it needs.

    @property
    def pending(self) -> list[Step]:
        return [step for step in self.steps.values() if not step.finished]

    @property
    def inputs(self) -> dict[str, list[dict[str, Any]]]:
        read = {step.reads for step in self.steps.values()}
        return {kind: describe(listing) for kind, listing in self.listings.items() if kind in read}

    def reason(self, step: Step) -> str:
        """Why a step runs, compared with the live build."""
        if step.finished:
            return "unchanged"
        if not self.live or not (before := self.live.records.get(step.stage.name)):
            return "not built yet"
        keys = [
            key
            for key in step.settings | before.settings
            if fingerprint(step.settings.get(key)) != fingerprint(before.settings.get(key))
        ]
        if changed := keys or [
            name for name, now in step.needs.items() if before.needs.get(name) != now
        ]:
            return f"{', '.join(changed)} changed"
        if (kind := step.reads) and self.inputs[kind] != self.live.inputs.get(kind):
            return f"{kind} files changed"
        return (
            "files are missing" if before.fingerprint == step.fingerprint else "the method changed"
        )


def describe(listing: Listing) -> list[dict[str, Any]]:
    return [{"path": e.path, "bytes": e.size, "stamp": e.stamp} for e in listing.found]


def make_plan(config: Config, folder: Folder, only: Sequence[str] = ()) -> Plan:
    for name in only:
        if name not in TABLES:
            hint = did_you_mean(name, TABLES)
            raise UsageError(f"No table is called {name!r}, only {', '.join(TABLES)}.{hint}")
    live = folder.live()
    if only and live:
        config = _with_inputs_of(live, config)
    if not any(getattr(config, kind).paths for kind in INPUT_KINDS):
        raise UsageError("Nothing to build from. Give --corpus, --parsed or --dictionary.")
    planner = _Planner(config, folder)
    for name in only:
        if missing := planner.missing_input(name):
            raise UsageError(f"The table {name} needs --{missing}.")
    for name in only or [name for name in TABLES if not planner.missing_input(name)]:
        planner.add(name)
    if only and live:
        others = [name for name in live.tables if name not in planner.steps]
        stale = [n for n in others if planner.missing_input(n) or not planner.add(n).finished]
        if stale:
            raise UsageError(
                f"These tables of the live build would go stale: {', '.join(stale)}. "
                "Name them with --only too, leave out --only, or build in another folder."
            )
    return Plan(config, live, planner.listings, planner.steps)


def _with_inputs_of(live: Manifest, config: Config) -> Config:
    """To rebuild some tables, a kind of input that is not named again is the live build's."""
    unnamed = [kind for kind in INPUT_KINDS if not getattr(config, kind).paths]
    return config.with_settings({f"{kind}.paths": live.settings[kind]["paths"] for kind in unnamed})


class _Planner:
    def __init__(self, config: Config, folder: Folder) -> None:
        self.config, self.folder = config, folder
        self.steps: dict[str, Step] = {}
        self.listings = {
            kind: self._list(kind, paths)
            for kind in INPUT_KINDS
            if (paths := getattr(config, kind).paths)
        }

    def _list(self, kind: str, paths: Sequence[str]) -> Listing:
        for path in paths:
            if files.is_within(self.folder.root, path):
                raise UsageError(
                    f"The output folder {self.folder.root} is inside the {kind} folder {path}, "
                    "where it would be read as input. Choose another --out."
                )
        return find_dictionaries(paths).listing if kind == "dictionary" else list_files(paths)

    def missing_input(self, name: str) -> str | None:
        stage = STAGES[name]
        if (kind := stage.reads(self.config)) and kind not in self.listings:
            return kind
        return next(filter(None, map(self.missing_input, stage.needs(self.config))), None)

    def add(self, name: str) -> Step:
        if name not in self.steps:
            stage = STAGES[name]
            needs = {need: self.add(need).fingerprint for need in stage.needs(self.config)}
            settings = stage.settings(self.config) | {"version": stage.version}
            reads = stage.reads(self.config)
            inputs = describe(self.listings[reads]) if reads else None
            key = fingerprint(name, settings, needs, inputs)
            self.steps[name] = Step(
                stage, reads, settings, needs, key, self.folder.finished(name, key)
            )
        return self.steps[name]
