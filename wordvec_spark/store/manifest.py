"""What a finished stage and a finished build say about themselves."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from wordvec_spark import files
from wordvec_spark.errors import InputError
from wordvec_spark.store.tables import Part, Table

FORMAT_VERSION = 1

BUILD_ID = r"\d{8}-\d{6}-[0-9a-f]{6}"
TABLE_FOLDER = rf"tables/[a-z]+-[0-9a-f]{{16}}-{BUILD_ID}"
PART_NAME = r"part-[0-9-]+\.[a-z]+"
_FOLDER = re.compile(TABLE_FOLDER)
_PART = re.compile(f"{TABLE_FOLDER}/{PART_NAME}")


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Record:
    """One finished stage. `parts` may lie in earlier folders, where work was reused."""

    name: str
    fingerprint: str
    path: str
    parts: list[Part]
    settings: dict[str, Any]
    needs: dict[str, str]
    statistics: dict[str, Any]
    seconds: float
    skipped: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def table(self, root: str) -> Table:
        return Table(root, self.name, self.parts)

    def to_json(self) -> dict[str, Any]:
        rows, size = sum(part.rows for part in self.parts), sum(part.size for part in self.parts)
        return {"rows": rows, "bytes": size, **vars(self)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Record":
        parts = [Part(*part) for part in fields["parts"]]
        details = fields["details"]
        pieces = [piece for pack in details.get("packs", ()) for piece in pack["pieces"]]
        paths = [part[0] for part in (*parts, *details.get("shards", ()), *pieces)]
        if not _FOLDER.fullmatch(fields["path"]) or not all(map(_PART.fullmatch, paths)):
            raise ValueError("a table's path leads outside the tables of this folder")
        fields = fields | {"parts": parts}
        return cls(**{key: fields[key] for key in cls.__dataclass_fields__})


@dataclass(frozen=True)
class Manifest:
    id: str
    created: str
    package_version: str
    settings: dict[str, Any]
    inputs: dict[str, list[dict[str, Any]]]
    skipped: dict[str, str]
    tables: dict[str, Record]
    intermediates: dict[str, Record]
    held_back: list[str] = field(default_factory=list)  # The quality gates that it failed.
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def records(self) -> dict[str, Record]:
        return self.intermediates | self.tables

    def to_json(self) -> dict[str, Any]:
        nested = {
            key: {name: record.to_json() for name, record in getattr(self, key).items()}
            for key in ("tables", "intermediates")
        }
        return {"format_version": FORMAT_VERSION, **vars(self), **nested}


def read_manifest(path: str) -> Manifest:
    try:
        fields = files.read_json(path)
        if fields["format_version"] > FORMAT_VERSION:
            cause = f"format {fields['format_version']} is newer than this package. Upgrade it."
            raise InputError.at(path, None, cause)
        if not re.fullmatch(BUILD_ID, fields["id"]):
            raise ValueError("its id is not a build's")
        for key in ("tables", "intermediates"):
            fields[key] = {name: Record.from_json(record) for name, record in fields[key].items()}
        return Manifest(**{key: fields[key] for key in Manifest.__dataclass_fields__})
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError.at(path, None, f"not a wordvec manifest ({error}).") from None
