"""`origins`: the words that distance and co-occurrence vectors take their coordinates from."""

from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, spelling
from wordvec_spark.config import Config
from wordvec_spark.stages import tally
from wordvec_spark.stages.stage import Job, Result, Stage, log
from wordvec_spark.store.tables import Part


def needs(config: Config) -> list[str]:
    if config.origins.words:
        return []
    return ["graph" if config.dictionary.paths else "vocabulary"]


def settings(config: Config) -> dict[str, Any]:
    if not config.origins.words:
        return config.origins.pick("ranks")
    lowercase = config.corpus.lowercase or bool(config.dictionary.paths)
    return {"words": [spelling.normalize_term(word, lowercase) for word in config.origins.words]}


def fitted_ranks(first: int, last: int, available: int) -> tuple[int, int]:
    """The same share of the list, where it is shorter than the ranks ask for."""
    return (first, last) if last <= available else ((first - 1) * available // last + 1, available)


def run(job: Job) -> Result:
    writer, listed, asked = job.writer, job.settings.get("words"), job.config.origins.ranks
    source = next((job.table(name) for name in job.upstream), None)

    def ranked() -> tuple[pa.Array, tuple[int, int]]:
        assert source is not None
        table = source.read(["word", "uses" if source.name == "graph" else "count"])
        counts = arrays.to_numpy(table[1])
        # If no definition uses a head word, all head words tie.
        words, _ = tally.commonest((arrays.whole(table[0]), counts), asked[1], int(counts.any()))
        first, last = fitted_ranks(*asked, len(words))
        return words[first - 1 : last], (first, last)

    def write(_: int) -> tuple[Part, tuple[int, int] | None]:
        words, ranks = (arrays.strings(listed), None) if listed else ranked()
        return writer.write(
            0, arrays.from_numpy(np.arange(len(words), dtype=np.int32)), words
        ), ranks

    [(part, ranks)] = job.cluster.tasks([0]).collect(write)
    if ranks and ranks != asked:
        log.warning("origins: too few words for ranks %d to %d; using %d to %d", *asked, *ranks)
    return Result([part], {"from": next(iter(job.upstream), "settings"), "ranks": ranks})


STAGE = Stage("origins", run, needs, settings)
