"""What runs around each task, in the worker."""

import gc
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from wordvec_spark.errors import WordvecError

ERROR_TAG = "wordvec-error:"
_BYTES_HELD = 128 << 20  # For each block.

_modules_at_last_freeze = 0


def guarded(function: Callable[[Any], Iterable[Any]], items: Iterable[Any]) -> Iterator[Any]:
    """Run `function` on each item. An error meant for the user crosses the JVM as tagged JSON."""
    gc.disable()  # Tasks make millions of objects and next to no cycles.
    try:
        for item in items:
            yield from function(item)
    except WordvecError as error:
        raise RuntimeError(ERROR_TAG + json.dumps([error.exit_code, str(error)])) from None
    finally:
        _freeze_imports()
        gc.enable()


def one_thread() -> AbstractContextManager[object]:
    """For BLAS: a task has one core, and sums round alike only on the same number of threads."""
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1)
    return limit


def _freeze_imports() -> None:
    """Spark collects garbage after every task, which would otherwise walk all of numba."""
    global _modules_at_last_freeze
    if len(sys.modules) > _modules_at_last_freeze + 50:
        _modules_at_last_freeze = len(sys.modules)
        gc.collect()
        gc.freeze()


def by_block(
    blocks: range,
    pieces: Iterable[tuple[int, Any]],
    combine: Callable[[int, list[Any]], Any] | None,
) -> Iterator[tuple[int, list[Any]]]:
    """Every block in `blocks` with its pieces. Combining as they come keeps the memory bounded."""
    held: defaultdict[int, list[Any]] = defaultdict(list)
    waiting: Counter[int] = Counter()
    for block, piece in pieces:
        held[block].append(piece)
        waiting[block] += _size(piece)
        if combine and waiting[block] > _BYTES_HELD:
            held[block], waiting[block] = [combine(block, held[block])], 0
    for block in blocks:
        yield block, held.pop(block, [])


def _size(piece: Any) -> int:
    if isinstance(piece, tuple):
        return sum(map(_size, piece))
    return getattr(piece, "nbytes", 0) or sys.getsizeof(piece)
