"""`tokens`: each corpus file is read once, into shards of word ids that all other stages use."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from wordvec_spark import arrays, kernels, spelling
from wordvec_spark.config import Config, Corpus
from wordvec_spark.errors import InputError
from wordvec_spark.formats import corpus
from wordvec_spark.formats.text import Source
from wordvec_spark.stages.splits import Pack, Split, process_files
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.text import save_shard, text_result
from wordvec_spark.store.shards import Shard


def reading_settings(config: Config) -> dict[str, Any]:
    return config.corpus.pick("format", "documents", "text_column", "encoding", "skip_bad_records")


def settings(config: Config) -> dict[str, Any]:
    language = ["language"] if config.corpus.lemmatize else []
    rule = config.corpus.pick("tokens", "lowercase", "lemmatize", *language)
    return reading_settings(config) | rule | {"unicode": unicodedata.unidata_version}


class CorpusReader:
    def __init__(self, config: Config, named: set[str], whole_paragraphs: bool = False) -> None:
        self.settings = settings = config.corpus
        self.named = named
        self.options = corpus.Options(
            settings.format,
            settings.documents,
            settings.text_column,
            config.run.split_bytes,
            whole_paragraphs,
        )

    def source(self, split: Split) -> Source:
        how = (self.settings.encoding, self.settings.skip_bad_records)
        return Source(split.path, "corpus", *how, split.start, split.stop)

    def can_split(self, path: str) -> bool:
        try:
            return corpus.can_split(self.source(Split(path)), self.options)
        except corpus.NotACorpusError:
            return False

    def read(self, splits: list[Split], pack: Pack) -> Iterator[bytes]:
        """Marked text, with small files joined. What is passed over is noted in `pack`."""
        held: list[bytes] = []
        size = 0
        for split in splits:
            source = self.source(split)
            try:
                for chunk in corpus.read_corpus(source, self.options):
                    held.append(chunk)
                    size += len(chunk)
                    if size >= self.options.chunk_bytes:
                        yield b"".join(held)
                        held, size = [], 0
            except corpus.NotACorpusError as reason:
                if split.path in self.named and str(reason) != "empty":
                    source.fail(None, f"{reason}. Save its content as UTF-8 text or CSV.")
                pack.skipped[split.path] = str(reason)
            pack.absorb(Pack(counts=source.problems))
        if size:
            yield b"".join(held)


def tokenize(text: bytes, rule: Corpus) -> "kernels.tokens.Tokens":
    tokens = kernels.tokens.tokenize(text, rule.tokens, rule.lowercase)
    if not rule.lemmatize:
        return tokens
    lemmas = spelling.lemmas(tokens.words.to_pylist(), rule.language, rule.lowercase)
    return kernels.tokens.respell(tokens, arrays.strings(lemmas))


def run(job: Job) -> Result:
    reader, writer = CorpusReader(job.config, job.listing.named), job.writer

    def process(task: int, splits: list[Split]) -> Pack:
        pack = Pack()
        for index, text in enumerate(reader.read(splits, pack)):
            shard, too_long = save_shard(
                writer, f"{task:05}-{index}", *tokenize(text, reader.settings)
            )
            pack.absorb(Pack(pieces=[list(shard)], counts={"tokens_too_long": too_long}))
        return pack

    total, statistics, details = process_files(job, process, reader.can_split)
    shards = [Shard(*piece) for piece in total.pieces]
    if not any(shard.words for shard in shards):
        skipped = job.listing.skipped | total.skipped
        reasons = "".join(f"\n  {path}: {why}" for path, why in list(skipped.items())[:10])
        where = ", ".join(job.config.corpus.paths)
        raise InputError(f"{where}: the corpus is empty: it holds no words.{reasons}")
    return text_result(shards, statistics, details, total.skipped)


STAGE = Stage("tokens", run, settings=settings, reads=lambda _: "corpus")
