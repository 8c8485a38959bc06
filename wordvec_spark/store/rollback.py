"""Make an earlier build live again."""

from dataclasses import replace

from wordvec_spark import files
from wordvec_spark.errors import UsageError
from wordvec_spark.store.folder import Folder, new_build_id
from wordvec_spark.store.manifest import Manifest


def build_before(folder: Folder, manifest: Manifest) -> Manifest:
    """The latest earlier build that passed its gates."""
    earlier = [m for m in folder.builds() if m.created < manifest.created and not m.held_back]
    if not earlier:
        raise UsageError(f"{folder.root} keeps no build from before {manifest.id}.")
    return earlier[-1]


def rollback(path: files.PathLike, build: str | None = None) -> str:
    """Publish the build before the live one, or any kept one, even if held back. Returns its id."""
    folder = Folder(files.resolve(path))
    manifest = folder.find(build) if build else build_before(folder, folder.find())
    with folder.lease(new_build_id()):
        for record in manifest.records.values():
            folder.finish(record)
        folder.publish(replace(manifest, held_back=[]))
    return manifest.id
