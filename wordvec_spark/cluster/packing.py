"""Archives that carry this package, or its dependencies, to machines that lack them.

python -m wordvec_spark.cluster.packing package|dependencies FILE
"""

import sys
import tarfile
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

PACKAGE = Path(__file__).parent.parent


def pack_package(archive: Path) -> None:
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
        for path in sorted(PACKAGE.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                zipped.write(path, path.relative_to(PACKAGE.parent))


def pack_dependencies(archive: Path) -> None:
    """The installed copies, native code included: they need the same Python and platform."""
    with tarfile.open(archive, "w") as packed:
        for distribution in _dependencies("wordvec-spark", {"pyspark"}):  # Executors have Spark.
            for file in distribution.files or ():
                if ".." not in file.parts and Path(file.locate()).is_file():
                    packed.add(file.locate(), str(file))


def _dependencies(name: str, seen: set[str]) -> Iterator[metadata.Distribution]:
    for requirement in map(Requirement, metadata.requires(name) or ()):
        distribution = requirement.name.lower().replace("_", "-")
        if distribution not in seen and (
            not requirement.marker or requirement.marker.evaluate({"extra": ""})
        ):
            seen.add(distribution)
            yield metadata.distribution(distribution)
            yield from _dependencies(distribution, seen)


if __name__ == "__main__":
    {"package": pack_package, "dependencies": pack_dependencies}[sys.argv[1]](Path(sys.argv[2]))
