"""The commands that read a build."""

import json
from typing import TYPE_CHECKING, Any

import click

from wordvec_spark.cli.output import say, say_json, say_table, size_in_words

if TYPE_CHECKING:
    from wordvec_spark.query.build import Build

folder_argument = click.argument("folder", metavar="DIR")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
table_option = click.option("--table", metavar="T", help="By default, the best one present.")

pos_option = click.option("--pos", metavar="TAG", help="In the thesaurus: NOUN, VERB and so on.")

_PATHS_SHOWN = 5


def load(folder: str, build: str | None = None) -> "Build":
    from wordvec_spark.query.build import load

    return load(folder, build)


@click.command()
@folder_argument
@json_option
def info(folder: str, as_json: bool) -> None:
    """Show the live build's tables, settings, inputs and what was skipped."""
    from wordvec_spark.store.folder import Folder

    build = load(folder)
    facts = build.info()
    facts["builds"] = [
        {"id": m.id, "created": m.created, "held_back": m.held_back}
        for m in Folder(build.root).builds()
    ]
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
    say("\nbuilds")
    for kept in facts["builds"]:
        state = "live" if kept["id"] == build.id else "held back" if kept["held_back"] else ""
        say(f"  {kept['id']} {state}".rstrip())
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
@click.option(
    "--min-count", type=click.IntRange(0), default=0, help="A neighbour's lowest frequency."
)
@pos_option
@json_option
def similar(folder: str, as_json: bool, **options: Any) -> None:
    """List the nearest neighbours of a word, or of the sum of several."""
    rows = [found._asdict() for found in load(folder).similar(**options)]
    say_json(rows) if as_json else say_table(rows, header=False)


@click.command()
@folder_argument
@click.argument("words", nargs=2, metavar="WORD WORD")
@table_option
@pos_option
@click.option(
    "--examples", type=click.IntRange(0), default=0, metavar="N", help="Passages for N features."
)
@click.option(
    "-k", type=click.IntRange(1), default=15, show_default=True, help="Rows shown as text."
)
@json_option
def explain(folder: str, words: tuple[str, str], k: int, as_json: bool, **options: Any) -> None:
    """Say why two words have the score that they have."""
    explanation = load(folder).explain(*words, **options)
    if as_json:
        return say_json(explanation.to_json())
    first, second = explanation.words
    say(f"{first} ~ {second}: {explanation.score:.3f} in {explanation.table}")
    headings = {"first": first, "second": second, "first_rank": "rank", "second_rank": "rank"}
    for title, rows in explanation.reasons.items():
        say(f"\n{title.replace('_', ' ')}")
        rest = rows[k:] if rows and "share" in rows[0] else []
        say_table(rows[: len(rows) - len(rest)], headings)
        if rest:
            say(f"and {len(rest):,} more, with a share of {sum(row['share'] for row in rest):.3f}")


COMMANDS = [info, similar, explain]
