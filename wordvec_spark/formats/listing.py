"""Files, folders and patterns to an explicit list of files, and a reason for each one left out."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from wordvec_spark import files
from wordvec_spark.errors import InputError
from wordvec_spark.files import Entry

_WILDCARD = re.compile(r"[*?[]")


@dataclass
class Listing:
    found: list[Entry] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # Asked for one by one, so never passed over.
    skipped: dict[str, str] = field(default_factory=dict)


def list_files(paths: Sequence[str]) -> Listing:
    """Every file under `paths`, once, in order of path."""
    listing = Listing()
    seen: set[str] = set()
    for path in paths:
        if entry := files.stat(path):
            listing.named.add(path)
            matches = [entry]
        elif not _WILDCARD.search(path):
            raise InputError.at(path, None, "no such file or folder.")
        elif not (matches := list(_expand(path))):
            raise InputError.at(path, None, "this pattern matches no file.")
        for entry in matches:
            _add(entry, listing, seen)
    listing.found.sort(key=lambda entry: entry.path)
    return listing


def _add(entry: Entry, listing: Listing, seen: set[str]) -> None:
    real = entry.path if files.is_remote(entry.path) else os.path.realpath(entry.path)
    if real in seen:
        if real != entry.path:
            listing.skipped[entry.path] = f"a link to {real}, which is read already"
    elif entry.kind == "other":
        if entry.path in listing.named:
            raise InputError.at(entry.path, None, "not a regular file. Save the text to one first.")
        listing.skipped[entry.path] = "not a regular file"
    elif entry.kind == "file":
        seen.add(real)
        listing.found.append(entry)
    else:
        seen.add(real)
        children = files.children(entry.path)
        if any(child.name == files.OUTPUT_MARK for child in children):
            listing.skipped[entry.path] = "the output of a build"
            return
        for child in children:
            if child.kind == "folder" and child.name.startswith("."):
                listing.skipped[child.path] = "a hidden folder"
            else:
                _add(child, listing, seen)


def _expand(pattern: str) -> Iterator[Entry]:
    parts = pattern.split("/")
    fixed = 1
    # A folder with brackets in its own name is not part of the pattern.
    while fixed < len(parts) - 1 and (
        not _WILDCARD.search(parts[fixed]) or files.stat("/".join(parts[: fixed + 1]))
    ):
        fixed += 1
    return _match("/".join(parts[:fixed]) or "/", parts[fixed:])


def _match(folder: str, parts: list[str]) -> Iterator[Entry]:
    children = files.children(folder)
    if any(child.name == files.OUTPUT_MARK for child in children):
        return
    if parts[0] == "**":
        yield from _match(folder, parts[1:] or ["*"])
    for child in children:
        if child.name.startswith(".") and not parts[0].startswith("."):
            continue  # As in a shell.
        if parts[0] == "**":
            if child.kind == "folder" and not os.path.islink(child.path):
                yield from _match(child.path, parts)
        elif fnmatchcase(child.name, parts[0]):
            if len(parts) == 1:
                yield child
            elif child.kind == "folder":
                yield from _match(child.path, parts[1:])
