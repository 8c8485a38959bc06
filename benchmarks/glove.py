"""Window counts against GloVe's vocab_count and cooccur."""

from contextlib import chdir
from itertools import islice
from pathlib import Path

import click
import numpy as np

import wordvec_spark as wv
from benchmarks.harness import cold_build, measure, median_of, report, report_ratio, warm_up
from wordvec_spark import arrays

EXACT_COUNTS = {"corpus__tokens": "whitespace", "counts__weighting": "flat", "counts__subsample": 0}
_PARITY_DOCUMENTS = 1500


@click.command()
@click.argument("text", type=click.Path(exists=True, resolve_path=True))
@click.option("--binaries", required=True, type=click.Path(exists=True, resolve_path=True))
@click.option("--work", required=True, type=click.Path(resolve_path=True))
@click.option("--table", "tables", multiple=True, default=["parity", "counts", "cooccurrence"])
@click.option("--runs", default=3)
def glove(text, binaries, work, tables, runs):
    """Whole processes on tokenised TEXT. --binaries is the folder of GloVe's programs."""
    warm_up(work, "--only=counts", "--only=cooccurrence", **EXACT_COUNTS)
    if "parity" in tables:
        _parity(text, binaries, work)
    for table, window in (("counts", 10), ("cooccurrence", 50)):
        if table in tables:
            settings = EXACT_COUNTS | {"corpus__min_count": 10, f"{table}__window": window}
            arguments = (Path(work, table), "--corpus", text, "--only", table)
            ours = median_of(runs, lambda a=arguments, s=settings: cold_build(*a, **s))
            report(f"--only {table}", ours)
            peer_seconds = _run_glove(text, binaries, work, 10, window)
            report_ratio(f"{table}, window {window}: GloVe / ours", peer_seconds, ours.seconds)


def _run_glove(text, binaries, work, min_count, window):
    with chdir(work):  # cooccur leaves its overflow files in the working folder.
        first = measure(
            [f"{binaries}/vocab_count", "-min-count", min_count, "-verbose", 0], text, "vocab.txt"
        )
        options = ["-window-size", window, "-distance-weighting", 0, "-memory", 4, "-verbose", 0]
        second = measure(
            [f"{binaries}/cooccur", "-vocab-file", "vocab.txt", *options], text, "cooccur.bin"
        )
    return first.seconds + second.seconds


def _parity(text, binaries, work):
    """GloVe closes the gaps that rare words leave, so the two agree only at min_count 1."""
    sample, out = Path(work, "sample.txt"), Path(work, "parity")
    with open(text, "rb") as lines:
        sample.write_bytes(b"".join(islice(lines, _PARITY_DOCUMENTS)))
    _run_glove(sample, binaries, work, 1, 10)
    cold_build(
        out,
        "--corpus",
        sample,
        "--only=counts",
        corpus__min_count=1,
        counts__window=10,
        **EXACT_COUNTS,
    )
    table = wv.load(out).table("counts")
    ours = arrays.to_rows(table["contexts"], table["counts"])
    lines = Path(work, "vocab.txt").read_text("utf-8").split("\n")[:-1]
    our_id = arrays.positions_in(
        arrays.strings(line.split(" ")[0] for line in lines), table["word"]
    )
    theirs = np.fromfile(Path(work, "cooccur.bin"), "i4,i4,f8")
    words, contexts = our_id[theirs["f0"] - 1], our_id[theirs["f1"] - 1]
    order = np.lexsort((contexts, words))
    cells = (ours.row_of_each_cell(), ours.columns, ours.values)
    equal = all(map(np.array_equal, cells, (words[order], contexts[order], theirs["f2"][order])))
    report("counts equal GloVe's", f"{equal} ({len(theirs):,} cells)")
