"""Start Spark, or borrow the caller's, and get this package to its executors."""

import os
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordvec_spark.cluster.java import java_environment
from wordvec_spark.cluster.packing import PACKAGE, pack_package
from wordvec_spark.errors import UsageError, WordvecError

if TYPE_CHECKING:
    from pyspark import SparkContext

_WORKER_BYTES = 2 << 30
_LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}


@contextmanager
def spark_context(spark: Any, master: str | None, verbose: bool) -> Iterator["SparkContext"]:
    """The caller's context, untouched and left running, or one of our own for the duration."""
    if spark is not None and ".connect." in type(spark).__module__:
        raise UsageError(
            "Spark Connect has no RDDs or broadcasts, which a build needs. "
            "Use a classic session, or run the build with submit.sh."
        )
    from pyspark import SparkConf, SparkContext

    if context := getattr(spark, "sparkContext", spark) or SparkContext._active_spark_context:
        _ship_package(context)
        yield context
        return
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # We use none.
    with ExitStack() as cleanup:
        environment: dict[str, str] = {}
        # Under spark-submit the JVM is already up, and its properties are the user's.
        if "PYSPARK_GATEWAY_PORT" in os.environ:
            SparkContext._ensure_initialized()
            submitted = SparkConf()
            master = master or submitted.get("spark.master") or "local[*]"
            defaults = _LOOPBACK if is_local(master) else {}
            properties = {
                key: value for key, value in defaults.items() if not submitted.contains(key)
            }
            properties["spark.master"] = master
            if not verbose and not submitted.contains("spark.log.level"):
                properties["spark.log.level"] = "OFF"  # Failures still arrive, as exceptions.
        else:
            # Not $TMPDIR, which can be too long for a socket's name.
            scratch = cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="wordvec-", dir="/tmp")
            )
            properties = _launch_properties(master or f"local[{_local_cores()}]", verbose, scratch)
            environment = _launch_environment(properties, scratch) | {
                "WORDVEC_VERBOSE": "1" * verbose
            }
            if SparkContext._gateway is None:
                cleanup.callback(_stop_jvm)
        if threading.current_thread() is threading.main_thread():  # Spark takes over Ctrl-C.
            cleanup.callback(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        try:
            with _environment(environment):
                context = SparkContext(conf=SparkConf().setAll(list(properties.items())))
        except Exception as error:
            cause = str(error).partition("\n\tat ")[0]
            raise WordvecError(
                f"Spark did not start (it needs Java 17 or later): {cause}"
            ) from None
        cleanup.callback(_stop, context)
        _ship_package(context)
        yield context


def _stop(context: "SparkContext") -> None:
    """`context.stop()`, less a second's wait for the accumulator server's polling loop."""
    if server := vars(context).pop("_accumulatorServer", None):
        server.server_shutdown = True
        server.handle_error = lambda *_: None  # The JVM may hang up first.
        threading.Thread(target=_shut_down, args=[server], daemon=True).start()
    context.stop()


def _shut_down(server: Any) -> None:
    with suppress(OSError):
        server.shutdown()


def _stop_jvm() -> None:
    """A JVM that we started has our properties, which must not reach the caller's next session."""
    from pyspark import SparkContext

    if gateway := SparkContext._gateway:
        SparkContext._gateway = SparkContext._jvm = None
        gateway.shutdown()
        gateway.proc.stdin.close()


def is_local(master: str | None) -> bool:
    return str(master).partition("[")[0] == "local"


def _memory_bytes() -> int:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdecimal():
        return min(memory, int(text))
    return memory


def _local_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, _memory_bytes() // _WORKER_BYTES))


def _launch_properties(master: str, verbose: bool, scratch: str) -> dict[str, str]:
    # The JVM only moves bytes, for seconds or minutes: quick starts matter, peak speed does not.
    options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
    if not verbose:
        options.append(
            f"-Dlog4j2.configurationFile={(PACKAGE / 'cluster/log4j2.properties').as_uri()}"
        )
    properties = {
        "spark.app.name": "wordvec",
        "spark.master": master,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.extraJavaOptions": " ".join(options),
    }
    if is_local(master):
        properties |= _LOOPBACK | {
            "spark.driver.memory": f"{max(1024, _memory_bytes() // 4 >> 20)}m",
            "spark.shuffle.compress": "false",  # Blocks are packed already.
            "spark.broadcast.compress": "false",
            "spark.python.daemon.module": "wordvec_spark.cluster.daemon",
            "spark.python.unix.domain.socket.enabled": "true",  # TCP adds 40 ms to each task.
            "spark.python.unix.domain.socket.dir": scratch,
            "spark.buffer.size": str(1 << 20),
        }
    return properties


def _launch_environment(properties: dict[str, str], scratch: str) -> dict[str, str]:
    environment = {"SPARK_LAUNCHER_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    if is_local(properties["spark.master"]):
        environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
        # Workers must import this copy of the package, and nothing from the working folder.
        environment["PYTHONSAFEPATH"] = "1"
        if PACKAGE.parent.name != "site-packages":
            paths = filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])
            environment["PYTHONPATH"] = os.pathsep.join(paths)
    elif "PYSPARK_PYTHON" not in os.environ:
        environment["PYSPARK_PYTHON"] = sys.executable
    return environment | java_environment(scratch)


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _ship_package(context: "SparkContext") -> None:
    """Executors need our dependencies, but not this package: they get the driver's own copy."""
    was_sent = "wordvec_spark.zip" in (context._python_includes or ())
    if is_local(context.master) or was_sent or not PACKAGE.is_dir():
        return
    archive = Path(context._temp_dir, "wordvec_spark.zip")  # Spark deletes this folder on exit.
    pack_package(archive)
    context.addPyFile(str(archive))
