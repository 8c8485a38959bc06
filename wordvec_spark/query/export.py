"""A table in another tool's format. A file is written whole or not at all."""

from collections.abc import Iterable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from wordvec_spark import arrays, files
from wordvec_spark.errors import UsageError
from wordvec_spark.formats import embeddings, text
from wordvec_spark.query.build import NEIGHBOUR_TABLES, Build
from wordvec_spark.query.synonyms import SynonymOptions, synonym_rules
from wordvec_spark.store.schemas import SCHEMAS, VECTOR_TABLES

FORMATS = ("word2vec", "word2vec-binary", "tsv", "solr", "conllu")
_ROWS_AT_ONCE = 1 << 20
_QUOTED = frozenset('"\t\r\n')


def export(
    build: Build, path: files.PathLike, format: str, table: str | None, options: SynonymOptions
) -> list[tuple[str, str, str]]:
    """Returns the pairs that synonym rules leave out, each with the reason."""
    path = files.resolve(path)
    if format not in FORMATS:
        raise UsageError(f"No format is called {format!r}, only {', '.join(FORMATS)}.")
    if any(
        files.is_within(path, f"{build.root}/{own}") for own in ("current.json", "builds", "tables")
    ):
        raise UsageError(f"{path} belongs to the build itself. Choose another name.")
    if (entry := files.stat(path)) and entry.kind != "file":
        raise UsageError(f"{path} is not a regular file. Name the file to write.")
    left_out: list[tuple[str, str, str]] = []
    with files.create(path, durable=True) as file:
        if format == "solr":
            rules, left_out = synonym_rules(
                build, build.choose(table, NEIGHBOUR_TABLES, "neighbours"), options
            )
            file.write("".join(f"{rule}\n" for rule in rules).encode())
        elif format == "tsv":
            _write_tsv(file, build, table or build.choose(None, NEIGHBOUR_TABLES, "neighbours"))
        elif format == "conllu":
            _write_parses(file, build)
        else:
            vectors = build.vectors(table)
            embeddings.write_word2vec(file, vectors.words, vectors.matrix, format != "word2vec")
    return left_out


def _write_parses(file: BinaryIO, build: Build) -> None:
    if "parses" not in build.manifest.records:
        raise UsageError("This build parsed no text. Set parser.model to have it parsed.")
    for part in build.manifest.records["parses"].parts:
        with text.open_text(text.Source(f"{build.root}/{part.path}")) as stream:
            file.write(stream.read())


def _write_tsv(file: BinaryIO, build: Build, name: str) -> None:
    stored = build.stored(build.choose(name, build.tables, "rows for people"))
    if name in VECTOR_TABLES:
        vectors = build.vectors(name)
        header = ["word", *map(str, range(vectors.matrix.shape[1]))]
        if name in ("distance", "cooccurrence"):
            header[1:] = build.table("origins")["word"].to_pylist()
        file.write(tsv_line(header))
        for word, numbers in zip(
            vectors.words, embeddings.number_rows(vectors.matrix, "\t"), strict=True
        ):
            file.write(b"%b\t%b\n" % (_cell(word).encode(), numbers))
        return
    file.write(tsv_line(["word", "context", "count"] if name == "counts" else SCHEMAS[name].names))
    tab, nothing, line_feed = arrays.strings(["\t", "", "\n"])
    for part in stored.parts:
        table = stored.read_part(part)
        columns = _pairs(build, table) if name == "counts" else table.columns
        for first in range(0, len(columns[0]), _ROWS_AT_ONCE):
            cells = [_cells(column.slice(first, _ROWS_AT_ONCE)) for column in columns]
            lines = pc.binary_join_element_wise(*cells, tab)
            data, offsets = arrays.utf8_of(pc.binary_join_element_wise(lines, nothing, line_feed))
            file.write(data[: offsets[-1]].data)


def _pairs(build: Build, counts: pa.Table) -> list[pa.Array]:
    rows = arrays.to_rows(counts["contexts"], counts["counts"])
    words = arrays.take(counts["word"], rows.row_of_each_cell())
    return [
        words,
        arrays.take(build.table("vocabulary")["word"], rows.columns),
        arrays.from_numpy(rows.values),
    ]


def _cells(column: arrays.Column) -> pa.Array:
    if not pa.types.is_string(column.type):
        return arrays.whole(column.cast(pa.string()))
    words, places = arrays.distinct(column)
    return arrays.take(arrays.strings(map(_cell, words.to_pylist())), places)


def _cell(word: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe makes it text."""
    word = f"'{word}" if word.startswith(("=", "+", "-", "@")) else word
    return '"{}"'.format(word.replace('"', '""')) if not _QUOTED.isdisjoint(word) else word


def tsv_line(cells: Iterable[str]) -> bytes:
    return ("\t".join(map(_cell, cells)) + "\n").encode()
