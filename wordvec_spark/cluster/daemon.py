"""Spark's Python daemon, for local mode, where workers share the driver's installation.

Spark puts its zipped sources first on the path, and each worker then spends over a second compiling
them. The installed copy has bytecode.
"""

import importlib.machinery
import os
import sys

if __name__ == "__main__":
    installed = [path for path in sys.path if not path.endswith((".zip", ".jar"))]
    if importlib.machinery.PathFinder.find_spec("pyspark", installed):
        sys.path[:] = installed
    if not os.environ.get("WORDVEC_VERBOSE"):
        # Tasks' errors go by socket. What is printed is idle workers' complaints at shutdown.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    from pyspark.daemon import manager

    manager()
