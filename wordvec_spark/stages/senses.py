"""`senses`: every dictionary in one form, with the synonyms and other links that it states."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays
from wordvec_spark.config import Config
from wordvec_spark.errors import InputError
from wordvec_spark.formats.dictionaries import find_dictionaries, read_dictionary
from wordvec_spark.formats.dictionaries.model import Sense
from wordvec_spark.formats.text import Source
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.store.tables import Part


def settings(config: Config) -> dict[str, Any]:
    how = config.dictionary.pick("format", "encoding", "skip_bad_records")
    return how | {"language": config.dictionary_language}


def run(job: Job) -> Result:
    how, language, writer = job.config.dictionary, job.config.dictionary_language, job.writer
    paths = find_dictionaries(how.paths).dictionaries
    if not paths:
        raise InputError.at(
            ", ".join(how.paths),
            None,
            "no dictionary here: no WordNet data.noun, and no .index, .xml, .json, .jsonl, .csv "
            "or .tsv file.",
        )

    def read(task: tuple[int, str]) -> tuple[Part, Counter[str]]:
        source = Source(task[1], "dictionary", how.encoding, how.skip_bad_records)
        senses = read_dictionary(source, how.format, language).senses
        stated = Counter(f"{kind}_links" for sense in senses for kind, _ in sense.links)
        return writer.write(task[0], *_columns(senses)), source.problems + stated

    parts, counts = zip(*job.cluster.tasks(list(enumerate(paths))).collect(read), strict=True)
    return Result(parts, {"dictionaries": len(paths), **sum(counts, Counter[str]())})


def _columns(senses: list[Sense]) -> list[pa.Array]:
    members = arrays.offsets_of([len(sense.words) for sense in senses])
    links = arrays.offsets_of([len(sense.links) for sense in senses])
    is_defined = np.array([sense.definition is not None for sense in senses])
    return [
        arrays.lists(members, arrays.strings(word for sense in senses for word in sense.words)),
        arrays.lists(members, np.array([r for sense in senses for r in sense.ranks], np.int32)),
        arrays.strings(sense.pos for sense in senses),
        arrays.with_nulls(arrays.strings(sense.definition or "" for sense in senses), is_defined),
        arrays.lists(links, arrays.strings(kind for sense in senses for kind, _ in sense.links)),
        arrays.lists(links, np.array([to for sense in senses for _, to in sense.links], np.int32)),
    ]


STAGE = Stage("senses", run, settings=settings, reads=lambda _: "dictionary")
