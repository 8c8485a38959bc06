"""Sparse rows of integer counts: summed in a dense scratch row, packed for the shuffle, merged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec_spark import arrays
from wordvec_spark.arrays import Bytes, Ints, Rows
from wordvec_spark.kernels.jit import inlined, kernel, lowest_bit

_ONE = np.uint64(1)
_MAX_CELL_BYTES = 15


class Scratch(NamedTuple):
    """One dense row, all zeros between uses, and the means to visit its non-zero cells in order."""

    sums: Ints
    touched: Ints
    bits: NDArray[np.uint64]
    summary_bits: NDArray[np.uint64]


def scratch(width: int) -> Scratch:
    return Scratch(
        np.zeros(width, np.int64),
        np.zeros(width + 1, np.uint32),
        np.zeros(width // 64 + 1, np.uint64),
        np.zeros(width // 4096 + 1, np.uint64),
    )


def packing_room(height: int, cells: int) -> Bytes:
    """Enough bytes for any packed rows of that size. Pages that stay untouched cost nothing."""
    return np.empty(_MAX_CELL_BYTES * cells + 5 * height, np.uint8)


@inlined
def add(sums: Ints, touched: Ints, count: int, column: int, amount: int) -> int:
    """Add a positive amount to a cell. Returns the new number of touched cells."""
    cell = np.uint64(column)
    before = sums[cell]
    sums[cell] = before + amount
    touched[np.uint64(count)] = column
    return count + int(before == 0)


@kernel
def sort_touched(row: Scratch, count: int) -> None:
    """Sort `touched[:count]` by passing it through a two-level bitmap."""
    touched, bits, summary_bits = row.touched, row.bits, row.summary_bits
    for column in touched[:count]:
        bits[column >> 6] |= _ONE << np.uint64(column & 63)
        summary_bits[column >> 12] |= _ONE << np.uint64(column >> 6 & 63)
    at = 0
    for high in range(len(summary_bits) if count else 0):
        summary = summary_bits[high]
        summary_bits[high] = 0
        while summary:
            middle = high * 64 + lowest_bit(summary)
            summary &= summary - _ONE
            remaining = bits[np.uint64(middle)]
            bits[np.uint64(middle)] = 0
            while remaining:
                touched[np.uint64(at)] = middle * 64 + lowest_bit(remaining)
                remaining &= remaining - _ONE
                at += 1


@inlined
def _write_number(packed: Bytes, at: int, number: int) -> int:
    while number >= 0x80:
        packed[np.uint64(at)] = number & 0x7F | 0x80
        number >>= 7
        at += 1
    packed[np.uint64(at)] = number
    return at + 1


@inlined
def _read_number(packed: Bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while packed[np.uint64(at)] >= 0x80:
        number |= (packed[np.uint64(at)] & 0x7F) << shift
        shift += 7
        at += 1
    return number | packed[np.uint64(at)] << shift, at + 1


@kernel
def pack_row(row: Scratch, count: int, packed: Bytes, at: int) -> int:
    """Append the row at `at` and clear it: its length, then (column step, sum) pairs, as varints.

    `touched[:count]` must be sorted. Returns where the next row starts.
    """
    sums = row.sums
    at = _write_number(packed, at, count)
    previous = 0
    for column in row.touched[:count]:
        at = _write_number(packed, at, column - previous)
        at = _write_number(packed, at, sums[column])
        sums[column] = 0
        previous = np.int64(column)
    return at


def pack(rows: Rows, width: int) -> bytes:
    """Pack rows of positive counts. Cells may come in any order, and repeated ones add up."""
    packed = packing_room(rows.height, len(rows.columns))
    columns, values = rows.columns.astype(np.int32), rows.values.astype(np.int64)
    end = _pack(rows.offsets.astype(np.int64), columns, values, scratch(width), packed)
    return packed[:end].tobytes()


@kernel
def _pack(offsets: Ints, columns: Ints, values: Ints, row: Scratch, packed: Bytes) -> int:
    at = 0
    for index in range(len(offsets) - 1):
        count = 0
        for cell in range(offsets[index], offsets[index + 1]):
            count = add(row.sums, row.touched, count, columns[cell], values[cell])
        sort_touched(row, count)
        at = pack_row(row, count, packed, at)
    return at


def merge(pieces: Sequence[bytes], height: int, width: int) -> Rows:
    """The exact sum of packed matrices of one shape, with each row's columns in order."""
    packed = np.frombuffer(b"".join(pieces), np.uint8)
    cursors = arrays.offsets_of([len(piece) for piece in pieces])[:-1]
    most_cells = min(len(packed) // 2, height * width)
    rows = Rows(
        np.zeros(height + 1, np.int64),
        np.empty(most_cells, np.int32),
        np.empty(most_cells, np.int64),
    )
    _merge(packed, cursors, scratch(width), *rows)
    return Rows(rows.offsets, rows.columns[: rows.offsets[-1]], rows.values[: rows.offsets[-1]])


@kernel
def _merge(
    packed: Bytes, cursors: Ints, row: Scratch, offsets: Ints, columns: Ints, values: Ints
) -> None:
    sums, touched = row.sums, row.touched
    cell = 0
    for index in range(len(offsets) - 1):
        count = 0
        for piece in range(len(cursors)):
            length, at = _read_number(packed, cursors[piece])
            column = 0
            for _ in range(length):
                step, at = _read_number(packed, at)
                amount, at = _read_number(packed, at)
                column += step
                count = add(sums, touched, count, column, amount)
            cursors[piece] = at
        sort_touched(row, count)
        for column in touched[:count]:
            columns[np.uint64(cell)] = column
            values[np.uint64(cell)] = sums[column]
            sums[column] = 0
            cell += 1
        offsets[index + 1] = cell
