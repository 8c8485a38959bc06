"""Tokenised text on disk: a shard is int32 word ids, then Arrow IPC streams.

The first stream has the shard's own words and counts. Parsed text has more, for its annotations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, files
from wordvec_spark.arrays import Ints
from wordvec_spark.kernels import BOUNDARY


class Shard(NamedTuple):
    """A stretch of the corpus. Shards in order are the corpus; a document may span several."""

    path: str
    length: int  # Of the ids, boundaries included.
    size: int
    words: int
    boundaries: int
    documents: int  # That end in this shard.
    opens_with_boundary: bool
    open_tail: int  # Tokens after the last boundary.


def write_shard(
    root: str, path: str, ids: Ints, words: pa.Array, counts: Ints, annotations: Sequence[pa.Table]
) -> Shard:
    vocabulary = pa.Table.from_arrays([words, arrays.from_numpy(counts)], ["word", "count"])
    with files.create(f"{root}/{path}") as file:
        file.write(ids.data)
        for table in (vocabulary, *annotations):
            with pa.ipc.new_stream(file, table.schema) as stream:
                stream.write_table(table)
        size = file.tell()
    ends = np.flatnonzero(ids == BOUNDARY)
    documents = int(np.count_nonzero(np.diff(ends, prepend=-1) > 1))
    open_tail = len(ids) - 1 - (int(ends[-1]) if len(ends) else -1)
    opens = len(ends) > 0 and int(ends[0]) == 0
    return Shard(path, len(ids), size, len(words), len(ends), documents, opens, open_tail)


def read_words(root: str, shard: Shard) -> pa.Table:
    return read_tables(root, shard, 1)[0]


def read_tables(root: str, shard: Shard, count: int) -> list[pa.Table]:
    with files.open_file(f"{root}/{shard.path}") as file:
        file.seek(4 * shard.length)
        return [pa.ipc.open_stream(file).read_all() for _ in range(count)]


def read_ids(root: str, shard: Shard, start: int = 0, out: Ints | None = None) -> Ints:
    """The ids from `start` on: as many as fill `out`, or all."""
    out = np.empty(shard.length - start, np.int32) if out is None else out
    with files.open_file(f"{root}/{shard.path}") as file:
        file.seek(4 * start)
        if file.readinto(out.view(np.uint8)) != out.nbytes:  # type: ignore[attr-defined]
            raise OSError(f"{root}/{shard.path} is cut short")
    return out
