"""Writing a table's parts, and reading them back. Both ends are small enough to send to tasks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from wordvec_spark import files
from wordvec_spark.errors import WordvecError
from wordvec_spark.store.schemas import SCHEMAS, parquet_options

_ROW_GROUP_BYTES = 32 << 20


class Part(NamedTuple):
    path: str  # Relative to the output folder, so that the folder can be moved.
    rows: int
    size: int


@dataclass(frozen=True)
class Writer:
    root: str
    name: str
    folder: str

    def write(self, index: int, *columns: pa.Array) -> Part:
        """Write part `index`. A task that runs twice writes the same bytes under the same name."""
        table = pa.Table.from_arrays(list(columns), schema=SCHEMAS[self.name])
        group_rows = max(1, _ROW_GROUP_BYTES * table.num_rows // max(table.nbytes, 1))
        path = f"{self.folder}/part-{index:05}.parquet"
        with files.create(f"{self.root}/{path}") as file:
            pq.write_table(table, file, group_rows, **parquet_options(self.name))
            return Part(path, table.num_rows, file.tell())


@dataclass(frozen=True)
class Table:
    root: str
    name: str
    parts: Sequence[Part]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @contextmanager
    def open(self, part: Part, as_dictionary: list[str] | None = None) -> Iterator[pq.ParquetFile]:
        path = f"{self.root}/{part.path}"
        try:
            with files.open_file(path) if files.is_remote(path) else pa.memory_map(path) as file:
                yield pq.ParquetFile(file, read_dictionary=as_dictionary)
        except (FileNotFoundError, pa.ArrowInvalid) as error:
            raise WordvecError(f"{path} is missing or damaged ({error}). Build again.") from None

    def read_part(self, part: Part, columns: list[str] | None = None) -> pa.Table:
        with self.open(part) as file:
            return file.read(columns, use_threads=False)

    def read(self, columns: list[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.read_part(part, columns) for part in self.parts)

    def locate(self, row: int) -> tuple[Part, int]:
        """The part that holds a row, and the row's place in it."""
        for part in self.parts:
            if row < part.rows:
                return part, row
            row -= part.rows
        raise IndexError(row)

    def read_row(self, row: int) -> pa.Table:
        part, place = self.locate(row)
        return self.read_part(part).slice(place, 1)

    def column(self, name: str) -> pa.ChunkedArray:
        return self.read([name])[name]
