"""From text to `hybrid` against gensim's skip-gram, and what each is worth."""

import sys
from pathlib import Path

import click

from benchmarks.harness import cold_build, measure, median_of, report, report_ratio, warm_up

_SKIP_GRAM = """
import os, sys
from gensim.models import Word2Vec
settings = dict(sg=1, vector_size=300, window=5, epochs=5, workers=os.cpu_count())
model = Word2Vec(corpus_file=sys.argv[1], **settings)
model.wv.save_word2vec_format(sys.argv[2], binary=True)
"""


@click.command()
@click.argument("text")
@click.option("--dictionary", required=True)
@click.option("--work", required=True, help="Leaves `hybrid` and `skip-gram.bin` here.")
@click.option("--runs", default=1)
def word2vec(text, dictionary, work, runs):
    """Whole processes on tokenised TEXT, each on all cores."""
    glossary = Path(work, "warm-up.csv")
    glossary.write_text("a,b c\nb,c\nc,a\n")
    warm_up(work, "--dictionary", glossary, "--only=hybrid")
    arguments = ("--corpus", text, "--dictionary", dictionary, "--only=hybrid")
    ours = median_of(runs, lambda: cold_build(Path(work, "hybrid"), *arguments))
    report("--only hybrid", ours)
    peer = measure([sys.executable, "-c", _SKIP_GRAM, text, Path(work, "skip-gram.bin")])
    report("skip-gram", peer)
    report_ratio("text to vectors: skip-gram / ours", peer.seconds, ours.seconds)
