"""Spark as the stages see it: a task for each block of work, and a shuffle of whole blocks."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from wordvec_spark.cluster import worker
from wordvec_spark.errors import InputError, WordvecError

if TYPE_CHECKING:
    from pyspark import RDD, Broadcast, SparkContext

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Cluster:
    context: "SparkContext"
    partitions: int | None = None  # Overrides the number of tasks in every step.

    @property
    def width(self) -> int:
        """How many tasks can run at once."""
        return self.partitions or self.context.defaultParallelism

    def tasks(self, items: Sequence[T]) -> "Tasks[T]":
        count = self.partitions or max(len(items), 1)
        return Tasks(self, self.context.parallelize(items, count))

    def broadcast(self, value: T) -> "Broadcast[T]":
        return self.context.broadcast(value)

    def label_jobs(self, group: str) -> None:
        """Name the jobs that this thread starts, for Spark's UI, progress and cancelling."""
        self.context.setJobGroup(group, group, interruptOnCancel=True)

    def progress(self, group: str) -> tuple[int, int]:
        """Tasks done and tasks known so far."""
        tracker = self.context.statusTracker()
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
        steps = [
            step for job in jobs for id_ in job.stageIds if (step := tracker.getStageInfo(id_))
        ]
        return sum(step.numCompletedTasks for step in steps), sum(step.numTasks for step in steps)

    def cancel(self, group: str) -> None:
        self.context.cancelJobGroup(group)


@dataclass(frozen=True)
class Tasks(Generic[T]):
    cluster: Cluster
    rdd: "RDD[T]"

    def shuffle(
        self,
        emit: Callable[[T], Iterable[tuple[int, R]]],
        blocks: int,
        combine: Callable[[int, list[R]], R] | None = None,
        blocks_per_task: int = 4,
    ) -> "Tasks[tuple[int, list[R]]]":
        """Send each `(block, piece)` to its block. Pieces arrive in no particular order.

        A task holds the pieces of all its blocks at once.
        """
        width = self.cluster.width
        rounds = -(-blocks // (blocks_per_task * width))
        count = self.cluster.partitions or max(1, min(blocks, rounds * width))
        pieces = self.rdd.mapPartitions(partial(worker.guarded, emit)).partitionBy(count, int)
        gathered = pieces.mapPartitionsWithIndex(
            lambda index, arrived: worker.by_block(range(index, blocks, count), arrived, combine)
        )
        return Tasks(self.cluster, gathered)

    def map(self, function: Callable[[T], R]) -> "Tasks[R]":
        apply = partial(worker.guarded, lambda item: [function(item)])
        return Tasks(self.cluster, self.rdd.mapPartitions(apply))

    def collect(self, function: Callable[[T], R]) -> list[R]:
        return self.map(function).results()

    def results(self) -> list[T]:
        """Run the tasks. Run again, they start from their last shuffle, whose files Spark keeps."""
        try:
            return self.rdd.collect()
        except Exception as error:
            in_java = getattr(error, "java_exception", None)
            raise _in_plain_words(in_java.toString() if in_java else str(error)) from error


def _in_plain_words(failure: str) -> WordvecError:
    if tagged := re.search(rf"^RuntimeError: {worker.ERROR_TAG}(\[.*\])$", failure, re.MULTILINE):
        exit_code, message = json.loads(tagged[1])
        return InputError(message) if exit_code == InputError.exit_code else WordvecError(message)
    python_errors: list[Any] = re.findall(r"^[\w.]*(?:Error|Exception)\b.*", failure, re.MULTILINE)
    cause = (
        python_errors[-1]
        if "Traceback" in failure and python_errors
        else failure.partition("\n")[0]
    )
    if "ModuleNotFoundError" in cause:
        cause += ". The executors' Python lacks a dependency: set PYSPARK_PYTHON, or use --pack."
    return WordvecError(f"A Spark task failed: {cause}")
