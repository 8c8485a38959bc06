"""A whole build: plan, run, publish, prune."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from wordvec_spark import __version__, files
from wordvec_spark.cluster.session import is_local, spark_context
from wordvec_spark.cluster.tasks import Cluster
from wordvec_spark.config import Config
from wordvec_spark.errors import GateError, UsageError
from wordvec_spark.pipeline import gates
from wordvec_spark.pipeline.plan import Plan, make_plan
from wordvec_spark.pipeline.runner import Progress, prove_access, run_steps
from wordvec_spark.query.build import Build
from wordvec_spark.stages.catalog import TABLES
from wordvec_spark.stages.stage import log
from wordvec_spark.store.folder import Folder, new_build_id
from wordvec_spark.store.manifest import Manifest, Record
from wordvec_spark.store.pruning import discard_unfinished, prune

Paths = files.PathLike | Sequence[files.PathLike]


def build(
    config: Config | files.PathLike | None = None,
    *,
    out: files.PathLike | None = None,
    corpus: Paths = (),
    parsed: Paths = (),
    dictionary: Paths = (),
    only: str | Sequence[str] = (),
    settings: dict[str, object] | None = None,
    spark: Any = None,
    master: str | None = None,
    verbose: bool = False,
    progress: Progress | None = None,
) -> Build:
    """Build every table that the inputs allow, or `only` those named, and make them live.

    `config` is a `Config` or a TOML file. The paths and `settings`, such as
    `{"counts.window": 10}`, override it. A `spark` session is used as it is and left running.
    """
    config = gather_settings(config, out, corpus, parsed, dictionary, settings)
    only = files.as_list(only)
    folder, build_id, started = output_folder(config), new_build_id(), time.perf_counter()
    yardsticks = gates.read_yardsticks(config.gates)
    if not files.stat(f"{folder.root}/{files.OUTPUT_MARK}"):
        make_plan(config, folder, only)  # A request that cannot be met should leave no folder.
    report: dict[str, Any] = {"id": build_id, "outcome": "failed", "stages": {}}
    with folder.lease(build_id):
        try:
            plan = make_plan(config, folder, only)
            records = {name: step.finished for name, step in plan.steps.items() if step.finished}
            if plan.pending:
                log.info("building %s", ", ".join(step.stage.name for step in plan.pending))
                with spark_context(spark, master, verbose) as context:
                    cluster = Cluster(context, config.run.partitions)
                    if not is_local(context.master):
                        prove_access(plan, folder, build_id, cluster)
                    records = run_steps(plan, folder, build_id, cluster, progress)
            report["stages"] = {name: _summary(r, build_id) for name, r in records.items()}
            manifest = _go_live(plan, folder, _manifest(plan, build_id, records), yardsticks)
            report["outcome"] = "published" if manifest.id == build_id else "unchanged"
            prune(folder, config.store.keep_builds, build_id)
            if manifest.held_back:
                report["outcome"] = "held back"
                raise GateError(
                    f"Build {build_id} is held back:\n  "
                    + "\n  ".join(manifest.held_back)
                    + f"\nTo publish it all the same: wordvec rollback {folder.root} {build_id}"
                )
            return Build(folder.root, manifest)
        except BaseException as error:
            report["error"] = str(error)
            with suppress(OSError):
                discard_unfinished(folder, build_id)
            raise
        finally:
            report["seconds"] = round(time.perf_counter() - started, 3)
            with suppress(OSError):  # A full disk must not hide the error that it caused.
                files.write_json(f"{folder.root}/runs/{build_id}.json", report)


def gather_settings(
    config: Config | files.PathLike | None,
    out: files.PathLike | None,
    corpus: Paths,
    parsed: Paths,
    dictionary: Paths,
    settings: dict[str, object] | None,
) -> Config:
    if not isinstance(config, Config):
        config = Config.from_file(config) if config else Config()
    given = {
        "out": out,
        "corpus.paths": corpus,
        "parsed.paths": parsed,
        "dictionary.paths": dictionary,
    }
    changes = (settings or {}) | {name: value for name, value in given.items() if value}
    return config.with_settings(changes).with_paths_resolved()


def output_folder(config: Config) -> Folder:
    if not config.out:
        raise UsageError("Say where to write, with --out or the setting `out`.")
    if (entry := files.stat(config.out)) and entry.kind != "folder":
        raise UsageError(f"{config.out} is a file. The output is a folder.")
    return Folder(config.out)


def _summary(record: Record, build_id: str) -> dict[str, Any]:
    facts = record.to_json()
    reused = not record.path.endswith(build_id)
    return {"reused": reused, "seconds": 0 if reused else record.seconds} | {
        key: facts[key] for key in ("rows", "bytes", "statistics")
    }


def _manifest(plan: Plan, build_id: str, records: dict[str, Record]) -> Manifest:
    sources = [*plan.listings.values(), *records.values()]
    return Manifest(
        id=build_id,
        created=datetime.now(UTC).isoformat(timespec="microseconds"),
        package_version=__version__,
        settings=plan.config.model_dump(mode="json", exclude={"out", "run"}),
        inputs=plan.inputs,
        skipped={path: why for source in sources for path, why in source.skipped.items()},  # type: ignore[attr-defined]
        tables={name: records[name] for name in TABLES if name in records},
        intermediates={name: record for name, record in records.items() if name not in TABLES},
    )


def _go_live(plan: Plan, folder: Folder, manifest: Manifest, yardsticks: gates.Floors) -> Manifest:
    if skipped := manifest.skipped:
        first = next(iter(skipped.items()))
        log.warning("files skipped: %d, such as %s (%s). See `wordvec info`.", len(skipped), *first)
    if (live := plan.live) and _content(live) == _content(manifest):
        log.info("nothing has changed: build %s stays live", live.id)
        return live
    before = Build(folder.root, live) if live else None
    failures, scores = gates.check(
        plan.config.gates, yardsticks, Build(folder.root, manifest), before
    )
    manifest = replace(manifest, held_back=failures, scores=scores)
    if failures:
        folder.keep(manifest)
        return manifest
    folder.publish(manifest)
    log.info("build %s is live in %s", manifest.id, folder.root)
    return manifest


def _content(manifest: Manifest) -> object:
    return {name: r.path for name, r in manifest.records.items()}, manifest.skipped
