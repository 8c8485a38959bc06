"""Time whole processes, watch their memory, and print one line for each figure."""

import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

WORDVEC = [sys.executable, "-m", "wordvec_spark"]


class Measured(NamedTuple):
    seconds: float
    total_gb: float  # All processes together, at the worst moment.
    python_gb: float  # The largest single Python process.

    def __str__(self):
        return (
            f"{self.seconds:.2f} s, {self.total_gb:.2f} GB in all, "
            f"{self.python_gb:.2f} GB in the largest Python process"
        )


def measure(command, stdin=None, stdout=None, env=None):
    """Run a command to its end, sampling the resident memory of it and its descendants."""
    total = python = 0
    with open(stdin or "/dev/null", "rb") as source, open(stdout or "/dev/null", "wb") as sink:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=sink, env=env)
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
                break
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                family = [(p.name(), p.memory_info().rss) for p in [root, *root.children(True)]]
                total = max(total, sum(size for _, size in family))
                python = max([python, *(size for name, size in family if "python" in name)])
        seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Measured(seconds, total / 1e9, python / 1e9)


def median_of(runs, attempt):
    """The median time of several runs, with the worst memory of any."""
    seconds, total, python = zip(*(attempt() for _ in range(runs)), strict=True)
    return Measured(statistics.median(seconds), max(total), max(python))


def cold_build(out, *arguments, **settings):
    """`wordvec build` into an empty folder. `counts__window=10` sets counts.window."""
    shutil.rmtree(out, ignore_errors=True)
    assignments = [f"--set={key.replace('__', '.')}={value}" for key, value in settings.items()]
    return measure([*WORDVEC, "build", "--out", out, *arguments, *assignments])


def warm_up(work, *arguments, **settings):
    """Fill numba's cache and the JVM's class archive, which a machine does once."""
    text = Path(work, "warm-up.txt")
    text.write_text("a b c d e f g\n" * 100)
    cold_build(Path(work, "warm-up"), "--corpus", text, *arguments, **settings)
    wait_for_class_archive()


def wait_for_class_archive():
    """A machine's first build leaves it being written, on a core that a timed run would miss."""
    time.sleep(2)
    running = psutil.process_iter(["cmdline"])
    psutil.wait_procs([p for p in running if "-Xshare:dump" in (p.info["cmdline"] or ())])


def stopwatch(function, *arguments, runs=1, **options):
    """The median time of so many calls, and the result."""
    seconds = []
    for _ in range(runs):
        result, started = None, time.perf_counter()
        result = function(*arguments, **options)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def report(name, value):
    print(f"{name}: {value}", flush=True)


def report_ratio(name, peer_seconds, our_seconds):
    report(name, f"{peer_seconds:.2f} s / {our_seconds:.3g} s = {peer_seconds / our_seconds:.1f}x")


def markdown_row(cells):
    """Numbers are shown to three places."""
    return f"| {' | '.join(f'{c:.3f}' if isinstance(c, float) else str(c) for c in cells)} |"


def markdown_table(header, rows):
    return "".join(f"{markdown_row(line)}\n" for line in [header, ["---"] * len(header), *rows])


def evaluation_files(data):
    """The arguments of `evaluate` for the data folder that docs/benchmarks.md describes."""
    return {
        "similarity": [
            Path(data, "similarity", name)
            for name in ("wordsim353.tsv", "simlex999.txt", "men.csv")
        ],
        "polarity": [
            Path(data, "polarity", f"{label}-words.txt") for label in ("positive", "negative")
        ],
        "senses": [
            Path(data, "senses", f"{word}.xml.gz") for word in ("interest", "line", "hard", "serve")
        ],
    }
