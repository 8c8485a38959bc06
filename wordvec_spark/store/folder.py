"""One output folder. Nothing in it is changed in place, so it needs no lock.

current.json            the live build's manifest; replacing it is what publishes
builds/ID.json          every kept build's manifest
tables/NAME-FP-ID/      one stage's files, named by fingerprint and by the build that wrote them
tables/NAME-FP-ID.json  its record, written last: without one, a folder is never reused
running/ID.json         a lease, renewed while a build runs
runs/ID.json            a run's times and counts
"""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from wordvec_spark import files
from wordvec_spark.errors import UsageError, WordvecError, did_you_mean
from wordvec_spark.files import Entry
from wordvec_spark.store.manifest import BUILD_ID, TABLE_FOLDER, Manifest, Record, read_manifest

LEASE_SECONDS = 300


def new_build_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


@dataclass(frozen=True)
class Folder:
    root: str

    def live(self) -> Manifest | None:
        path = f"{self.root}/current.json"
        return read_manifest(path) if files.stat(path) else None

    def builds(self) -> list[Manifest]:
        """Oldest first."""
        manifests = []
        for entry in self.named_by_id("builds"):
            with suppress(FileNotFoundError):  # Pruned since it was listed.
                manifests.append(read_manifest(entry.path))
        return sorted(manifests, key=lambda manifest: manifest.created)

    def find(self, build: str | None = None) -> Manifest:
        """The build whose id starts with `build`, or the live one."""
        if build is None:
            if live := self.live():
                return live
            raise UsageError(f"{self.root} holds no live build. Make one with `wordvec build`.")
        known = {manifest.id: manifest for manifest in self.builds()}
        matches = [manifest for id_, manifest in known.items() if id_.startswith(build)]
        if len(matches) != 1:
            raise UsageError(
                f"{build!r} names {len(matches)} of the builds in {self.root}: "
                f"{', '.join(known) or 'there are none'}.{did_you_mean(build, known)}"
            )
        return matches[0]

    def named_by_id(self, subfolder: str) -> list[Entry]:
        entries = files.children(f"{self.root}/{subfolder}")
        return [entry for entry in entries if re.fullmatch(rf"{BUILD_ID}\.json", entry.name)]

    def record_files(self, prefix: str = "") -> list[Entry]:
        return [
            entry
            for entry in files.children(f"{self.root}/tables")
            if entry.name.startswith(prefix)
            and re.fullmatch(rf"{TABLE_FOLDER}\.json", f"tables/{entry.name}")
        ]

    def records(self, prefix: str = "") -> Iterator[Record]:
        """Finished stages, newest first. An unreadable record only means work done again."""
        for entry in sorted(self.record_files(prefix), key=lambda entry: -entry.modified):
            with suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
                yield Record.from_json(files.read_json(entry.path))

    def finished(self, name: str, fingerprint: str) -> Record | None:
        return next(filter(self.is_whole, self.records(f"{name}-{fingerprint}-")), None)

    def is_whole(self, record: Record) -> bool:
        folders = {part.path.rpartition("/")[0] for part in record.parts}
        sizes = {
            f"{folder}/{entry.name}": entry.size
            for folder in folders
            for entry in files.children(f"{self.root}/{folder}")
        }
        return all(sizes.get(part.path) == part.size for part in record.parts)

    def finish(self, record: Record) -> None:
        files.write_json(f"{self.root}/{record.path}.json", record.to_json())

    def keep(self, manifest: Manifest) -> None:
        files.write_json(f"{self.root}/builds/{manifest.id}.json", manifest.to_json())

    def publish(self, manifest: Manifest) -> None:
        for record in manifest.records.values():
            if not self.is_whole(record):
                raise WordvecError(f"Files of {record.path} are missing, so it cannot go live.")
        self.keep(manifest)
        files.write_json(f"{self.root}/current.json", manifest.to_json())

    @contextmanager
    def lease(self, build: str) -> Iterator[None]:
        """While any other lease is fresh, pruning deletes no table. A dead build's runs out."""
        path = f"{self.root}/running/{build}.json"
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(LEASE_SECONDS / 10):
                with suppress(OSError):
                    files.write_json(path, {"build": build})

        if not files.stat(mark := f"{self.root}/{files.OUTPUT_MARK}"):
            files.write_json(mark, "This folder is written by wordvec-spark.")
        files.write_json(path, {"build": build})
        renewing = threading.Thread(target=renew, daemon=True)
        renewing.start()
        try:
            yield
        finally:
            ended.set()
            renewing.join()
            files.remove(path)
