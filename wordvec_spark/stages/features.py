"""`features`: the profiles spelled out, a row for each active feature of each word."""

from wordvec_spark import arrays
from wordvec_spark.stages.stage import Job, Result, Stage, group_parts
from wordvec_spark.store.profiles import feature_names, read_profiles
from wordvec_spark.store.tables import Part


def run(job: Job) -> Result:
    record, table, terms, writer = (
        job.upstream["profiles"],
        job.table("profiles"),
        job.table("terms"),
        job.writer,
    )

    def write(block: tuple[int, list[Part]]) -> Part:
        words, tags, _, weights, counts, _ = read_profiles(table, block[1])
        rows = weights.row_of_each_cell()
        return writer.write(
            block[0],
            *(arrays.take(column, rows) for column in (words, tags)),
            *feature_names(record, terms.column("word"), weights.columns),
            *map(arrays.from_numpy, (counts, weights.values)),
        )

    blocks = group_parts(record, job.config.run.block_cells // 8)
    return Result(job.cluster.tasks(list(enumerate(blocks))).collect(write), record.statistics)


STAGE = Stage("features", run, lambda _: ["profiles", "terms"])
