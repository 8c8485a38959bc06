"""Delete old builds. Only files with the names that this package gives are ever deleted."""

import os
import re
from collections.abc import Iterable

from wordvec_spark import files
from wordvec_spark.store.folder import LEASE_SECONDS, Folder
from wordvec_spark.store.manifest import PART_NAME, TABLE_FOLDER, Record

_RUNS_KEPT = 100


def prune(folder: Folder, keep_builds: int, own_build: str) -> None:
    """Call while holding `own_build`'s lease.

    Records are withdrawn first and leases are looked at second, while a build takes its lease first
    and looks for records second. So a table that another build has adopted is never deleted.
    """
    candidates = _table_folders(folder)
    leftovers = [
        entry
        for subfolder in ("", "/builds", "/tables", "/runs")
        for entry in files.children(folder.root + subfolder)
        if files.UNFINISHED.fullmatch(entry.name) and ".json." in entry.name
    ]
    live = folder.live()
    others = [manifest for manifest in folder.builds() if not live or manifest.id != live.id]
    # Builds that were held back must not push out the good ones that a rollback needs.
    retired = [m for m in others if not m.held_back][::-1][keep_builds - 1 :]
    retired += [m for m in others if m.held_back][:-1]
    for manifest in retired:
        files.remove(f"{folder.root}/builds/{manifest.id}.json")
    for entry in folder.named_by_id("runs")[:-_RUNS_KEPT]:
        files.remove(entry.path)
    if _others_are_running(folder, own_build):
        return
    wanted = {f"{folder.root}/{record.path}.json" for record in _records_of_builds(folder)}
    for entry in folder.record_files():
        if entry.path not in wanted:
            files.remove(entry.path)
    if _others_are_running(folder, own_build):
        return
    kept = [*_records_of_builds(folder), *folder.records()]
    _delete_parts(folder, candidates, {part.path for record in kept for part in record.parts})
    for entry in leftovers:
        files.remove(entry.path)


def discard_unfinished(folder: Folder, build: str) -> None:
    """Free the space of the stages that `build` began and did not finish."""
    begun = [path for path in _table_folders(folder) if path.endswith(build)]
    _delete_parts(folder, [p for p in begun if not files.stat(f"{folder.root}/{p}.json")], set())


def discard_leftovers(folder: Folder, record: Record) -> None:
    """Delete a finished stage's scratch files, and whatever its failed tasks left."""
    _delete_parts(folder, [record.path], {part.path for part in record.parts})


def _records_of_builds(folder: Folder) -> list[Record]:
    manifests = filter(None, [*folder.builds(), folder.live()])
    return [record for manifest in manifests for record in manifest.records.values()]


def _table_folders(folder: Folder) -> list[str]:
    return [
        f"tables/{entry.name}"
        for entry in files.children(f"{folder.root}/tables")
        if re.fullmatch(TABLE_FOLDER, f"tables/{entry.name}") and not os.path.islink(entry.path)
    ]


def _others_are_running(folder: Folder, own_build: str) -> bool:
    leases = {entry.name.removesuffix(".json"): entry for entry in folder.named_by_id("running")}
    now = leases.pop(own_build).modified  # The store's clock, which may not be ours.
    expired = [lease for lease in leases.values() if now - lease.modified > LEASE_SECONDS]
    for lease in expired:
        files.remove(lease.path)
    return len(leases) > len(expired)


def _delete_parts(folder: Folder, table_folders: Iterable[str], wanted: set[str]) -> None:
    for path in table_folders:
        for entry in files.children(f"{folder.root}/{path}"):
            is_ours = re.fullmatch(PART_NAME, entry.name) or files.UNFINISHED.fullmatch(entry.name)
            if is_ours and entry.kind == "file" and f"{path}/{entry.name}" not in wanted:
                files.remove(entry.path)
        files.remove_if_empty(f"{folder.root}/{path}")
