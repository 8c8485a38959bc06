"""The commands around a scheduled rebuild: export, compare, go back."""

from collections import Counter
from typing import Any

import click

from wordvec_spark import files
from wordvec_spark.cli.output import say, say_json
from wordvec_spark.cli.querying import folder_argument, json_option, load, table_option

_SHOWN = 10


@click.command()
@folder_argument
@table_option
@click.option(
    "--format",
    required=True,
    type=click.Choice(["word2vec", "word2vec-binary", "tsv", "solr", "conllu"]),
)
@click.option("-o", "--output", required=True, metavar="FILE")
@click.option("--top", type=click.IntRange(1), help="solr: the lowest rank. [default: 5]")
@click.option("--min-score", type=float, help="solr: [default: 0.5 for vectors, else 0]")
@click.option("--min-count", type=click.IntRange(0), help="solr: the lowest frequency of a word.")
@click.option("--max-words", type=click.IntRange(1), help="solr: the commonest. [default: 20000]")
@click.option("--mutual", is_flag=True, help="solr: only words that are each other's neighbours.")
@click.option("--two-way", is_flag=True, help="solr: `a, b` instead of `a => a, b`.")
@click.option("--approved", metavar="FILE", help="solr: pairs that are always written.")
@click.option("--blocked", metavar="FILE", help="solr: pairs that never are.")
def export(folder: str, table: str | None, format: str, output: str, **options: Any) -> None:
    """Write a table in another tool's format."""
    from wordvec_spark.query.export import tsv_line

    given = {
        name: value for name, value in options.items() if value is not None and value is not False
    }
    if given and format != "solr":
        raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} is for --format solr.")
    left_out = load(folder).export(output, format, table, **given)
    if format != "solr":
        return
    listing = f"{files.resolve(output)}.left-out.tsv"
    with files.create(listing) as file:
        file.write(b"".join(map(tsv_line, [("word", "neighbour", "reason"), *left_out])))
    if left_out:
        reasons = Counter(reason for *_, reason in left_out).most_common(_SHOWN)
        say(f"{len(left_out):,} pairs were left out. All are listed in {listing}.", err=True)
        say("\n".join(f"  {count:,}: {reason}" for reason, count in reasons), err=True)


@click.command()
@folder_argument
@click.argument("builds", nargs=-1, metavar="[BUILD BUILD]")
@json_option
def diff(folder: str, builds: tuple[str, ...], as_json: bool) -> None:
    """Say what changed: by default, from the build before the live one to it.

    With one BUILD, from the live build to that one.
    """
    from wordvec_spark.query.diff import diff
    from wordvec_spark.store.folder import Folder
    from wordvec_spark.store.rollback import build_before

    if len(builds) > 2:
        raise click.UsageError("Name at most two builds.")
    opened = [load(folder, build) for build in (None, None, *builds)[-2:]]
    if not builds:
        opened[0] = load(folder, build_before(Folder(opened[1].root), opened[1].manifest).id)
    changes = diff(*opened)
    if as_json:
        return say_json(changes)
    say(f"{changes['old']} -> {changes['new']}")
    for kind, paths in changes["inputs"].items():
        if paths:
            say(f"inputs {kind} ({len(paths):,}): {', '.join(paths[:_SHOWN])}")
    for name, change in (changes["settings"] | changes["scores"]).items():
        say(f"{name}: {change['old']} -> {change['new']}")
    for name, facts in changes["tables"].items():
        say(f"{name}: {facts['status']}")
        for kind in filter(facts.get, ("gained", "lost")):
            say(f"  {facts[kind]:,} words {kind}: {', '.join(facts[f'{kind}_examples'][:_SHOWN])}")
        if facts.get("churn"):
            movers = ", ".join(facts["moved_most"][:_SHOWN])
            say(f"  {facts['churn']:.0%} of neighbours changed, most for: {movers}")


@click.command()
@folder_argument
@click.argument("build", required=False)
def rollback(folder: str, build: str | None) -> None:
    """Make the build before the live one live, or the kept one that BUILD names."""
    from wordvec_spark.store.rollback import rollback

    say(f"build {rollback(folder, build)} is live")


COMMANDS = [export, diff, rollback]
