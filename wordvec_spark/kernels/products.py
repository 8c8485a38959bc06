"""A sparse matrix times a dense one, both ways round.

The dense matrix is cut into panels 32 columns wide. One panel fits in the cache, where the rows of
the whole would each be fetched from memory.
"""

import numpy as np

from wordvec_spark.arrays import Floats, Ints, Rows
from wordvec_spark.kernels import LANES, lanes
from wordvec_spark.kernels.jit import kernel, prefetch

_AHEAD = 8


def multiply(sparse: Rows, dense: Floats) -> Floats:
    """`sparse @ dense`."""
    product = np.empty((sparse.height, dense.shape[1] + -dense.shape[1] % LANES), np.float32)
    _by_panel(sparse, dense, product, back=False)
    return product[:, : dense.shape[1]]


def multiply_there_and_back(sparse: Rows, dense: Floats) -> Floats:
    """`sparse.T @ (sparse @ dense)`, without storing the middle product."""
    product = np.empty((len(dense), dense.shape[1] + -dense.shape[1] % LANES), np.float32)
    _by_panel(sparse, dense, product, back=True)
    return product[:, : dense.shape[1]]


def _by_panel(sparse: Rows, dense: Floats, product: Floats, back: bool) -> None:
    columns = np.append(sparse.columns, np.zeros(_AHEAD, sparse.columns.dtype)).astype(np.uint32)
    cells = sparse.offsets.astype(np.int64), columns, np.array(sparse.values, np.float32)
    panel, out = (lanes.aligned_rows(len(m)).reshape(-1, LANES) for m in (dense, product))
    for first in range(0, dense.shape[1], LANES):
        part = dense[:, first : first + LANES]
        panel[:, : part.shape[1]], out[:] = part, 0
        _multiply_panel(*cells, panel, out, back)
        product[:, first : first + LANES] = out


@kernel
def _multiply_panel(
    offsets: Ints, columns: Ints, values: Floats, panel: Floats, out: Floats, back: bool
) -> None:
    for row in range(len(offsets) - 1):
        first, last = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        total = lanes.spread(np.float32(0))
        for cell in range(first, last):
            coming = columns[cell + np.uint64(_AHEAD)] * LANES
            prefetch(panel, coming)
            prefetch(panel, coming + LANES // 2)
            term = lanes.multiply(
                lanes.load(panel, columns[cell] * LANES), lanes.spread(values[cell])
            )
            total = lanes.add(total, term)
        if not back:
            lanes.store(out, row * LANES, total)
            continue
        for cell in range(first, last):
            coming = columns[cell + np.uint64(_AHEAD)] * LANES
            prefetch(out, coming)
            prefetch(out, coming + LANES // 2)
            term = lanes.multiply(total, lanes.spread(values[cell]))
            lanes.store(
                out, columns[cell] * LANES, lanes.add(lanes.load(out, columns[cell] * LANES), term)
            )
