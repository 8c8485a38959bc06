"""`terms`: the words that features are of and about. A feature's id holds a row number."""

import pyarrow as pa

from wordvec_spark import arrays
from wordvec_spark.config import Config
from wordvec_spark.stages import phrases
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.trees import has_parses
from wordvec_spark.store.tables import Part


def needs(config: Config) -> list[str]:
    return (
        ["lemmas", *["compounds"] * config.phrases.find] if has_parses(config) else ["vocabulary"]
    )


def run(job: Job) -> Result:
    words, *found = map(job.table, job.upstream)
    listed, writer = job.settings.get("phrases", []), job.writer

    def write(_: int) -> Part:
        joined = arrays.strings(map("_".join, phrases.all_phrases(listed, *found)))
        return writer.write(0, pa.concat_arrays([*words.column("word").chunks, joined]).unique())

    return Result(job.cluster.tasks([0]).collect(write))


STAGE = Stage(
    "terms", run, needs, lambda config: phrases.settings(config) if has_parses(config) else {}
)
