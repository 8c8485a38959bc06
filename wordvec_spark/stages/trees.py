"""`trees`: each file of parses is read once, into shards of lemmas with their tags and arcs."""

from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, files
from wordvec_spark.config import Config
from wordvec_spark.errors import InputError
from wordvec_spark.formats import text
from wordvec_spark.formats.conll import Trees, read_trees
from wordvec_spark.formats.text import Source
from wordvec_spark.stages.splits import Pack, Split, process_files
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.text import save_shard, text_result
from wordvec_spark.store.shards import Shard


def has_parses(config: Config) -> bool:
    return bool(config.parsed.paths or config.parser.model)


def needs(config: Config) -> list[str]:
    return ["parses"] if config.parser.model else []


def settings(config: Config) -> dict[str, Any]:
    return config.parsed.pick("encoding", "skip_bad_records")


def _annotations(trees: Trees) -> list[pa.Table]:
    dependents, governors, relations, names = trees.arcs
    arcs = [
        arrays.from_numpy(column.astype(np.int32)) for column in (dependents, governors, relations)
    ]
    return [
        pa.Table.from_arrays([arrays.strings(names)], ["name"]),
        pa.Table.from_arrays([arrays.from_numpy(trees.tags)], ["tag"]),
        pa.Table.from_arrays(arcs, ["dependent", "governor", "relation"]),
    ]


def run(job: Job) -> Result:
    how, writer, size = job.config.parsed, job.writer, job.config.run.split_bytes
    own = [f"{writer.root}/{p.path}" for record in job.upstream.values() for p in record.parts]
    given, named = {entry.path for entry in job.listing.found}, job.listing.named

    def source_of(split: Split) -> Source:
        encoding = how.encoding if split.path in given else "utf-8"
        return Source(split.path, "parsed", encoding, how.skip_bad_records, split.start, split.stop)

    def process(task: int, splits: list[Split]) -> Pack:
        pack = Pack()
        for source in map(source_of, splits):
            if source.path in given - named and (why := _why_not_parses(source)):
                pack.skipped[source.path] = why
                continue
            for trees in read_trees(source, size):
                label = f"{task:05}-{len(pack.pieces)}"
                shard, _ = save_shard(writer, label, trees.ids, trees.lemmas, _annotations(trees))
                pack.pieces.append(list(shard))
            pack.absorb(Pack(counts=source.problems))
        return pack

    def can_split(path: str) -> bool:
        return source_of(Split(path)).is_utf8 and not text.codec_of(path)

    entries = [*job.listing.found, *filter(None, map(files.stat, own))]
    total, statistics, details = process_files(job, process, can_split, entries=entries)
    if not total.pieces:
        where = ", ".join(how.paths or job.config.corpus.paths)
        raise InputError(f"{where}: the parses are empty: they hold no sentences.")
    return text_result(
        [Shard(*piece) for piece in total.pieces], statistics, details, total.skipped
    )


def _why_not_parses(source: Source) -> str | None:
    """A treebank's folder holds its licence and its statistics too."""
    start = text.opening(source)
    if source.suffix.startswith("conll") or not start.strip():
        return None
    if what := text.why_not_text(start):
        return f"{what}, not text"
    return None if any(line.count(b"\t") >= 7 for line in start.splitlines()) else "not CoNLL"


STAGE = Stage(
    "trees",
    run,
    needs,
    settings,
    lambda config: "parsed" if config.parsed.paths or not config.parser.model else None,
)
