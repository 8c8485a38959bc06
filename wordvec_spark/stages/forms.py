"""`forms`: the lemma of each word of the vocabulary, in the same order."""

from wordvec_spark import arrays, spelling
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.store.tables import Part

_WORDS_PER_TASK = 250_000


def run(job: Job) -> Result:
    vocabulary, corpus, writer = job.table("vocabulary"), job.config.corpus, job.writer

    def write(block: int) -> Part:
        words = vocabulary.column("word").slice(block * _WORDS_PER_TASK, _WORDS_PER_TASK)
        lemmas = spelling.lemmas(words.to_pylist(), corpus.language, corpus.lowercase)
        return writer.write(block, arrays.strings(lemmas))

    return Result(job.cluster.tasks(range(-(-vocabulary.rows // _WORDS_PER_TASK))).collect(write))


STAGE = Stage("forms", run, lambda _: ["vocabulary"], lambda config: config.corpus.pick("language"))
