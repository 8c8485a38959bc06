"""The commands that score a build, and those that apply its classifiers to the user's own data."""

from collections.abc import Callable
from typing import Any

import click

from wordvec_spark import files
from wordvec_spark.cli.output import say, say_json, say_table
from wordvec_spark.cli.querying import folder_argument, json_option, load, table_option

encoding_option = click.option(
    "--encoding",
    default="utf-8",
    help="Of the files that are read.",
    callback=lambda _, __, name: known_encoding(name),
)


def known_encoding(name: str) -> str:
    from wordvec_spark.config import Config

    return name if name == "utf-8" else Config(corpus={"encoding": name}).corpus.encoding


def _files(name: str, description: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(name, multiple=True, metavar="FILE", help=description)


@click.command()
@click.argument("folders", nargs=-1, metavar="DIR...")
@_files("--similarity", "Word pairs with scores.")
@_files("--polarity", "Labelled words, or a list named positive or negative.")
@_files("--examples", "Labelled words to learn polarity from. By default, 30 pairs.")
@_files("--senses", "Sense-tagged contexts.")
@_files("--entailment", "Word pairs judged true or false.")
@_files("--gold", "For the thesaurus: a wordnet, or pairs of related words.")
@_files("--held-out", "For the thesaurus: parses that the build has not seen.")
@_files("--vectors", "Outside vectors to compare, in word2vec's or GloVe's format.")
@click.option("--table", "tables", multiple=True, metavar="T", help="By default, all.")
@click.option("--method", type=click.Choice(["nearest", "mean"]), default="nearest")
@click.option("--window", type=click.IntRange(1), default=10, help="Context words either side.")
@click.option("--per-sense", type=click.IntRange(1), default=20, help="Examples of each sense.")
@click.option("--all-senses", is_flag=True, help="Not only each word's two commonest.")
@click.option("--sweeps", is_flag=True, help="Add the figures of the report to the JSON.")
@click.option("--report", metavar="F.html", help="Write a page with scores, figures and samples.")
@encoding_option
@json_option
def evaluate(
    folders: tuple[str, ...],
    method: str,
    window: int,
    per_sense: int,
    all_senses: bool,
    sweeps: bool,
    report: str | None,
    as_json: bool,
    **inputs: Any,
) -> None:
    """Score every table of one or more builds, and outside vectors, side by side."""
    from wordvec_spark.evaluation.run import evaluate
    from wordvec_spark.evaluation.senses import Protocol

    if not folders and not inputs["vectors"]:
        raise click.UsageError("Name a build's folder, or --vectors.")
    protocol = Protocol(method=method, window=window, examples=per_sense, all_senses=all_senses)
    evaluation = evaluate(folders, protocol=protocol, sweeps=sweeps or bool(report), **inputs)
    if report:
        evaluation.write_report(report)
    if as_json:
        return say_json(evaluation.to_json())
    groups: dict[str, list[dict[str, object]]] = {}
    for score in evaluation.scores:
        row: dict[str, object] = {
            "system": score.system,
            "score": score.value,
            "95% interval": score.interval and "{:.3f} to {:.3f}".format(*score.interval),
            "baseline": score.baseline,
            "covered": f"{score.covered:,} of {score.items:,}",
            "on covered": score.value_on_covered,
        }
        groups.setdefault(f"{score.task}: {score.data} ({score.metric})", []).append(row)
    for heading, rows in groups.items():
        say(heading)
        say_table(rows)
        say()


@click.command()
@folder_argument
@click.argument("examples", metavar="EXAMPLES")
@click.argument("contexts", metavar="CONTEXTS")
@table_option
@encoding_option
@json_option
def senses(
    folder: str, examples: str, contexts: str, table: str | None, encoding: str, as_json: bool
) -> None:
    """Label the contexts in one file with the senses shown in another."""
    from wordvec_spark.evaluation.senses import label_senses
    from wordvec_spark.formats.judgements import read_contexts
    from wordvec_spark.formats.text import Source

    taught = read_contexts(Source(files.resolve(examples), encoding=encoding))
    asked = read_contexts(Source(files.resolve(contexts), encoding=encoding), labelled=False)
    labels = label_senses(load(folder).vectors(table), taught, asked)
    rows = [
        {"word": context.word, **label._asdict(), "text": " ".join("".join(context[2:]).split())}
        for context, label in zip(asked, labels, strict=True)
    ]
    say_json(rows) if as_json else say_table(rows)


@click.command()
@folder_argument
@click.option("--positive", multiple=True, metavar="WORD", help="A seed word.")
@click.option("--negative", multiple=True, metavar="WORD", help="A seed word.")
@_files("--seeds", "Labelled seed words.")
@click.option("-k", type=click.IntRange(1), default=100, show_default=True, help="Of each kind.")
@table_option
@encoding_option
@json_option
def lexicon(
    folder: str,
    seeds: tuple[str, ...],
    k: int,
    table: str | None,
    encoding: str,
    as_json: bool,
    **typed: tuple[str, ...],
) -> None:
    """Grow a list of positive and negative words from a few seeds."""
    from wordvec_spark.evaluation.polarity import grow_lexicon
    from wordvec_spark.formats.judgements import read_polarity
    from wordvec_spark.formats.text import Source

    for path in seeds:
        for word, label in read_polarity(Source(files.resolve(path), encoding=encoding)):
            typed[label] += (word,)
    entries = grow_lexicon(load(folder).vectors(table), typed["positive"], typed["negative"], k)
    rows = [entry._asdict() for entry in entries]
    say_json(rows) if as_json else say_table(rows)


COMMANDS = [evaluate, senses, lexicon]
