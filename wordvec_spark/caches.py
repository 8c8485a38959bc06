"""Where compiled kernels and Spark's class archive are kept. It is always safe to delete."""

import os


def cache_folder() -> str:
    return os.path.join(
        os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "wordvec-spark"
    )
