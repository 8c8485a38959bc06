"""Lin98, RFF and the default thesaurus on every yardstick."""

from pathlib import Path

import click

import wordvec_spark as wv
from benchmarks.harness import markdown_table
from wordvec_spark import files
from wordvec_spark.cluster.session import spark_context
from wordvec_spark.evaluation import thesaurus as yardsticks
from wordvec_spark.formats.judgements import read_entailment
from wordvec_spark.formats.text import Source


@click.command()
@click.argument("parses", nargs=-1, required=True)
@click.option("--wordnet", required=True)
@click.option("--data", required=True)
@click.option("--work", required=True)
def thesauri(parses, wordnet, data, work):
    """PARSES are several files. The last fifth of them is held out for the pseudo-word test."""
    gold = yardsticks.read_gold(Source(files.resolve(wordnet)))
    judged = read_entailment(Source(files.resolve(Path(data, "entailment/kotlerman2010.tsv"))))
    cut = len(parses) * 4 // 5
    held_out = set().union(
        *(yardsticks.read_held_out(Source(files.resolve(path))) for path in parses[cut:])
    )
    rows, entries = [], None
    with spark_context(None, None, verbose=False):
        for name in ("lin98", "rff", "blend"):
            settings = {"thesaurus.method": name}
            thesaurus = wv.build(
                parsed=parses, out=Path(work, "all"), settings=settings
            ).thesaurus()
            # The halves are alternate nouns by frequency.
            entries = entries or [
                thesaurus.words[e] for e in yardsticks.test_entries(thesaurus, gold)
            ]
            row = [name]
            for half in (entries[0::2], entries[1::2]):
                known = [
                    entry
                    for word in half
                    if (entry := thesaurus.entries(word).get("NOUN")) is not None
                ]
                scores = yardsticks.score_precision(thesaurus, name, "", gold, known)
                row.append(scores[0].value * len(known) / len(half))
            row += [score.value * len(known) / len(half) for score in scores[1:]]
            row += [
                score.value for score in yardsticks.score_judged_pairs(thesaurus, name, "", judged)
            ]
            partial = wv.build(parsed=parses[:cut], out=Path(work, "part"), settings=settings)
            rows.append([*row, yardsticks.score_pseudo_words(partial, name, "", held_out).value])
    header = [
        "Method",
        "P@10, first half",
        "P@10",
        "P@20",
        "P@30",
        "P@40",
        "Entailment AP",
        "Rank ratio",
        "Pseudo-word error",
    ]
    print(markdown_table(header, rows))
