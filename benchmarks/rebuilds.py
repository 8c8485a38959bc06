"""What a rebuild costs, and how counting grows with the corpus."""

import shutil
from pathlib import Path

import click

import wordvec_spark as wv
from benchmarks.harness import WORDVEC, cold_build, measure, median_of, report, report_ratio
from wordvec_spark.demo import demo_config


@click.command()
@click.option("--work", required=True)
def rebuilds(work):
    """The demo's build from nothing, and again with nothing changed."""
    config, out = demo_config(), Path(work, "demo")
    inputs = ["--corpus", *config.corpus.paths, "--dictionary", *config.dictionary.paths]
    cold = cold_build(out, *inputs)
    report("cold", cold)
    again = median_of(3, lambda: measure([*WORDVEC, "build", "--out", out, *inputs]))
    report_ratio("cold / unchanged", cold.seconds, again.seconds)


@click.command()
@click.argument("texts", nargs=-1, required=True)
@click.option("--work", required=True)
def scale(texts, work):
    """`--only counts` on tokenised texts of growing size."""
    settings = {"corpus__tokens": "whitespace", "corpus__min_count": 10, "counts__window": 10}
    settings |= {"counts__weighting": "flat", "counts__subsample": 0}
    out = Path(work, "scale")
    for text in texts:
        report(Path(text).name, cold_build(out, "--corpus", text, "--only=counts", **settings))
        for name, record in wv.load(out).manifest.records.items():
            facts = record.to_json()
            report(
                f"  {name}", {key: facts[key] for key in ("seconds", "rows", "bytes", "statistics")}
            )
    shutil.rmtree(out)
