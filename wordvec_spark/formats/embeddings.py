"""Vectors in word2vec's text and binary formats, and GloVe's."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordvec_spark import arrays
from wordvec_spark.arrays import Floats
from wordvec_spark.formats import text
from wordvec_spark.formats.text import Source

_HEADER = re.compile(rb"(\d{1,12}) +(\d{1,6})[ \t]*\r?\n")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+|nan|inf)(e[-+]?\d+)?", re.IGNORECASE)
_VALUES_AT_ONCE = 1 << 20


def read_vectors(source: Source) -> tuple[list[str], Floats]:
    start = text.opening(source)
    header = _HEADER.match(start)
    first = start[header.end() if header else 0 :].partition(b"\n")[0].split()
    width = int(header[2]) if header else len(first) - 1
    if width < 1:
        source.fail(1, "neither word2vec's format nor GloVe's.")
    is_text = len(first) > width and all(_NUMBER.fullmatch(cell) for cell in first[-width:])
    if header and (not is_text or b"\0" in start):
        words, matrix = _read_binary(source, header.end(), int(header[1]), width)
    else:
        text.require_text(source, start)
        words, matrix = _read_text(source, header is not None, width)
    if header and len(words) != int(header[1]):
        source.fail(1, f"{int(header[1]):,} vectors are announced, but {len(words):,} follow.")
    if not np.isfinite(matrix.sum(dtype=np.float64)):
        row = int(np.flatnonzero(~np.isfinite(matrix).all(axis=1))[0])
        source.fail(row + 1 + bool(header), f"the vector of {words[row]!r} is not finite.")
    return words, matrix


def _read_binary(source: Source, at: int, count: int, width: int) -> tuple[list[str], Floats]:
    with text.open_text(source) as stream:
        data = stream.read()
    words: list[str] = []
    vectors, view = [], memoryview(data)
    while len(words) < count and 0 <= (space := data.find(b" ", at)) < len(data) - 4 * width:
        words.append(data[at:space].lstrip(b"\n").decode(errors="replace"))
        at = space + 1 + 4 * width
        vectors.append(view[space + 1 : at])
    return words, np.frombuffer(b"".join(vectors), "<f4").reshape(-1, width)


def _read_text(source: Source, has_header: bool, width: int) -> tuple[list[str], Floats]:
    words: list[str] = []
    blocks = [np.empty((0, width), np.float32)]
    number = 1
    for chunk in text.chunks(source, text.AFTER_LINE):
        lines = chunk.data.splitlines()
        rows = [(at, line.strip()) for at, line in enumerate(lines, number) if line.strip()]
        rows, number = rows[has_header and number == 1 :], number + len(lines)
        # A word may hold spaces, as a few of GloVe's do.
        cuts = [line.split(b" ", max(line.count(b" ") - width + 1, 1)) for _, line in rows]
        try:
            blocks.append(_parse_numbers([cut[-1] for cut in cuts], width))
        except ValueError:
            for (at, _), cut in zip(rows, cuts, strict=True):
                try:
                    _parse_numbers(cut[-1:], width)
                except ValueError:
                    source.fail(at, f"a word and {width} numbers are expected.")
        words += [b" ".join(cut[:-1]).decode() for cut in cuts]
    return words, np.concatenate(blocks)


def _parse_numbers(lines: list[bytes], width: int) -> Floats:
    joined = arrays.from_utf8(b"".join(lines), arrays.offsets_of([len(line) for line in lines]))
    values = pc.split_pattern(joined, " ").flatten().cast(pa.float32())
    return arrays.to_numpy(values).reshape(len(lines), width)


def export_keys(words: Sequence[str]) -> list[str]:
    """The formats end a word at a space, so `new york` becomes `new_york`.

    If that is another word's spelling, no-break spaces keep the two apart.
    """
    taken = set(words)
    keys = []
    for word in words:
        if " " in word:
            joined = word.replace(" ", "_")
            word = word.replace(" ", "\u00a0") if joined in taken else joined
            taken.add(word)
        keys.append(word)
    return keys


def write_word2vec(file: BinaryIO, words: Sequence[str], matrix: Floats, binary: bool) -> None:
    file.write(f"{matrix.shape[0]} {matrix.shape[1]}\n".encode())
    rows = (
        (row.data for row in matrix.astype("<f4", copy=False))
        if binary
        else number_rows(matrix, " ")
    )
    for key, row in zip(export_keys(words), rows, strict=True):
        file.write(b"%b %b\n" % (key.encode(), row))


def number_rows(matrix: Floats, separator: str) -> Iterator[bytes]:
    """Each row as text, in the fewest digits that read back exactly."""
    step, threads = 1 + _VALUES_AT_ONCE // max(matrix.shape[1], 1), pa.cpu_count()
    between = arrays.strings([separator])[0]

    def spell(first: int) -> list[bytes]:
        numbers = arrays.from_matrix(matrix[first : first + step]).cast(pa.list_(pa.string()))
        rows: list[bytes] = pc.binary_join(numbers, between).cast(pa.binary()).to_pylist()
        return rows

    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(matrix), step * threads):
            for rows in pool.map(
                spell, range(first, min(first + step * threads, len(matrix)), step)
            ):
                yield from rows
