"""Give each different byte string a number, and a hash that every process agrees on."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordvec_spark import arrays
from wordvec_spark.arrays import Bytes, Column, Ints
from wordvec_spark.kernels import BOUNDARY
from wordvec_spark.kernels.jit import eight_bytes, inlined, kernel, prefetch

Hashes = NDArray[np.uint64]

_BATCH = 128
_ODD = np.uint64(0x9E3779B97F4A7C15)
_ALL_ONES = np.uint64(2**64 - 1)


def number_spans(text: Bytes, edges: Ints) -> tuple[Ints, pa.Array]:
    """Number the strings `text[edges[2i]:edges[2i + 1]]` in order of first appearance.

    Returns each span's number, BOUNDARY for an empty one, and the different strings.
    """
    ids = np.empty(len(edges) // 2, np.int32)
    size = min(1 << 19, 1 << (2 * len(ids) + 4 * _BATCH).bit_length())
    while True:
        first_spans = np.empty(size // 2, np.int32)
        table, (heads, slots) = np.zeros(2 * size, np.uint64), np.zeros((2, _BATCH), np.uint64)
        found = _number(text, edges, table, heads, slots, ids, first_spans)
        if found >= 0:
            break
        size *= 4
    first_spans = first_spans[:found]
    starts = edges[2 * first_spans]
    offsets = arrays.offsets_of(edges[2 * first_spans + 1] - starts)
    gathered = np.empty(offsets[-1], np.uint8)
    _gather(text, starts, offsets, gathered)
    return ids, arrays.from_utf8(gathered, offsets)


def number_words(words: Column) -> tuple[Ints, pa.Array]:
    text, offsets = arrays.utf8_of(words)
    return number_spans(text, np.repeat(offsets, 2)[1:-1])


def hash_words(words: Column) -> Hashes:
    text, offsets = arrays.utf8_of(words)
    hashes = np.zeros(len(words), np.uint64)
    _hash_all(text, offsets.astype(np.int32), hashes)
    return hashes


@inlined
def mix(value: np.uint64) -> np.uint64:
    """A one-to-one scramble in which every bit moves every other."""
    value = (value ^ (value >> np.uint64(32))) * _ODD
    value = (value ^ (value >> np.uint64(29))) * _ODD
    return value ^ (value >> np.uint64(32))


@kernel
def _last_piece(text: Bytes, start: int, end: int) -> np.uint64:
    value = np.uint64(0)
    for at in range(start, min(end, start + 8)):
        value |= np.uint64(text[at]) << np.uint64(8 * (at - start))
    return value


@inlined
def _piece(text: Bytes, start: int, end: int) -> np.uint64:
    """Up to eight bytes of `text[start:end]`, which is not empty, as a number."""
    if start + 8 > len(text):
        return _last_piece(text, start, end)
    piece: np.uint64 = eight_bytes(text, start)
    return piece & (_ALL_ONES >> np.uint64(64 - 8 * min(end - start, 8)))


@kernel
def _hash_all(text: Bytes, offsets: Ints, hashes: Hashes) -> None:
    for word in range(len(hashes)):
        for at in range(offsets[word], offsets[word + 1], 8):
            hashes[word] = mix(hashes[word] + _piece(text, at, offsets[word + 1]))


@kernel
def _number(
    text: Bytes,
    edges: Ints,
    table: Hashes,
    heads: Hashes,
    slots: Hashes,
    ids: Ints,
    first_spans: Ints,
) -> int:
    """Open addressing. Returns the number of different strings, or -1 if the table is too small.

    A slot is two numbers: the string's first eight bytes, then its length and id. Most words are
    settled by those alone. Slots are prefetched a batch ahead of their use.
    """
    last_slot = len(table) // 2 - 1
    found = 0
    for batch in range(0, len(ids), _BATCH):
        if found + _BATCH > len(first_spans):
            return -1
        count = min(_BATCH, len(ids) - batch)
        for i in range(count):
            start, end = np.int64(edges[2 * (batch + i)]), np.int64(edges[2 * (batch + i) + 1])
            if start < end:
                heads[i] = _piece(text, start, end)
                code = heads[i] * _ODD + _piece(text, max(start, end - 8), end)
                for at in range(start + 8, end - 8, 8):
                    code = mix(code) + _piece(text, at, end)
                slots[i] = mix(code) & np.uint64(last_slot)
                prefetch(table, slots[i] + slots[i])
        for i in range(count):
            start = np.int64(edges[2 * (batch + i)])
            length = edges[2 * (batch + i) + 1] - start
            slot = np.int64(slots[i])
            word = BOUNDARY
            while length > 0:
                entry = np.int64(table[2 * slot + 1])
                if entry == 0:
                    word = found
                    found += 1
                    first_spans[word] = batch + i
                    table[2 * slot] = heads[i]
                    table[2 * slot + 1] = length << 32 | word
                    break
                if table[2 * slot] == heads[i] and entry >> 32 == length:
                    word = entry & 0xFFFFFFFF
                    at = 8
                    if length > 8:
                        other = np.int64(edges[2 * first_spans[word]])
                        while at < length and _piece(text, start + at, start + length) == _piece(
                            text, other + at, other + length
                        ):
                            at += 8
                    if at >= length:
                        break
                slot = (slot + 1) & last_slot
            ids[batch + i] = word
    return found


@kernel
def _gather(text: Bytes, starts: Ints, offsets: Ints, gathered: Bytes) -> None:
    for word in range(len(starts)):
        for at in range(offsets[word + 1] - offsets[word]):
            gathered[offsets[word] + at] = text[starts[word] + at]
