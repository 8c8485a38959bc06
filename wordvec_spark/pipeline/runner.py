"""Run a plan's pending steps on Spark. Steps that do not need each other run side by side."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from wordvec_spark import files
from wordvec_spark.cluster.tasks import Cluster
from wordvec_spark.errors import InputError, WordvecError
from wordvec_spark.formats.listing import Listing
from wordvec_spark.pipeline.plan import Plan, Step
from wordvec_spark.stages.stage import Job, log
from wordvec_spark.store.folder import Folder
from wordvec_spark.store.manifest import Record
from wordvec_spark.store.pruning import discard_leftovers
from wordvec_spark.store.tables import Writer

# Called a few times a second with each running stage's tasks done and tasks known.
Progress = Callable[[dict[str, tuple[int, int]]], None]

_POLL_SECONDS = 0.25


def run_steps(
    plan: Plan, folder: Folder, build: str, cluster: Cluster, progress: Progress | None
) -> dict[str, Record]:
    records = {name: step.finished for name, step in plan.steps.items() if step.finished}
    waiting = plan.pending
    running: dict[Future[Record], str] = {}

    def group(name: str) -> str:
        return f"wordvec {name} {build}"

    def run(step: Step) -> Record:
        cluster.label_jobs(group(step.stage.name))
        upstream = {name: records[name] for name in step.needs}
        return _run_step(step, plan, folder, build, cluster, upstream)

    with ThreadPoolExecutor(len(waiting)) as threads:
        try:
            while waiting or running:
                for step in [step for step in waiting if step.needs.keys() <= records.keys()]:
                    waiting.remove(step)
                    running[threads.submit(run, step)] = step.stage.name
                for done in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    records[running.pop(done)] = done.result()
                if progress:
                    progress({name: cluster.progress(group(name)) for name in running.values()})
        finally:
            # A stage may start another job after one is cancelled, so keep at it.
            while unfinished := [name for future, name in running.items() if not future.done()]:
                for name in unfinished:
                    cluster.cancel(group(name))
                wait(running, _POLL_SECONDS)
    return {name: records[name] for name in plan.steps}


def _run_step(
    step: Step,
    plan: Plan,
    folder: Folder,
    build: str,
    cluster: Cluster,
    upstream: dict[str, Record],
) -> Record:
    name, started = step.stage.name, time.perf_counter()
    writer = Writer(folder.root, name, f"tables/{name}-{step.fingerprint}-{build}")
    listing = plan.listings[step.reads] if step.reads else Listing()
    try:
        result = step.stage.run(
            Job(plan.config, step.settings, cluster, folder, writer, upstream, listing)
        )
    finally:  # A file that is half written may look broken; this is then the better message.
        _require_unchanged(listing)
    record = Record(
        name,
        step.fingerprint,
        writer.folder,
        list(result.parts),
        step.settings,
        step.needs,
        result.statistics,
        round(time.perf_counter() - started, 3),
        result.skipped,
        result.details,
    )
    discard_leftovers(folder, record)
    folder.finish(record)
    rows = record.table(folder.root).rows
    amount = (
        f"{result.statistics['tokens']:,} tokens"
        if "shards" in result.details
        else f"{rows:,} rows"
    )
    log.info("%s: %s in %.1f s", name, amount, record.seconds)
    return record


def _require_unchanged(listing: Listing) -> None:
    for entry in listing.found:
        if files.stat(entry.path) != entry:
            raise InputError.at(entry.path, None, "changed while it was being read. Build again.")


def prove_access(plan: Plan, folder: Folder, build: str, cluster: Cluster) -> None:
    """Before any work, have the executors read the inputs and write to the output."""
    lease = f"{folder.root}/running/{build}.json"
    paths = [lease, *(listing.found[0].path for listing in plan.listings.values() if listing.found)]

    def attempt(task: int) -> None:
        for path in paths:
            if not files.stat(path):
                raise WordvecError(
                    f"An executor cannot see {path}. Inputs and the output must be in an object "
                    "store, or on a mount that every executor has under the same name."
                )
            files.open_file(path).close()
        files.write_json(probe := f"{lease}.{task}", None)
        files.remove(probe)

    cluster.tasks(range(cluster.width)).collect(attempt)
