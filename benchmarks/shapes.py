"""The same documents in every format, compression and shape that a corpus comes in."""

import bz2
import csv
import gzip
import json
import lzma
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

_SHARDS = 8
_WORDS_PER_SMALL_FILE = 500
_CODECS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "bzip2": bz2.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "xz": lambda data: lzma.compress(data, preset=0),
}
# Letter for letter, so the words stay as many and as long, in two and three bytes a letter.
_SCRIPTS = {"Cyrillic": 0x430, "Devanagari": 0x915}


def write_shapes(documents, folder):
    """Yields each shape's name and path, plain text first. What exists already is kept."""
    text = "".join(f"{document}\n" for document in documents)
    writers = {
        "plain text.txt": lambda path: path.write_text(text),
        "one line.txt": lambda path: path.write_text(text.replace("\n", " ")),
        "small files": lambda path: _small_files(path, text.split()),
        "JSON Lines.jsonl": lambda path: path.write_text(
            "".join(json.dumps({"text": document}) + "\n" for document in documents)
        ),
        "CSV.csv": lambda path: _csv(path, documents),
        "Parquet.parquet": lambda path: pq.write_table(
            pa.table({"text": documents}), path, row_group_size=1 + len(documents) // _SHARDS
        ),
        "WikiExtractor": lambda path: path.write_text(
            "".join(f'<doc id="0">\n{document}\n</doc>\n' for document in documents)
        ),
    }
    for name, compress in _CODECS.items():
        writers[f"{name}, {_SHARDS} files"] = lambda path, c=compress: _shards(path, documents, c)
    writers["gzip, one file"] = lambda path: path.write_bytes(_CODECS["gzip"](text.encode()))
    for name, first in _SCRIPTS.items():
        letters = {ord("a") + at: first + at for at in range(26)}
        writers[f"{name}.txt"] = lambda path, t=letters: path.write_text(text.translate(t))
    folder.mkdir(parents=True, exist_ok=True)
    for name, write in writers.items():
        if not (path := Path(folder, name)).exists():
            write(path)
        yield path.stem, path


def _small_files(folder, words):
    folder.mkdir()
    for first in range(0, len(words), _WORDS_PER_SMALL_FILE):
        (folder / f"{first}.txt").write_text(" ".join(words[first : first + _WORDS_PER_SMALL_FILE]))


def _csv(path, documents):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(documents)])


def _shards(folder, documents, compress):
    folder.mkdir()
    for shard in range(_SHARDS):
        (folder / str(shard)).write_bytes(compress("\n".join(documents[shard::_SHARDS]).encode()))
