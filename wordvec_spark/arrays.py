"""NumPy arrays and Python strings to and from Arrow, by their buffers.

`pyarrow.array` and `to_numpy` import pandas where it is installed, which takes longer than most
tasks and queries do.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Column: TypeAlias = pa.Array | pa.ChunkedArray


class Rows(NamedTuple):
    """A sparse matrix: row i holds `columns[offsets[i]:offsets[i + 1]]`, and `values` likewise."""

    offsets: Ints
    columns: Ints
    values: NDArray[Any]

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    def row_of_each_cell(self) -> Ints:
        return np.repeat(np.arange(self.height, dtype=np.int32), np.diff(self.offsets))

    def keep(self, wanted: Flags) -> "Rows":
        """The same rows with only the wanted cells."""
        kept = np.flatnonzero(wanted)
        return Rows(np.searchsorted(kept, self.offsets), self.columns[kept], self.values[kept])

    def ranks(self) -> Ints:
        """Each cell's place in its row, from 1, by falling value and then as they stand."""
        rows = self.row_of_each_cell()
        ranks = np.empty(len(rows), np.int64)
        ranks[np.lexsort((-self.values, rows))] = np.arange(len(rows)) - self.offsets[rows] + 1
        return ranks

    def take(self, rows: Ints) -> "Rows":
        lengths = np.diff(self.offsets)[rows]
        offsets = offsets_of(lengths)
        cells = np.repeat(self.offsets[rows] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Rows(offsets, self.columns[cells], self.values[cells])


def offsets_of(lengths: Ints | list[int]) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])


def run_sums(counts: Ints, starts: Ints) -> Ints:
    sums: Ints = np.diff(offsets_of(counts)[np.append(starts, len(counts))])
    return sums


def whole(column: Column) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def from_numpy(values: NDArray[Any]) -> pa.Array:
    values = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, values.size, [None, pa.py_buffer(values.reshape(-1))])


def to_numpy(column: Column, missing: int | None = None) -> NDArray[Any]:
    """A read-only view of a column of numbers, or a copy with nulls replaced by `missing`."""
    array = whole(column)
    letter = "f" if pa.types.is_floating(array.type) else str(array.type)[0]
    dtype = np.dtype(f"{letter}{array.type.byte_width}")
    if len(array) == 0:
        return np.empty(0, dtype)
    validity, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, dtype, rows.stop)[rows]
    if missing is None or array.null_count == 0:
        values.flags.writeable = False
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows]
    return np.where(valid, values, missing)


def from_utf8(data: bytes | Bytes, offsets: Ints) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_utf8(b"".join(encoded), offsets_of([len(text) for text in encoded]))


def utf8_of(column: Column) -> tuple[Bytes, Ints]:
    """The bytes of a string column and each string's offset in them."""
    array = whole(column)
    if len(array) == 0:
        return np.frombuffer(b"", np.uint8), np.zeros(1, np.int32)
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    text = np.frombuffer(data or b"", np.uint8)
    text.flags.writeable = False
    return text, bounds


def take(column: Column, positions: Ints) -> pa.Array:
    return whole(column.take(from_numpy(positions)))


def positions_in(words: Column, known: Column, missing: int = -1) -> Ints:
    """Where each of `words` stands in `known`."""
    import pyarrow.compute as pc

    return to_numpy(pc.index_in(words, value_set=whole(known)), missing)


def distinct(words: Column) -> tuple[pa.Array, Ints]:
    """The different words, as first met, and each word's place among them."""
    encoded = whole(words).dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices)


def by_falling_count(words: Column, counts: NDArray[Any]) -> Ints:
    """The order that puts high counts first and breaks ties by word."""
    import pyarrow.compute as pc

    alphabetical = to_numpy(pc.sort_indices(words)).astype(np.int64)
    return alphabetical[np.argsort(-counts[alphabetical], kind="stable")]


def sorted_words(words: Column) -> pa.Array:
    return take(words, by_falling_count(words, np.zeros(len(words))))


def with_nulls(texts: pa.Array, is_valid: Flags) -> pa.Array:
    validity = pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    return pa.Array.from_buffers(texts.type, len(texts), [validity, *texts.buffers()[1:]])


def lists(offsets: Ints, values: NDArray[Any] | pa.Array) -> pa.Array:
    items = values if isinstance(values, pa.Array) else from_numpy(values)
    buffers = [None, pa.py_buffer(offsets.astype(np.int32))]
    return pa.Array.from_buffers(pa.list_(items.type), len(offsets) - 1, buffers, children=[items])


def from_rows(rows: Rows) -> tuple[pa.Array, pa.Array]:
    return lists(rows.offsets, rows.columns), lists(rows.offsets, rows.values)


def from_matrix(matrix: Floats) -> pa.Array:
    height, width = matrix.shape
    return lists(np.arange(height + 1) * width, matrix.astype(np.float32, copy=False))


def to_matrix(column: Column) -> Floats:
    vectors = whole(column)
    values = to_numpy(vectors.flatten())
    return values.reshape(len(vectors), len(values) // max(len(vectors), 1))


def to_rows(columns: Column, values: Column) -> Rows:
    columns, values = whole(columns), whole(values)
    offsets = to_numpy(columns.offsets).astype(np.int64)
    return Rows(offsets - offsets[0], to_numpy(columns.flatten()), to_numpy(values.flatten()))


def inverse_norms(matrix: Floats) -> Floats:
    """One over each row's length, or 0 for a row of zeros."""
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    inverses: Floats = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    return inverses


def unit_rows(matrix: Floats) -> Floats:
    return matrix * inverse_norms(matrix)[:, None]


def side_by_side(pieces: Iterable[tuple[int, Floats]]) -> Floats:
    """Blocks of columns, which come in any order with their places, as one matrix."""
    return np.hstack([piece for _, piece in sorted(pieces, key=lambda piece: piece[0])])
