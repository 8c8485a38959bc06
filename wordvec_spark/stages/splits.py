"""Divide input files among tasks, and reuse what earlier builds made of the same files."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wordvec_spark.files import Entry
from wordvec_spark.stages.stage import Job, log
from wordvec_spark.store.manifest import fingerprint
from wordvec_spark.store.tables import Part

_USUAL_COMPRESSION = 3
_FILE_COST_BYTES = 1 << 14


class Split(NamedTuple):
    path: str
    start: int = 0
    stop: int | None = None


@dataclass
class Pack:
    """What was made of some whole files: several small ones, or one large one.

    It is reused for as long as all of them are unchanged.
    """

    files: dict[str, str] = field(default_factory=dict)
    pieces: list[list[Any]] = field(default_factory=list)  # Each starts with a Part's fields.
    skipped: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)

    def absorb(self, other: "Pack") -> None:
        self.pieces += other.pieces
        self.skipped |= other.skipped
        self.counts = dict(Counter(self.counts) + Counter(other.counts))

    @property
    def parts(self) -> list[Part]:
        return [Part(*piece[:3]) for piece in self.pieces]


class Packs(NamedTuple):
    total: Pack
    statistics: dict[str, int]
    details: dict[str, Any]


def process_files(
    job: Job,
    process: Callable[[int, list[Split]], Pack],
    can_split: Callable[[str], bool],
    max_split_bytes: int | None = None,
    entries: list[Entry] | None = None,
) -> Packs:
    """Run `process(task number, splits)` over the files that no earlier build has dealt with."""
    entries = entries or job.listing.found
    waiting = {entry.path: entry for entry in entries}
    packs = list(_adopt(job, waiting))
    work: list[tuple[Pack, list[Split]]] = []
    size = min(job.config.run.split_bytes, max_split_bytes or job.config.run.split_bytes)
    for group in _group(list(waiting.values()), size, job.cluster.width):
        packs.append(Pack({entry.path: _identity(entry) for entry in group}))
        if group[0].size > size and can_split(group[0].path):
            work += ((packs[-1], [split]) for split in _ranges(group[0], size, job.cluster.width))
        else:
            work.append((packs[-1], [Split(entry.path) for entry in group]))
    numbered = [(number, splits) for number, (_, splits) in enumerate(work)]
    results = job.cluster.tasks(numbered).collect(lambda task: process(*task)) if work else []
    for (pack, _), result in zip(work, results, strict=True):
        pack.absorb(result)
    total = Pack()
    for pack in packs:
        total.absorb(pack)
    reused = len(entries) - len(waiting)
    if reused:
        log.info("%s: %d files read, %d reused", job.writer.name, len(waiting), reused)
    statistics = {"files_read": len(waiting), "files_reused": reused, **total.counts}
    return Packs(total, statistics, {"packs": [vars(pack) for pack in packs]})


def text_bytes(entry: Entry) -> int:
    """About how large the file is once decompressed."""
    is_compressed = entry.name.lower().endswith((".gz", ".bz2", ".xz", ".zst", ".zstd"))
    return entry.size * (_USUAL_COMPRESSION if is_compressed else 1)


def _identity(entry: Entry) -> str:
    return f"{entry.size}/{entry.stamp}"


def _adopt(job: Job, waiting: dict[str, Entry]) -> Iterator[Pack]:
    """Yield the earlier packs that still hold, taking their files out of `waiting`."""
    for record in job.folder.records(f"{job.writer.name}-"):
        if fingerprint(record.settings) == fingerprint(job.settings) and job.folder.is_whole(
            record
        ):
            for pack in (Pack(**fields) for fields in record.details["packs"]):
                if all(
                    p in waiting and _identity(waiting[p]) == was for p, was in pack.files.items()
                ):
                    for path in pack.files:
                        del waiting[path]
                    yield pack


def _group(entries: list[Entry], size: int, width: int) -> Iterator[list[Entry]]:
    def cost(entry: Entry) -> int:
        return text_bytes(entry) + _FILE_COST_BYTES

    budget = min(size, max(size // 8, -(-sum(map(cost, entries)) // width)))
    group: list[Entry] = []
    spent = 0
    for entry in entries:
        if group and (spent >= budget or spent + cost(entry) > size):
            yield group
            group, spent = [], 0
        group.append(entry)
        spent += cost(entry)
    if group:
        yield group


def _ranges(entry: Entry, size: int, width: int) -> Iterator[Split]:
    count = -(-entry.size // size)
    count = min(count + -count % width, entry.size)  # So that no core idles in the last round.
    for index in range(count):
        yield Split(entry.path, entry.size * index // count, entry.size * (index + 1) // count)
