"""Any text file as checked UTF-8, in bounded chunks: compressed or not, whole or a range."""

import codecs
import io
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO, NamedTuple, NoReturn, cast

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, files
from wordvec_spark.errors import InputError

CHUNK_BYTES = 32 << 20
MAX_RECORD_BYTES = 128 << 20

_CODECS = {
    "gzip": re.compile(rb"\x1f\x8b\x08"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
}
_CODEC_SUFFIX = re.compile(r"\.(gz|gzip|dz|bz2|zst|zstd|xz)$")
_NOT_TEXT = {
    "a PDF": re.compile(rb"%PDF-\d"),
    "a zip archive, or a spreadsheet or document in one": re.compile(rb"PK(\x03\x04|\x05\x06)"),
    "an Office spreadsheet or document": re.compile(rb"\xd0\xcf\x11\xe0"),
    "an RTF document": re.compile(rb"\{\\rtf1"),
    "a tar archive": re.compile(rb".{257}ustar[ \x00]", re.DOTALL),
    "a binary file": re.compile(rb"(?:[^\x00]*+\x00){3}|\x89PNG|\xff\xd8\xff"),
}


class Cut(NamedTuple):
    """Where a file may be cut: at the end of any match."""

    pattern: re.Pattern[bytes]
    unit: str


AFTER_SPACE = Cut(re.compile(rb"[ \t\r\n](?=[^ \t\r\n])"), "run of text without a space")
AFTER_LINE = Cut(re.compile(rb"\n|\r(?=[^\n])"), "line")
AFTER_BLANK_LINE = Cut(
    re.compile(rb"(?:\r\n?+|\n)[ \t]*+(?:\r?\n|\r(?=[^\n]))"), "paragraph or sentence"
)


@dataclass
class Source:
    """A file or a byte range of one, how to decode it, and what was wrong with it."""

    path: str
    section: str = ""  # The section of the settings that applies, for messages.
    encoding: str = "utf-8"
    skip_bad_records: bool = False
    start: int = 0
    stop: int | None = None
    is_sample: bool = False  # For a quick look: line by line, only the first pages are read.
    problems: Counter[str] = field(default_factory=Counter)

    @property
    def suffix(self) -> str:
        """The name's ending, lower-cased, less that of any compression."""
        name = _CODEC_SUFFIX.sub("", self.path.rpartition("/")[2].lower())
        return name.rpartition(".")[2] if "." in name else ""

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    def setting(self, key: str) -> str:
        return f"{self.section}.{key}" if self.section else f"--{key.replace('_', '-')}"

    def fail(self, line: int | None, cause: str) -> NoReturn:
        raise InputError.at(self.path, line, cause) from None

    def bad_record(self, line: int | None, cause: str, offset: int | None = None) -> None:
        """Count a broken record, or refuse the file. `offset` serves if `line` is unknown."""
        if self.skip_bad_records:
            self.problems["bad_records"] += 1
            return
        if self.section:
            cause += f" To pass over such records, set {self.setting('skip_bad_records')} = true."
        self.fail(line if offset is None else self.line_at(offset), cause)

    def line_at(self, offset: int) -> int:
        """The line number of a byte. Only errors need one, so it is found by reading again."""
        feeds = returns = 0
        with open_text(self) as stream:
            while offset > 0 and (block := stream.read(min(offset, CHUNK_BYTES))):
                feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r")
                offset -= len(block)
        return (feeds or returns) + 1


class Chunk(NamedTuple):
    data: bytes
    offset: int
    is_last: bool


def codec_of(path: str) -> str | None:
    with files.open_file(path) as file:
        return _codec(file.read(16))


def _codec(opening: bytes) -> str | None:
    return next((name for name, magic in _CODECS.items() if magic.match(opening)), None)


@contextmanager
def open_text(source: Source) -> Iterator[BinaryIO]:
    """The file's content, decompressed, in UTF-8."""
    try:
        file = files.open_file(source.path)
    except OSError as error:
        source.fail(None, f"cannot be opened: {error.strerror or error}.")
    with file:
        codec = _codec(file.read(16))
        file.seek(0)
        stream: object = file
        if codec == "xz":
            stream = lzma.LZMAFile(file)  # noqa: SIM115 (it holds nothing but `file`)
        elif codec:
            stream = pa.CompressedInputStream(file, codec)
        if not source.is_utf8:
            stream = codecs.EncodedFile(cast(BinaryIO, stream), "utf-8", source.encoding)
        try:
            yield cast(BinaryIO, stream)
        except UnicodeError as error:
            source.fail(
                None, f"not {source.encoding}: {error}. Check {source.setting('encoding')}."
            )
        except (OSError, EOFError, lzma.LZMAError) as error:
            if not codec:
                raise
            source.fail(None, f"the {codec} data is truncated or damaged ({error}).")


def opening(source: Source, size: int = 1 << 16) -> bytes:
    """The first bytes of the text, by which its format is told."""
    with open_text(source) as stream:
        start = stream.read(size)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source.fail(1, f'UTF-16, not UTF-8. Set {source.setting("encoding")} to "utf-16".')
    return start.removeprefix(codecs.BOM_UTF8)


def why_not_text(start: bytes) -> str | None:
    """What a file with these opening bytes is, unless it is text."""
    return next((what for what, magic in _NOT_TEXT.items() if magic.match(start[:1024])), None)


def require_text(source: Source, start: bytes) -> None:
    if what := why_not_text(start):
        source.fail(None, f"{what}, not text. Save its content as UTF-8 text or CSV.")


def chunks(source: Source, cut: Cut, size: int = CHUNK_BYTES) -> Iterator[Chunk]:
    """The source in chunks of about `size` bytes that end at a cut.

    A range runs from the first cut after its start to the first cut after its stop. Neighbouring
    ranges find the same cut, so every byte is read by exactly one.
    """
    with open_text(source) as stream:
        offset = source.start
        if offset:
            stream.seek(offset)
            offset += len(_read_to_cut(stream, cut, source, offset)[0])
        if source.stop is not None:
            stream.seek(source.stop)
            tail, after = _read_to_cut(stream, cut, source, source.stop)
            stream.seek(offset)
            data = stream.read(max(source.stop + len(tail) - offset, 0))
            yield _checked(Chunk(data, offset, after is None), source)
            return
        if offset:
            stream.seek(offset)
        after = b""
        while after is not None:
            data = after + stream.read(max(size - len(after), 0))
            tail, after = _read_to_cut(stream, cut, source, offset + len(data))
            yield _checked(Chunk(data + tail, offset, after is None), source)
            offset += len(data) + len(tail)


def _read_to_cut(
    stream: BinaryIO, cut: Cut, source: Source, offset: int
) -> tuple[bytes, bytes | None]:
    """The bytes up to the next cut, and those read beyond it: None if the file ended first."""
    data = b""
    while block := stream.read(max(len(data) // 2, 1 << 12)):
        searched, data = max(len(data) - 64, 0), data + block
        if match := cut.pattern.search(data, searched):
            return data[: match.end()], data[match.end() :]
        if len(data) > MAX_RECORD_BYTES:
            cause = f"a {cut.unit} is longer than the limit of {MAX_RECORD_BYTES >> 20} MiB."
            source.fail(source.line_at(offset), cause)
    return data, None


def _checked(chunk: Chunk, source: Source) -> Chunk:
    if chunk.offset == 0 and chunk.data.startswith(codecs.BOM_UTF8):
        chunk = Chunk(chunk.data[3:], 3, chunk.is_last)
    try:  # Many times as fast as decoding, but it does not say where.
        arrays.from_utf8(chunk.data, np.array([0, len(chunk.data)])).validate(full=True)
    except pa.ArrowInvalid:
        try:
            chunk.data.decode()
        except UnicodeDecodeError as error:
            source.fail(
                source.line_at(chunk.offset + error.start),
                f"not UTF-8 (byte 0x{chunk.data[error.start]:02X}). "
                f'Set {source.setting("encoding")}, for example to "cp1252".',
            )
    return chunk


def line_chunks(source: Source, size: int) -> Iterator[Chunk]:
    if source.is_sample:
        return islice(chunks(source, AFTER_LINE, 1 << 17), 1)
    return chunks(source, AFTER_LINE, size)


def lines(source: Source) -> Iterator[str]:
    """Every line with its ending, whether that is LF, CRLF or CR."""
    for chunk in line_chunks(source, 1 << 22):
        yield from io.StringIO(chunk.data.decode(), newline="")
