"""Count what stands near each word.

The text is sorted by word, so that one word's windows are summed in a scratch row that stays in
the cache, where a hash table of pairs would miss it at every step.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordvec_spark import arrays
from wordvec_spark.arrays import Bytes, Ints
from wordvec_spark.kernels import BOUNDARY, rows
from wordvec_spark.kernels.jit import kernel, prefetch
from wordvec_spark.kernels.rows import Scratch, add, pack_row, sort_touched
from wordvec_spark.kernels.tokens import count_words

_AHEAD = 16


class Text(NamedTuple):
    """Word ids that begin and end with a BOUNDARY.

    Windows are centred on `ids[start:stop]`. The rest is margin that they may reach into.
    """

    ids: Ints
    start: int
    stop: int


def count_pairs(
    text: Text, blocks: Ints, left: Ints, right: Ints, by_position: bool = False
) -> Iterator[bytes]:
    """Packed rows of word-by-word counts, for the words `blocks[i]` to `blocks[i + 1]` in turn.

    A context `d` tokens to the left adds `left[d - 1]`, and likewise `right`. With `by_position`,
    each place in the window has its own run of columns: left 1, right 1, left 2 and so on.
    """
    size, places = int(blocks[-1]), len(left) + len(right)
    width, stride = (size * places, size) if by_position else (size, 0)
    starts = _starts(text, size)
    positions = np.empty(starts[-1] + _AHEAD, np.int32)
    positions[starts[-1] :] = 0
    _sort_positions(*text, starts.copy(), positions)
    row = rows.scratch(width)
    most_cells = arrays.offsets_of(np.minimum(np.diff(starts) * places, width))
    packed = rows.packing_room(size, int(np.diff(most_cells[blocks]).max(initial=0)))
    for first, last in pairwise(blocks):
        words = starts[first : last + 1]
        end = _sum_windows(text.ids, positions, words, left, right, stride, row, packed)
        yield packed[:end].tobytes()


def count_origins(
    text: Text, blocks: Ints, origin_of_word: Ints, origins: int, window: int
) -> tuple[Ints, Iterator[bytes]]:
    """The number of positions in each origin's windows, and packed word-by-origin pair counts.

    The text is reduced to its origin tokens, of which any window is a short slice.
    """
    size = len(origin_of_word)
    starts = _starts(text, size)
    slices = np.empty(starts[-1] + _AHEAD, np.int64)
    slices[starts[-1] :] = 0
    origin_tokens = np.empty(len(text.ids), np.uint16)
    window_sizes = np.zeros(origins, np.int64)
    ring = np.zeros(1 << (2 * window + 2).bit_length(), np.int64)
    _slice_windows(
        *text, origin_of_word, window, starts.copy(), slices, origin_tokens, window_sizes, ring
    )

    def pieces() -> Iterator[bytes]:
        row = rows.scratch(origins)
        packed = rows.packing_room(size, int(np.diff(blocks).max(initial=0)) * origins)
        for first, last in pairwise(blocks):
            words, own = starts[first : last + 1], origin_of_word[first:last]
            yield packed[: _sum_slices(origin_tokens, slices, words, own, row, packed)].tobytes()

    return window_sizes, pieces()


def _starts(text: Text, size: int) -> Ints:
    return arrays.offsets_of(count_words(text.ids[text.start : text.stop], size)[:size])


@kernel
def _sort_positions(ids: Ints, start: int, stop: int, cursors: Ints, positions: Ints) -> None:
    for at in range(start, stop):
        if ids[at] >= 0:
            word = np.uint64(ids[at])
            positions[np.uint64(cursors[word])] = at
            prefetch(positions, cursors[word] + 16)
            cursors[word] += 1


@kernel
def _sum_windows(
    ids: Ints,
    positions: Ints,
    starts: Ints,
    left: Ints,
    right: Ints,
    stride: int,
    row: Scratch,
    packed: Bytes,
) -> int:
    sums, touched = row.sums, row.touched
    end = 0
    for word in range(len(starts) - 1):
        count = 0
        for occurrence in range(starts[word], starts[word + 1]):
            coming = positions[np.uint64(occurrence + _AHEAD)]
            prefetch(ids, coming - len(left))
            prefetch(ids, coming)
            prefetch(ids, coming + len(right))
            centre = positions[np.uint64(occurrence)]
            for step in range(len(left)):
                context = ids[np.uint64(centre - 1 - step)]
                if context >= 0:
                    count = add(sums, touched, count, context + 2 * step * stride, left[step])
                elif context == BOUNDARY:
                    break
            for step in range(len(right)):
                context = ids[np.uint64(centre + 1 + step)]
                if context >= 0:
                    column = context + (2 * step + 1) * stride
                    count = add(sums, touched, count, column, right[step])
                elif context == BOUNDARY:
                    break
        sort_touched(row, count)
        end = pack_row(row, count, packed, end)
    return end


@kernel
def _slice_windows(
    ids: Ints,
    start: int,
    stop: int,
    origin_of_word: Ints,
    window: int,
    cursors: Ints,
    slices: Ints,
    origin_tokens: Ints,
    window_sizes: Ints,
    origins_before: Ints,
) -> None:
    """For each token, grouped by word, its slice of `origin_tokens` as `first << 16 | length`."""
    # A ring: origins_before[p & mask] counts the origin tokens before position p, for recent p.
    mask = len(origins_before) - 1
    seen = ahead = opening = 0
    for at in range(len(ids)):
        if ids[at] == BOUNDARY:
            opening = ahead = at + 1
            origins_before[ahead & mask] = seen
            continue
        while ahead <= at + window and ids[np.uint64(ahead)] != BOUNDARY:
            word = ids[np.uint64(ahead)]
            origin = origin_of_word[np.uint64(word)] if word >= 0 else -1
            origin_tokens[np.uint64(seen)] = origin
            seen += origin >= 0
            ahead += 1
            origins_before[np.uint64(ahead & mask)] = seen
        if ids[at] >= 0 and start <= at < stop:
            word = ids[at]
            behind = max(opening, at - window)
            first = origins_before[np.uint64(behind & mask)]
            slices[np.uint64(cursors[word])] = first << 16 | (seen - first)
            prefetch(slices, cursors[word] + 8)
            cursors[word] += 1
            if origin_of_word[word] >= 0:
                window_sizes[origin_of_word[word]] += ahead - behind - 1


@kernel
def _sum_slices(
    origin_tokens: Ints, slices: Ints, starts: Ints, own_origin: Ints, row: Scratch, packed: Bytes
) -> int:
    sums, touched = row.sums, row.touched
    end = 0
    for word in range(len(starts) - 1):
        for occurrence in range(starts[word], starts[word + 1]):
            coming = slices[np.uint64(occurrence + _AHEAD)]
            prefetch(origin_tokens, coming >> 16)
            prefetch(origin_tokens, (coming >> 16) + (coming & 0xFFFF))
            span = slices[np.uint64(occurrence)]
            for at in range(span >> 16, (span >> 16) + (span & 0xFFFF)):
                sums[origin_tokens[np.uint64(at)]] += 1
        if own_origin[word] >= 0:  # A token lies in its own slice, but not in its own window.
            sums[own_origin[word]] -= starts[word + 1] - starts[word]
        count = 0
        for origin in range(len(sums) if starts[word] < starts[word + 1] else 0):
            touched[np.uint64(count)] = origin
            count += sums[origin] != 0
        end = pack_row(row, count, packed, end)
    return end
