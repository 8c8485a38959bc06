"""Reading a build against gensim, each as a whole process from a cold start."""

import json
import sys
from pathlib import Path

import click

import wordvec_spark as wv
from benchmarks.harness import (
    WORDVEC,
    cold_build,
    evaluation_files,
    measure,
    median_of,
    report,
    report_ratio,
)

_LOAD = """
import sys
from gensim.models import KeyedVectors
v = KeyedVectors.load_word2vec_format(sys.argv[1], binary=True)
"""
_SIMILAR = _LOAD + "print(v.most_similar('bank'))"
_PAIRS = _LOAD + "print(v.evaluate_word_pairs(sys.argv[2], restrict_vocab=len(v))[1][0])"


@click.command()
@click.argument("build")
@click.option("--data", required=True)
@click.option("--work", required=True)
@click.option("--runs", default=3)
def queries(build, data, work, runs):
    """BUILD has every vector table."""
    exported, printed = Path(work, "hybrid.bin"), Path(work, "printed")
    wv.load(build).export(exported, "word2vec-binary", "hybrid")

    def seconds(*command):
        return median_of(runs, lambda: measure(command, stdout=printed)).seconds

    ours = seconds(*WORDVEC, "similar", build, "bank")
    report_ratio("similar: gensim / ours", seconds(sys.executable, "-c", _SIMILAR, exported), ours)

    files = evaluation_files(data)
    pairs = files["similarity"][1]
    ours = seconds(*WORDVEC, "evaluate", build, "--table=hybrid", "--similarity", pairs, "--json")
    [score] = json.loads(printed.read_text())["scores"]
    report_ratio(
        "similarity task: gensim / ours",
        seconds(sys.executable, "-c", _PAIRS, exported, pairs),
        ours,
    )
    report(
        "  Spearman: gensim, ours",
        f"{float(printed.read_text()):.5f}, {score['value_on_covered']:.5f}",
    )

    options = [f"--{task}={path}" for task, paths in files.items() for path in paths]
    ours = measure([*WORDVEC, "evaluate", build, *options]).seconds
    settings = wv.load(build).manifest.settings
    inputs = [
        f"--{kind}={path}" for kind in ("corpus", "dictionary") for path in settings[kind]["paths"]
    ]
    built = cold_build(Path(work, "cooccurrence"), *inputs, "--only=cooccurrence")
    report_ratio("--only cooccurrence / three tasks on all tables", built.seconds, ours)
