"""Dictionaries, in any supported format, as senses."""

from collections.abc import Sequence
from typing import NamedTuple

from wordvec_spark import files
from wordvec_spark.formats import records, text
from wordvec_spark.formats.dictionaries import dictd, glossary, wordnet
from wordvec_spark.formats.dictionaries.model import Dictionary
from wordvec_spark.formats.listing import Listing, list_files
from wordvec_spark.formats.text import Source

_BY_SUFFIX = {
    "index": "dictd",
    "xml": "lmf",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "csv",
}


class Found(NamedTuple):
    """The dictionaries to read, and all the files that they consist of."""

    dictionaries: list[str]
    listing: Listing


def find_dictionaries(paths: Sequence[str]) -> Found:
    listing = list_files(paths)
    wordnets = {
        entry.path.rpartition("/")[0] for entry in listing.found if entry.name in wordnet.DATA_FILES
    }
    dictionaries, parts = set(wordnets), []
    for entry in listing.found:
        source = Source(entry.path)
        if any(entry.path.startswith(f"{folder}/") for folder in wordnets):
            if entry.name.replace("index.", "data.") in wordnet.DATA_FILES:
                parts.append(entry)
                continue
            if entry.path not in listing.named:
                listing.skipped[entry.path] = "not one of WordNet's data and index files"
                continue
        if source.suffix == "dict":
            if entry.path in listing.named:
                source.fail(None, "name a dictd dictionary by its .index file.")
        elif entry.path in listing.named or source.suffix in _BY_SUFFIX:
            dictionaries.add(entry.path)
            parts.append(entry)
            articles = dictd.article_file(entry.path) if source.suffix == "index" else None
            parts += filter(None, [files.stat(articles)] if articles else [])
        else:
            listing.skipped[entry.path] = "not named like a dictionary"
    listing.found = parts
    return Found(sorted(dictionaries), listing)


def detect(source: Source, format: str = "auto") -> str:
    if (entry := files.stat(source.path)) and entry.kind == "folder":
        return "wordnet"
    start = text.opening(source)
    text.require_text(source, start)
    if format != "auto":
        return format
    first = start.lstrip()[:1]
    kind = _BY_SUFFIX.get(source.suffix) or {b"<": "lmf", b"{": "json", b"[": "json"}.get(first)
    if kind == "json" and records.is_json_lines(start) and len(start.strip().splitlines()) > 1:
        return "jsonl"
    return kind or "csv"


def read_dictionary(source: Source, format: str = "auto", language: str = "en") -> Dictionary:
    kind = detect(source, format)
    if kind == "jsonl":
        dictionary = glossary.read_json_lines(source, language)
    else:
        dictionary = {
            "wordnet": wordnet.read_database,
            "lmf": wordnet.read_lmf,
            "dictd": dictd.read_dictd,
            "json": glossary.read_json,
            "csv": glossary.read_sheet,
        }[kind](source)
    if not any(sense.definition for sense in dictionary.senses):
        source.fail(None, f"read as {kind}, it holds no definitions.")
    return dictionary
