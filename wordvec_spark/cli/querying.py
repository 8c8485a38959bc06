"""The commands that read a build."""

import json
from typing import TYPE_CHECKING

import click

from wordvec_spark.cli.output import say, say_json, say_table, size_in_words

if TYPE_CHECKING:
    from wordvec_spark.query.build import Build

folder_argument = click.argument("folder", metavar="DIR")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
table_option = click.option("--table", metavar="T", help="By default, the best one present.")

_PATHS_SHOWN = 5


def load(folder: str, build: str | None = None) -> "Build":
    from wordvec_spark.query.build import load

    return load(folder, build)


@click.command()
@folder_argument
@json_option
def info(folder: str, as_json: bool) -> None:
    """Show the live build's tables, settings, inputs and what was skipped."""
    facts = load(folder).info()
    if as_json:
        return say_json(facts)
    say(f"build {facts['id']}, made {facts['created'][:19]} UTC\n")
    say_table(
        [
            {"table": name, "rows": t["rows"], "size": size_in_words(t["bytes"]), "path": t["path"]}
            for name, t in facts["tables"].items()
        ]
    )
    for kind, inputs in facts["inputs"].items():
        size = size_in_words(sum(entry["bytes"] for entry in inputs))
        say(f"\n{kind}: {len(inputs):,} file{'s' * (len(inputs) != 1)}, {size}")
        for entry in inputs[:_PATHS_SHOWN]:
            say(f"  {entry['path']}")
        if len(inputs) > _PATHS_SHOWN:
            say(f"  and {len(inputs) - _PATHS_SHOWN:,} more")
    for heading in ("settings", "statistics"):
        say(f"\n{heading}")
        for name, record in (facts["intermediates"] | facts["tables"]).items():
            shown = [f"{k}={_brief(v)}" for k, v in record[heading].items() if k != "version"]
            if shown:
                say(f"  {name}: {', '.join(shown)}")
    say("\nskipped" if facts["skipped"] else "\nNo file was skipped.")
    for path, why in facts["skipped"].items():
        say(f"  {path}: {why}")


def _brief(value: object) -> str:
    if isinstance(value, list) and len(value) > _PATHS_SHOWN:
        value = [*value[:_PATHS_SHOWN], "..."]
    return f"{value:.4g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@click.command()
@folder_argument
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option("--minus", multiple=True, metavar="WORD", help="Subtract this word's vector.")
@table_option
@click.option("-k", type=click.IntRange(1), default=10, show_default=True, help="How many.")
@json_option
def similar(
    folder: str,
    words: tuple[str, ...],
    minus: tuple[str, ...],
    table: str | None,
    k: int,
    as_json: bool,
) -> None:
    """List the nearest neighbours of a word, or of the sum of several."""
    rows = [found._asdict() for found in load(folder).similar(words, table, k, minus)]
    say_json(rows) if as_json else say_table(rows, header=False)


@click.command()
@folder_argument
@click.argument("words", nargs=2, metavar="WORD WORD")
@table_option
@json_option
def explain(folder: str, words: tuple[str, str], table: str | None, as_json: bool) -> None:
    """Say why two words have the score that they have."""
    explanation = load(folder).explain(*words, table)
    if as_json:
        return say_json(explanation.to_json())
    first, second = explanation.words
    say(f"{first} ~ {second}: {explanation.score:.3f} in {explanation.table}")
    for heading, rows in explanation.reasons.items():
        say(f"\n{heading.replace('_', ' ')}")
        if first == second or not rows or {first, second} & set(rows[0]):
            say_table(rows)
            continue
        named = {"first": first, "second": second}
        named |= {f"{key}_rank": f"{word} rank" for key, word in named.items()}
        say_table([{named.get(key, key): value for key, value in row.items()} for row in rows])


COMMANDS = [info, similar, explain]
