"""The commands that start Spark."""

import signal
import sys
from typing import Any

import click

from wordvec_spark.cli.output import reporting, say, say_table, size_in_words


@click.command()
@click.argument("config", required=False, metavar="[CONFIG.toml]")
@click.option("--out", metavar="DIR", help="The folder or URI to build in.")
@click.option("--corpus", multiple=True, metavar="PATH", help="Text: a file, folder or pattern.")
@click.option("--parsed", multiple=True, metavar="PATH", help="Dependency parses in CoNLL-U or -X.")
@click.option("--dictionary", multiple=True, metavar="PATH", help="A dictionary or glossary.")
@click.option("--only", multiple=True, metavar="TABLE", help="This table and what it needs.")
@click.option("--set", "assignments", multiple=True, metavar="SECTION.KEY=VALUE", help="A setting.")
@click.option("--master", metavar="URL", help="Spark's master. By default, this machine's cores.")
@click.option("--dry-run", is_flag=True, help="Say what would run and why, and stop.")
@click.option("--verbose", is_flag=True, help="Show Spark's own log.")
def build(
    assignments: tuple[str, ...],
    only: tuple[str, ...],
    master: str | None,
    dry_run: bool,
    verbose: bool,
    **inputs: Any,
) -> None:
    """Build the tables that the inputs allow, and make them live."""
    from wordvec_spark.config import parse_assignments
    from wordvec_spark.pipeline import build as pipeline
    from wordvec_spark.pipeline.estimates import estimated_bytes
    from wordvec_spark.pipeline.plan import make_plan

    config = pipeline.gather_settings(settings=parse_assignments(assignments), **inputs)
    if dry_run:
        plan = make_plan(config, pipeline.output_folder(config), only)
        sizes = {name: size_in_words(size) for name, size in estimated_bytes(plan).items()}
        rows = [
            {
                "stage": name,
                "action": "keep" if step.finished else "run",
                "why": plan.reason(step),
                "estimated_size": None if step.finished else sizes.get(name),
            }
            for name, step in plan.steps.items()
        ]
        return say_table(rows)
    # Schedulers end a job with SIGTERM. As an exception, it stops Spark and clears up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("error: terminated."))
    with reporting() as progress:
        pipeline.build(config, only=only, master=master, verbose=verbose, progress=progress)


@click.command()
@click.option("--out", default="wordvec-demo", show_default=True, metavar="DIR")
def demo(out: str) -> None:
    """Build from the State of the Union addresses and Webster's dictionary."""
    from wordvec_spark.demo import WORDS, demo_config
    from wordvec_spark.evaluation.run import evaluate
    from wordvec_spark.pipeline.build import build
    from wordvec_spark.query.build import NEIGHBOUR_TABLES

    with reporting() as progress:
        built = build(demo_config(), out=out, progress=progress)
    for word in WORDS:
        say(word)
        for table in [name for name in NEIGHBOUR_TABLES if name in built.tables]:
            found = built.similar(word, table, 6, min_count=1)  # Webster's has many archaic words.
            say(f"  {table:<13}{', '.join(neighbour.word for neighbour in found)}")
    evaluate(built, sweeps=True).write_report(report := f"{built.root}/report.html")
    say(f"\nReport: {report}")
    say(f"Try: wordvec explain {out} war peace --table distance")


COMMANDS = [demo, build]
