"""A sparse matrix times a dense one, both ways round.

The dense matrix is cut into panels 32 columns wide, and where rows are full enough, each panel into
tiles. A tile fits in the cache, where the rows of the whole would each be fetched from memory.
"""

from typing import NamedTuple

import numpy as np

from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.kernels import LANES, lanes
from wordvec_spark.kernels.jit import kernel

_TILE_ROWS = 1024
_MIN_CELLS_PER_RUN = 24


class _Tiled(NamedTuple):
    """Cells by tile and then by row: run `tile * height + row` starts at that place in `starts`."""

    starts: Ints
    places: Ints  # Each cell's column times LANES.
    values: Floats


def multiply(sparse: Rows, dense: Floats) -> Floats:
    """`sparse @ dense`."""
    return _by_panel(sparse, dense, back=False)


def multiply_there_and_back(sparse: Rows, dense: Floats) -> Floats:
    """`sparse.T @ (sparse @ dense)`, without storing the middle product."""
    return _by_panel(sparse, dense, back=True)


def _by_panel(sparse: Rows, dense: Floats, back: bool) -> Floats:
    tiled = _tiled(sparse, len(dense))
    panel, middle = (lanes.aligned_rows(n).reshape(-1, LANES) for n in (len(dense), sparse.height))
    product = np.empty((len(dense) if back else sparse.height, dense.shape[1]), np.float32)
    for first in range(0, dense.shape[1], LANES):
        width = min(LANES, dense.shape[1] - first)
        panel[:, :width], middle[:] = dense[:, first : first + width], 0
        _gather(*tiled, panel, middle)
        if back:
            panel[:] = 0
            _scatter(*tiled, middle, panel)
        product[:, first : first + width] = (panel if back else middle)[:, :width]
    return product


def _tiled(sparse: Rows, width: int) -> _Tiled:
    offsets, columns = sparse.offsets.astype(np.int64), sparse.columns.astype(np.int32)
    values = np.array(sparse.values, np.float32)
    tiles = min(-(-width // _TILE_ROWS), len(values) // max(_MIN_CELLS_PER_RUN * sparse.height, 1))
    if tiles <= 1:
        return _Tiled(offsets, columns.view(np.uint32) * np.uint32(LANES), values)
    shift = (-(-width // tiles) - 1).bit_length()
    starts = np.zeros((((width - 1) >> shift) + 1) * sparse.height + 2, np.int64)
    tiled = _Tiled(starts[:-1], np.empty(len(values), np.uint32), np.empty_like(values))
    _sort_by_tile(offsets, columns, values, shift, starts, tiled.places, tiled.values)
    return tiled


@kernel
def _sort_by_tile(
    offsets: Ints,
    columns: Ints,
    values: Floats,
    shift: int,
    starts: Ints,
    places: Ints,
    moved: Floats,
) -> None:
    height = len(offsets) - 1
    for row in range(height):
        for cell in range(offsets[row], offsets[row + 1]):
            starts[np.uint64((columns[cell] >> shift) * height + row + 2)] += 1
    for run in range(2, len(starts)):
        starts[run] += starts[run - 1]
    for row in range(height):
        for cell in range(offsets[row], offsets[row + 1]):
            run = np.uint64((columns[cell] >> shift) * height + row + 1)
            at = np.uint64(starts[run])
            places[at], moved[at] = columns[cell] * LANES, values[cell]
            starts[run] += 1


@kernel
def _gather(starts: Ints, places: Ints, values: Floats, panel: Floats, sums: Floats) -> None:
    for first_run in range(0, len(starts) - 1, max(len(sums), 1)):
        for row in range(len(sums)):
            total = lanes.load(sums, row * LANES)
            for cell in range(
                np.uint64(starts[first_run + row]), np.uint64(starts[first_run + row + 1])
            ):
                total = lanes.add(
                    total,
                    lanes.multiply(lanes.load(panel, places[cell]), lanes.spread(values[cell])),
                )
            lanes.store(sums, row * LANES, total)


@kernel
def _scatter(starts: Ints, places: Ints, values: Floats, rows: Floats, sums: Floats) -> None:
    for first_run in range(0, len(starts) - 1, max(len(rows), 1)):
        for row in range(len(rows)):
            own = lanes.load(rows, row * LANES)
            for cell in range(
                np.uint64(starts[first_run + row]), np.uint64(starts[first_run + row + 1])
            ):
                term = lanes.multiply(own, lanes.spread(values[cell]))
                lanes.store(sums, places[cell], lanes.add(lanes.load(sums, places[cell]), term))
