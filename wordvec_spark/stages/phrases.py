"""Terms of several words, such as `earnings_report`: listed, or found by association."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Rows
from wordvec_spark.config import Config
from wordvec_spark.errors import UsageError
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.text import Stretch, plain_text_stage, save_shard, stretches, text_result
from wordvec_spark.stages.vocabulary import listed_terms
from wordvec_spark.stages.windows import count_windows
from wordvec_spark.store.shards import Shard, read_words
from wordvec_spark.store.tables import Part, Table

MAX_PHRASE_WORDS = 16


def listed_phrases(config: Config) -> list[list[str]]:
    """Longest first, which is the order in which they win where they overlap."""
    terms = listed_terms(config, config.phrases.words)
    separators = "_" if config.corpus.tokens == "whitespace" else "_-"
    table = str.maketrans(separators, " " * len(separators))
    phrases = [words for term in terms if len(words := term.translate(table).split()) > 1]
    if too_long := [words for words in phrases if len(words) > MAX_PHRASE_WORDS]:
        raise UsageError(
            f"phrases.words: {' '.join(too_long[0])!r} has over {MAX_PHRASE_WORDS} words."
        )
    return sorted(phrases, key=len, reverse=True)


def settings(config: Config) -> dict[str, Any]:
    return {"phrases": listed_phrases(config)}


def all_phrases(listed: list[list[str]], found: Table | None = None) -> list[list[str]]:
    if not found:
        return listed
    pairs = found.read()
    order = np.argsort(-arrays.to_numpy(pairs["score"]), kind="stable")
    first, second = (arrays.take(pairs[name], order).to_pylist() for name in ("first", "second"))
    return [*listed, *map(list, zip(first, second, strict=True))]


def _finder(name: str, text: Callable[[Config], str], words: str) -> Stage:
    """Adjacent words with a high normalised PMI: 1 if they only occur together, 0 by chance."""

    def run(job: Job) -> Result:
        how, writer, vocabulary = job.config.phrases, job.writer, job.table(words)
        tokens = job.upstream[words].statistics["tokens"]

        def write(block: int, rows: slice, pairs: Rows) -> Part:
            known = vocabulary.read()
            pairs = pairs.keep(pairs.values >= how.min_count)
            first, second = pairs.row_of_each_cell() + rows.start, pairs.columns
            shares, together = arrays.to_numpy(known["count"]) / tokens, pairs.values / tokens
            scores = np.log(together / (shares[first] * shares[second])) / -np.log(together)
            kept = scores >= how.min_npmi
            both = (arrays.take(known["word"], ids[kept]) for ids in (first, second))
            return writer.write(block, *both, arrays.from_numpy(scores[kept]))

        one = np.ones(1, np.int64)
        return Result(
            sorted(count_windows(job, text(job.config), vocabulary, one[:0], one, write).results())
        )

    return Stage(
        name,
        run,
        lambda config: [text(config), words],
        lambda config: config.phrases.pick("min_count", "min_npmi"),
    )


def join_phrases(job: Job) -> Result:
    """Rewrite each shard with a phrase as one token, at the place of its first word."""
    writer, listed = job.writer, job.settings["phrases"]
    found = job.table("collocations") if job.config.phrases.find else None

    def rewrite(task: tuple[int, Stretch]) -> Shard:
        index, stretch = task
        phrases = all_phrases(listed, found)
        shards = [*stretch.shards, *(shard for shard, *_ in (*stretch.before, *stretch.after))]
        words = pa.concat_tables(read_words(stretch.root, shard) for shard in shards)[
            "word"
        ].unique()
        ids, start, stop = stretch.load(words)
        matches = kernels.phrases.find_phrases(ids, words, phrases)
        kept = np.ones(len(ids), bool)
        kept[matches.positions()[0]] = False
        kept[matches.starts], ids[matches.starts] = True, len(words) + matches.phrases
        spellings = pa.concat_arrays([words, arrays.strings(map("_".join, phrases))])
        tokens = kernels.tokens.Tokens(ids[start:stop][kept[start:stop]], spellings)
        return save_shard(writer, f"{index:05}", *kernels.tokens.respell(tokens, spellings))[0]

    each = stretches(job, 2 * MAX_PHRASE_WORDS, plain_text_stage(job.config), tokens=None)
    return text_result(job.cluster.tasks(list(enumerate(each))).collect(rewrite), {})


COLLOCATIONS = _finder("collocations", plain_text_stage, "unigrams")
COMPOUNDS = _finder("compounds", lambda _: "trees", "lemmas")
PHRASED = Stage(
    "phrased",
    join_phrases,
    lambda config: [plain_text_stage(config), *["collocations"] * config.phrases.find],
    settings,
)
