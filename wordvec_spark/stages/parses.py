"""`parses`: the corpus through spaCy's parser, as CoNLL-U. Each file is parsed once and kept."""

import importlib.util
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from typing import Any

import pyarrow as pa

from wordvec_spark import files
from wordvec_spark.cluster.worker import one_thread
from wordvec_spark.config import Config
from wordvec_spark.errors import UsageError
from wordvec_spark.formats.corpus import END
from wordvec_spark.stages.splits import Pack, Split, process_files
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.tokens import CorpusReader, reading_settings

_SPLIT_BYTES = 4 << 20  # About a minute of parsing.
# The parser's memory grows with a passage's length. Long ones are cut, best at a full stop.
_PASSAGE = re.compile(r"\S.{0,9999}$|\S.{0,9999}[.!?](?= )|\S.{0,9999}(?= )|\S{1,10000}")


def settings(config: Config) -> dict[str, Any]:
    model = str(config.parser.model)
    if not importlib.util.find_spec("spacy"):
        raise UsageError(
            "parser.model needs spaCy: install the `parser` extra, or pip install spacy."
        )
    if os.path.isfile(description := f"{model}/meta.json"):
        version = files.read_json(os.path.abspath(description)).get("version")
    else:
        try:
            version = metadata.version(model)
        except (metadata.PackageNotFoundError, ValueError):
            raise UsageError(
                f"The spaCy model {model!r} is not installed. Run: python -m spacy download {model}"
                f" (or: conda install -c conda-forge spacy-model-{model})"
            ) from None
    return reading_settings(config) | {"model": model, "model_version": version}


@cache
def _load(model: str) -> Any:
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))  # On newer processors BLIS has only its plain kernel.
    return spacy.load(model, exclude=["ner"])


def _passages(text: bytes, lines_are_paragraphs: bool) -> Iterator[str]:
    for document in text.split(END):
        content = document.decode()
        for paragraph in re.split(r"[\r\n]+" if lines_are_paragraphs else r"\n\s*\n", content):
            yield from _PASSAGE.findall(" ".join(paragraph.split()))


def _as_conllu(documents: Iterable[Any]) -> Iterator[str]:
    for document in documents:
        for sentence in document.sents:
            lines = [f"# text = {sentence.text}"]
            for token in sentence:
                head = 0 if token.head.i == token.i else token.head.i - sentence.start + 1
                label = token.dep_.lower() or "dep"
                fields = (
                    token.text,
                    token.lemma_,
                    token.pos_,
                    token.tag_,
                    "",
                    str(head),
                    label,
                    "",
                    "",
                )
                lines.append(
                    "\t".join([str(token.i - sentence.start + 1), *(f or "_" for f in fields)])
                )
            yield "\n".join(lines) + "\n\n"


def run(job: Job) -> Result:
    model, writer = job.settings["model"], job.writer
    reader = CorpusReader(job.config, job.listing.named, whole_paragraphs=True)
    reader.options = reader.options._replace(
        chunk_bytes=min(_SPLIT_BYTES, reader.options.chunk_bytes)
    )
    lines_are_paragraphs = job.config.corpus.documents == "line"

    def process(task: int, splits: list[Split]) -> Pack:
        pack = Pack()
        for index, text in enumerate(reader.read(splits, pack)):
            documents = _load(model).pipe(_passages(text, lines_are_paragraphs), batch_size=64)
            with one_thread():
                sentences = list(_as_conllu(documents))
            content = pa.compress("".join(sentences).encode(), "zstd")
            path = f"{writer.folder}/part-{task:05}-{index}.zst"
            with files.create(f"{writer.root}/{path}") as file:
                file.write(content)
            pack.pieces.append([path, len(sentences), len(content)])
        return pack

    total, statistics, details = process_files(job, process, reader.can_split, _SPLIT_BYTES)
    return Result(total.parts, statistics, total.skipped, details)


STAGE = Stage("parses", run, settings=settings, reads=lambda _: "corpus")
