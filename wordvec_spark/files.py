"""One file layer for local disks and object stores. A path is an absolute name or a URI."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from stat import S_ISDIR, S_ISREG
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from wordvec_spark.errors import UsageError

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo, FileSystem

PathLike = str | os.PathLike[str]

_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://([^/]*)(.*)", re.DOTALL)
_SCHEME_ALIASES = {"s3a": "s3", "s3n": "s3", "gcs": "gs"}
UNFINISHED = re.compile(r"\..+\.[0-9a-f]{32}\.tmp")
# A file by this name marks a folder as ours, so that it is never read as input.
OUTPUT_MARK = ".wordvec"


@dataclass(frozen=True)
class Entry:
    """A file or folder. `size` and `stamp` together change whenever a file's content does."""

    path: str
    kind: str  # "file", "folder" or "other"
    size: int = 0
    modified: float = 0.0
    stamp: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def resolve(path: PathLike, base: str = ".") -> str:
    """The form of `path` that means the same file to every process."""
    path = os.fspath(path)
    if not (uri := _URI.fullmatch(path)):
        if is_remote(base):
            return f"{base}/{path}"
        return os.path.abspath(os.path.join(base, os.path.expanduser(path)))
    scheme, host, rest = uri[1].lower(), uri[2], uri[3]
    if scheme == "file":
        return os.path.abspath(rest)
    # A secret key may hold a slash, which would end the host early.
    if re.match(r"[^/:@]*:(?!\d+/)[^@]*@", host + rest) or re.search(r"\?\w+=", rest):
        raise UsageError(
            f"A {scheme}:// path holds credentials or options, which would end up in the manifest. "
            "Give them in the environment, as AWS_ACCESS_KEY_ID or AWS_ENDPOINT_URL."
        )
    return f"{_SCHEME_ALIASES.get(scheme, scheme)}://{host}{rest.rstrip('/')}"


def as_list(given: Any) -> list[Any]:
    """For arguments that take one thing or several."""
    return list(given) if isinstance(given, list | tuple) else [given]


def is_remote(path: str) -> bool:
    return _URI.match(path) is not None


@cache
def _filesystem(scheme: str, host: str) -> tuple["FileSystem", str]:
    from pyarrow import fs

    if scheme == "s3":
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        if endpoint:
            return fs.S3FileSystem(endpoint_override=endpoint), host
    try:
        filesystem, root = fs.FileSystem.from_uri(f"{scheme}://{host}/")
    except ValueError as error:
        raise UsageError(f"{scheme}://{host} cannot be opened: {error}") from None
    return filesystem, root.rstrip("/")


def _remote(path: str) -> tuple["FileSystem", str]:
    uri = cast("re.Match[str]", _URI.fullmatch(path))
    filesystem, root = _filesystem(uri[1], uri[2])
    return filesystem, root + uri[3]


def _remote_entry(path: str, info: "FileInfo") -> Entry:
    if not info.is_file:
        return Entry(path, "folder")
    return Entry(path, "file", info.size, info.mtime_ns / 1e9, str(info.mtime_ns))


def stat(path: str) -> Entry | None:
    if is_remote(path):
        filesystem, inner = _remote(path)
        info = filesystem.get_file_info(inner)
        return None if info.type.name == "NotFound" else _remote_entry(path, info)
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not S_ISREG(status.st_mode):
        return Entry(path, "folder" if S_ISDIR(status.st_mode) else "other")
    # Copying tools restore the modification time; nothing restores the change time.
    stamp = f"{status.st_mtime_ns}/{status.st_ctime_ns}"
    return Entry(path, "file", status.st_size, status.st_mtime, stamp)


def children(folder: str) -> list[Entry]:
    """What `folder` holds, by name; nothing if it does not exist."""
    if is_remote(folder):
        from pyarrow.fs import FileSelector

        filesystem, inner = _remote(folder)
        infos = filesystem.get_file_info(FileSelector(inner, allow_not_found=True))
        entries = [_remote_entry(f"{folder}/{info.base_name}", info) for info in infos]
        return sorted(entries, key=lambda entry: entry.path)
    try:
        paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [stat(path) or Entry(path, "other") for path in paths]


def open_file(path: str) -> BinaryIO:
    """A seekable stream of the file's bytes."""
    if is_remote(path):
        filesystem, inner = _remote(path)
        return cast(BinaryIO, filesystem.open_input_file(inner))
    return open(path, "rb")


def read_json(path: str) -> Any:
    with open_file(path) as file:
        return json.loads(file.read())


@contextmanager
def create(path: str, durable: bool = False) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all, even if two writers race for its name."""
    folder, _, name = path.rpartition("/")
    unfinished = f"{folder}/.{name[:100]}.{uuid.uuid4().hex}.tmp"
    if is_remote(path):
        # Closing a stream commits it even after an error, so gather the bytes first.
        from pyarrow import BufferOutputStream

        buffer = BufferOutputStream()
        yield buffer
        filesystem, inner = _remote(path)
        is_object_store = filesystem.type_name in ("s3", "gcs", "abfs")
        target = inner if is_object_store else _remote(unfinished)[1]
        if not is_object_store:
            filesystem.create_dir(_remote(folder)[1])
        with filesystem.open_output_stream(target, compression=None) as stream:
            stream.write(buffer.getvalue())
        if not is_object_store:
            filesystem.move(target, inner)
        return
    os.makedirs(folder or "/", exist_ok=True)
    try:
        with open(unfinished, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(unfinished, path)
    finally:
        remove(unfinished)


def write_json(path: str, value: Any) -> None:
    with create(path, durable=True) as file:
        file.write(json.dumps(value, indent=1).encode())


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        if is_remote(path):
            filesystem, inner = _remote(path)
            filesystem.delete_file(inner)
        else:
            os.remove(path)


def remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        if not is_remote(folder):
            os.rmdir(folder)
        elif not children(folder):
            filesystem, inner = _remote(folder)
            filesystem.delete_dir(inner)


def is_within(path: str, folder: str) -> bool:
    if not is_remote(path) and not is_remote(folder):
        path, folder = os.path.realpath(path), os.path.realpath(folder)
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
