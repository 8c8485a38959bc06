"""What a rebuild costs, and how counting grows with the corpus."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import click

import wordvec_spark as wv
from benchmarks.glove import EXACT_COUNTS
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
@click.option("--work", required=True, type=click.Path(resolve_path=True))
def scale(texts, work):
    """`--only counts` on tokenised texts of growing size, with what it writes and shuffles."""
    out, shuffle = Path(work, "scale"), Path(work, "shuffle")
    os.environ["SPARK_LOCAL_DIRS"] = str(shuffle)
    settings = EXACT_COUNTS | {"corpus__min_count": 10, "counts__window": 10}
    for text in texts:
        with ThreadPoolExecutor(1) as thread:
            built = thread.submit(cold_build, out, "--corpus", text, "--only=counts", **settings)
            shuffled = 0
            while wait([built], 0.5).not_done:
                with suppress(FileNotFoundError):
                    shuffled = max(shuffled, sum(f.stat().st_size for f in shuffle.rglob("*.data")))
        report(Path(text).name, f"{built.result()}, {shuffled / 1e9:.2f} GB shuffled")
        for name, record in wv.load(out).manifest.records.items():
            facts = record.to_json()
            report(
                f"  {name}", {key: facts[key] for key in ("seconds", "rows", "bytes", "statistics")}
            )
    shutil.rmtree(out)
