"""Arrays that one step of a stage leaves for the next, without passing them through the driver."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec_spark import files
from wordvec_spark.store.tables import Writer


def save(writer: Writer, label: tuple[int, ...], *values: NDArray[Any]) -> str:
    """Returns the path. The file goes when the stage ends, as it is no part of the table."""
    path = f"{writer.root}/{writer.folder}/part-{'-'.join(map(str, label))}.npy"
    with files.create(path) as file:
        for array in values:
            np.save(file, array, allow_pickle=False)
    return path


def load(path: str, count: int = 1) -> list[NDArray[Any]]:
    with files.open_file(path) as file:
        return [np.load(file, allow_pickle=False) for _ in range(count)]
