"""`graph`: head words, and how often each pair is linked by a definition."""

from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints
from wordvec_spark.config import Config
from wordvec_spark.graph import count_links, head_words_of
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.store.senses import Senses, read_senses
from wordvec_spark.store.tables import Part


def settings(config: Config) -> dict[str, Any]:
    return {"lemmas": config.dictionary_language if config.dictionary.lemmatize else None}


def uses_of_head_words(senses: Senses, lemmas: str | None) -> tuple[pa.Array, Ints, Ints]:
    """The head words in order, and each use of one in a definition as (defined word, used word)."""
    members = np.flatnonzero(senses.is_defined[senses.sense_of_word])
    member_words = arrays.take(senses.words, members)
    heads = arrays.sorted_words(member_words.unique())
    # A definition counts once for each head word, however many entries repeat it.
    texts, text_of_member = arrays.distinct(
        arrays.take(senses.definitions, senses.sense_of_word[members])
    )
    pairs = np.unique(
        arrays.positions_in(member_words, heads) * np.int64(len(texts)) + text_of_member
    )
    tokens = kernels.tokens.tokenize_each(texts.to_pylist())
    used = tokens.as_rows(head_words_of(tokens.words, heads, lemmas)).take(pairs % len(texts))
    return heads, (pairs // len(texts))[used.row_of_each_cell()], used.columns


def run(job: Job) -> Result:
    senses, lemmas, writer = job.table("senses"), job.settings["lemmas"], job.writer

    def build(_: int) -> tuple[Part, int]:
        heads, defined, used = uses_of_head_words(read_senses(senses), lemmas)
        links = count_links(defined, used, len(heads))
        uses = arrays.from_numpy(np.bincount(used, minlength=len(heads)))
        return writer.write(0, heads, uses, *arrays.from_rows(links)), len(links.columns) // 2

    [(part, pairs)] = job.cluster.tasks([0]).collect(build)
    return Result([part], {"head_words": part.rows, "linked_pairs": pairs})


STAGE = Stage("graph", run, lambda _: ["senses"], settings)
