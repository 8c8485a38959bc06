"""Why RFF loses to Lin98: its two steps taken apart, and its weights changed one way at a time."""

from pathlib import Path

import click
import numpy as np

import wordvec_spark as wv
from benchmarks.harness import markdown_table
from benchmarks.neighbours import nearest
from wordvec_spark import files, kernels
from wordvec_spark.evaluation import thesaurus as yardsticks
from wordvec_spark.formats.text import Source
from wordvec_spark.store.profiles import as_profiles

_THETA = 0.04
_KEPT = 100
_TOP = 10


@click.command()
@click.argument("parses", nargs=-1, required=True)
@click.option("--wordnet", required=True)
@click.option("--work", required=True)
def focus(parses, wordnet, work):
    """Lin's measure over the nouns of PARSES, with each of several weights."""
    gold = yardsticks.read_gold(Source(files.resolve(wordnet)))
    build = wv.build(parsed=parses, out=Path(work, "all"), settings={"thesaurus.method": "lin98"})
    thesaurus, profiles = build.thesaurus(), as_profiles(build.table("profiles"))
    nouns = np.flatnonzero(np.array(thesaurus.tags) == "NOUN")
    tested = np.searchsorted(nouns, yardsticks.test_entries(thesaurus, gold))
    spellings = [thesaurus.words[noun].replace("_", " ") for noun in nouns]
    mi = profiles.weights.take(nouns)
    features, feature, nouns_with = np.unique(mi.columns, return_inverse=True, return_counts=True)

    def row(name, weights):
        found = nearest(weights, "lin", _TOP, tested)
        pairs = zip(tested[found.row_of_each_cell()], found.columns, strict=True)
        right = sum(gold.related(spellings[own], spellings[other]) for own, other in pairs)
        top = weights.take(tested)
        top_features = top.columns[top.ranks() <= _TOP]
        return [
            name,
            right / _TOP / len(tested),
            int(np.median(nouns_with[np.searchsorted(features, top_features)])),
        ]

    def strongest(values, weights=None):
        chosen = (mi._replace(values=values).ranks() <= _KEPT) & (values > 0)
        return mi._replace(values=values if weights is None else weights).keep(chosen)

    words = kernels.neighbours.Words(mi, np.arange(mi.height))
    index = kernels.neighbours.build_index(words, "lin")

    def focused(theta):
        weights = np.zeros(len(mi.values))
        kernels.neighbours.add_focus(weights, words, index, "lin", theta)
        return weights

    rff = focused(_THETA)
    rows = [
        row("MI (Lin98)", mi),
        row("MI, top 100", strongest(mi.values)),
        row("RFF", strongest(rff)),
        row("RFF, all features", mi._replace(values=rff).keep(rff > 0)),
        row("RFF's top 100, weighted by MI", strongest(rff, mi.values)),
        row("RFF over the number of nouns with the feature", strongest(rff / nouns_with[feature])),
        *(row(f"RFF, θ = {theta}", strongest(focused(theta))) for theta in (0, 0.1)),
    ]
    header = ["Weights", "P@10", "Nouns with a top feature"]
    print(markdown_table(header, rows))
