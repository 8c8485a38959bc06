"""The command that shows how an input will be read."""

import click

from wordvec_spark import files
from wordvec_spark.cli.output import say, say_json
from wordvec_spark.cli.querying import json_option

_FILES_SHOWN = 5


@click.command()
@click.argument("path")
@click.option("--as", "kind", type=click.Choice(["corpus", "parsed", "dictionary"]))
@click.option("--config", metavar="CONFIG.toml")
@click.option("--set", "assignments", multiple=True, metavar="SECTION.KEY=VALUE")
@json_option
def inspect(
    path: str, kind: str | None, config: str | None, assignments: tuple[str, ...], as_json: bool
) -> None:
    """Show how a file, or a folder's first files, will be read."""
    from wordvec_spark import inspection
    from wordvec_spark.config import Config, parse_assignments
    from wordvec_spark.formats.dictionaries import find_dictionaries
    from wordvec_spark.formats.listing import list_files

    settings = (Config.from_file(config) if config else Config()).with_settings(
        parse_assignments(assignments)
    )
    listing = list_files([files.resolve(path)])
    paths = [entry.path for entry in listing.found]
    if not kind:
        is_wordnet = any(entry.name == "data.noun" for entry in listing.found)
        kind = (
            "dictionary"
            if is_wordnet
            else inspection.guess_kind(paths[0], settings)
            if paths
            else "corpus"
        )
    if kind == "dictionary":
        paths, listing = find_dictionaries([files.resolve(path)])
    shown = [inspection.inspect(path, kind, settings) for path in paths[:_FILES_SHOWN]]
    if as_json:
        return say_json({"files": shown, "file_count": len(paths), "skipped": listing.skipped})
    for facts in shown:
        form = ", ".join(filter(None, [facts["format"], facts.get("compression")]))
        say(f"{facts['path']}: {kind} ({form})")
        for item in facts["items"]:
            for key, value in item.items():
                say(f"  {key + ':':<8}{value if isinstance(value, str) else ' | '.join(value)}")
        for hint in facts["hints"]:
            say(f"  note: {hint}")
    if len(paths) != len(shown) or not paths:
        say(f"{len(paths):,} files in all")
    for skipped, why in listing.skipped.items():
        say(f"skipped {skipped}: {why}")


COMMANDS = [inspect]
