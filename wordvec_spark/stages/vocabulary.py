"""`vocabulary`: the corpus's words, numbered by falling count."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvec_spark import arrays, spelling
from wordvec_spark.config import Config
from wordvec_spark.errors import InputError
from wordvec_spark.formats.sheets import read_word_list
from wordvec_spark.formats.text import Source
from wordvec_spark.stages import tally
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.tally import Tally
from wordvec_spark.stages.text import Stretch, plain_text_stage, shards_of, stretches, text_stage
from wordvec_spark.store.shards import read_words
from wordvec_spark.store.tables import Part


def listed_terms(config: Config, terms: tuple[str, ...] | str) -> list[str]:
    """A setting that is a list of words or the name of one, spelled as the corpus's words are."""
    corpus = config.corpus
    if isinstance(terms, str):
        rows = read_word_list(Source(terms, "corpus", corpus.encoding))
        terms = tuple(row.cells[0] for row in rows)
    spelled = [spelling.normalize_term(term, corpus.lowercase) for term in terms]
    if corpus.lemmatize:
        lemmas = (
            spelling.lemmas(term.split(), corpus.language, corpus.lowercase) for term in spelled
        )
        spelled = [" ".join(words) for words in lemmas]
    return sorted(set(spelled))


def settings(config: Config) -> dict[str, Any]:
    stop_words = listed_terms(config, config.corpus.stop_words)
    return config.corpus.pick("min_count", "max_words") | {"stop_words": stop_words}


def run(job: Job) -> Result:
    [source], writer = job.upstream, job.writer
    min_count, max_words, stop_words = (
        job.settings[key] for key in ("min_count", "max_words", "stop_words")
    )
    buckets = tally.bucket_count(sum(shard.words for shard in shards_of(job, source)))

    def count(stretch: Stretch) -> Iterator[tuple[int, Tally]]:
        tables = [read_words(stretch.root, shard) for shard in stretch.shards]
        tallies = [(arrays.whole(t["word"]), arrays.to_numpy(t["count"])) for t in tables]
        return tally.by_bucket(tally.summed(tallies), buckets)

    def shortlist(bucket: tuple[int, list[Tally]]) -> Iterator[tuple[int, tuple[Tally, int]]]:
        words, counts = tally.summed(bucket[1])
        different = np.count_nonzero(counts)
        counts[arrays.positions_in(words, arrays.strings(stop_words)) >= 0] = 0
        yield (
            0,
            (tally.commonest((words, counts), max_words, min_count), int(different)),
        )

    def best_of(_: int, shortlists: list[tuple[Tally, int]]) -> tuple[Tally, int]:
        joined = tally.concatenated([words for words, _ in shortlists])
        return tally.commonest(joined, max_words), sum(count for _, count in shortlists)

    def write(block: tuple[int, list[tuple[Tally, int]]]) -> tuple[Part, int, int]:
        (words, counts), different = best_of(*block)
        ids = arrays.from_numpy(np.arange(len(words), dtype=np.int32))
        return writer.write(0, ids, words, arrays.from_numpy(counts)), different, int(counts.sum())

    counted = job.cluster.tasks(stretches(job, 0, source)).shuffle(
        count, buckets, lambda _, t: tally.summed(t)
    )
    [(part, different, covered)] = counted.shuffle(shortlist, 1, best_of).collect(write)
    text = job.upstream[source].statistics
    if not part.rows:
        raise InputError(
            f"No word occurs {min_count} times in the corpus's {text['tokens']:,} tokens"
            f"{', other than stop words' if stop_words else ''}. Lower corpus.min_count."
        )
    totals = {key: text[key] for key in ("tokens", "documents")}
    return Result([part], totals | {"different_words": different, "tokens_in_vocabulary": covered})


STAGE = Stage("vocabulary", run, lambda config: [text_stage(config)], settings)
# The words before any are joined into phrases, and the lemmas of the parses.
UNIGRAMS = Stage("unigrams", run, lambda config: [plain_text_stage(config)], settings)
LEMMAS = Stage(
    "lemmas", run, lambda _: ["trees"], lambda config: settings(config) | {"min_count": 1}
)
