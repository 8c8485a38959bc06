"""Corpus files as marked text: UTF-8 in which the byte 0xFF ends each document."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from wordvec_spark import files
from wordvec_spark.errors import did_you_mean
from wordvec_spark.formats import records, sheets, text
from wordvec_spark.formats.text import Source

END = b"\xff"

_BY_SUFFIX = {"jsonl": "jsonl", "ndjson": "jsonl", "csv": "csv", "tsv": "csv", "parquet": "parquet"}
_BLANK_LINE = re.compile(rb"(?:\r\n?+|\n)[ \t]*+[\r\n]")
_WIKI_TAG = re.compile(rb"<(?:doc id=[^\r\n]*+|/doc>)")
CONLL = re.compile(rb"\s*+(#[^\r\n]*+\s++)*+1(-\d+)?(\t[^\t\r\n]+){9}[\r\n]")


class Options(NamedTuple):
    format: str = "auto"
    documents: str = "line"
    text_column: str = "text"
    chunk_bytes: int = text.CHUNK_BYTES
    whole_paragraphs: bool = False  # Cut only between paragraphs, as a parser needs.


class NotACorpusError(Exception):
    """The file holds no text. In a folder it is passed over; by name it is refused."""


def detect(source: Source, options: Options) -> str:
    start = text.opening(Source(source.path, source.section, source.encoding))
    if not start:
        raise NotACorpusError("empty")
    if options.format != "auto":
        return options.format
    if (start.startswith(b"PAR1") and b"\0" in start) or source.suffix == "parquet":
        return "parquet"
    if what := text.why_not_text(start):
        if source.suffix in ("txt", *_BY_SUFFIX):
            text.require_text(source, start)
        raise NotACorpusError(f"{what}, not text")
    if CONLL.match(start):
        source.fail(1, "these are dependency parses. Give them with --parsed.")
    if start.lstrip().startswith(b"<doc id="):
        return "wikiextractor"
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    if records.is_json_lines(start):
        return "jsonl"
    if source.suffix == "json":
        source.fail(1, "JSON, but not JSON Lines. Write one object on each line.")
    return "text"


def can_split(source: Source, options: Options) -> bool:
    """Whether byte ranges of the file can be read on their own."""
    kind = detect(source, options)
    return kind != "csv" and source.is_utf8 and not text.codec_of(source.path)


def read_corpus(source: Source, options: Options) -> Iterator[bytes]:
    """Marked text in chunks. A chunk ends between tokens, though maybe inside a document."""
    return _READERS[detect(source, options)](source, options)


def _plain(source: Source, options: Options) -> Iterator[bytes]:
    cut = text.AFTER_SPACE
    if options.whole_paragraphs:
        cut = text.AFTER_LINE if options.documents == "line" else text.AFTER_BLANK_LINE
    for data, _, is_last in text.chunks(source, cut, options.chunk_bytes):
        if options.documents == "line":
            data = data.replace(b"\n", END).replace(b"\r", END)
        elif options.documents == "paragraph":
            data = _BLANK_LINE.sub(END, data)
        yield data + END if is_last else data


def _wikiextractor(source: Source, options: Options) -> Iterator[bytes]:
    for data, _, is_last in text.chunks(source, text.AFTER_LINE, options.chunk_bytes):
        yield _WIKI_TAG.sub(END, data) + END * is_last


def _json_lines(source: Source, options: Options) -> Iterator[bytes]:
    def documents() -> Iterator[str]:
        for offset, record in records.json_lines(source, options.chunk_bytes):
            key = options.text_column
            if key not in record and not (key := _same_heading(key, record)):
                source.bad_record(None, _no_such_column(source, options, record), offset)
            elif isinstance(record[key], str):
                yield record[key]
            elif record[key] is not None:
                source.bad_record(None, f"{key!r} is not a string.", offset)

    return _marked(documents(), options)


def _csv(source: Source, options: Options) -> Iterator[bytes]:
    rows = sheets.read_sheet(source, [sheets.Field(options.text_column)], needs_header=True)
    return _marked((row.cells[0] for row in rows), options)


def _parquet(source: Source, options: Options) -> Iterator[bytes]:
    """A byte range takes the row groups that would start in it if all were of one size."""
    import pyarrow.parquet as pq

    def documents(file: pq.ParquetFile, size: int) -> Iterator[str]:
        names = file.schema_arrow.names
        if not (column := _same_heading(options.text_column, names)):
            source.fail(None, _no_such_column(source, options, names))
        count = file.num_row_groups
        stop = size if source.stop is None else source.stop
        groups = [group for group in range(count) if source.start <= group * size // count < stop]
        for batch in file.iter_batches(1024, groups, [column]) if groups else ():
            for value in batch.column(0).to_pylist():
                if isinstance(value, str | bytes):
                    yield value if isinstance(value, str) else value.decode()
                elif value is not None:
                    source.fail(
                        None, f"the column {column!r} holds {batch.schema[0].type}, not text."
                    )

    with files.open_file(source.path) as stream:
        try:
            yield from _marked(documents(pq.ParquetFile(stream), stream.seek(0, 2)), options)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            source.fail(None, f"cannot be read as Parquet ({error}).")


def _same_heading(wanted: str, names: Iterable[str]) -> str:
    key = sheets.heading_key(wanted)
    same = [name for name in names if sheets.heading_key(name) == key]
    return wanted if wanted in same else next(iter(same), "")


def _no_such_column(source: Source, options: Options, names: Iterable[str]) -> str:
    return (
        f"no {options.text_column!r} among {', '.join(map(repr, list(names)[:12]))}. "
        f"Set {source.setting('text_column')}.{did_you_mean(options.text_column, names)}"
    )


def _marked(documents: Iterable[str], options: Options) -> Iterator[bytes]:
    chunk = bytearray()
    for document in documents:
        chunk += document.encode(errors="replace")
        chunk += END
        if len(chunk) >= options.chunk_bytes:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


_READERS: dict[str, Callable[[Source, Options], Iterator[bytes]]] = {
    "text": _plain,
    "wikiextractor": _wikiextractor,
    "jsonl": _json_lines,
    "csv": _csv,
    "parquet": _parquet,
}
