"""How good the vectors are, beside skip-gram, and what each ingredient of `hybrid` adds."""

from pathlib import Path

import click
import numpy as np
from scipy import sparse

import wordvec_spark as wv
from benchmarks.harness import evaluation_files, markdown_row, markdown_table
from wordvec_spark import arrays
from wordvec_spark.cluster.session import spark_context
from wordvec_spark.evaluation.run import Yardsticks, score_vectors
from wordvec_spark.joining import WEIGHTS
from wordvec_spark.store.senses import read_senses

_HEADER = ["WS-353", "SimLex", "MEN", "Mean", "Polarity, nearest", "Polarity, mean"]
_GLOSSARY_SIZE = 300


@click.command()
@click.argument("build")
@click.option("--skip-gram", required=True)
@click.option("--dictionary", "others", multiple=True, help="Another dictionary to try.")
@click.option("--data", required=True)
@click.option("--work", required=True)
def quality(build, skip_gram, others, data, work):
    """BUILD has `hybrid`, from WordNet. Its folder is built in again for each variant."""
    files, built = evaluation_files(data), wv.load(build)
    yardsticks = Yardsticks.read(similarity=files["similarity"], polarity=files["polarity"])

    def row(name, vectors):
        scores = score_vectors(vectors, yardsticks)
        spearman = [score.value for score in scores[:3]]
        cells = [
            name,
            *spearman,
            float(np.mean(spearman)),
            *(s.value for s in scores if "balanced" in s.metric),
        ]
        print(markdown_row(cells), flush=True)

    def variant(name, **options):
        inputs = {kind: built.manifest.settings[kind]["paths"] for kind in ("corpus", "dictionary")}
        settings = {"store.keep_builds": 2} | options.pop("settings", {})
        row(
            name,
            wv.build(out=build, only="hybrid", settings=settings, **inputs | options).vectors(
                "hybrid"
            ),
        )

    print(markdown_table(["Vectors", *_HEADER], []), end="")
    peer, senses = wv.load_vectors(skip_gram), read_senses(built.stored("senses"))
    row("skip-gram", peer)
    row("skip-gram, retrofitted", _retrofitted(peer, senses))
    for table in ("svd", "hybrid"):
        row(table, built.vectors(table))
    glossary = Path(work, "glossary.tsv")
    picks = np.random.default_rng(0).choice(built.vectors("svd").words[:10_000], _GLOSSARY_SIZE)
    chosen = np.flatnonzero(
        (arrays.positions_in(senses.words, arrays.strings(picks)) >= 0) & (senses.ranks == 1)
    )
    glossary.write_text(
        "".join(
            f"{senses.words[at]}\t{senses.definitions[senses.sense_of_word[at]]}\n" for at in chosen
        )
    )
    with spark_context(None, None, verbose=False):
        for ingredient in WEIGHTS:
            variant(f"hybrid without {ingredient}", settings={"hybrid.without": [ingredient]})
        for seed in (1, 2):
            variant(f"hybrid with svd.seed = {seed}", settings={"svd.seed": seed})
        for dictionary in (glossary, *others):
            variant(f"hybrid with {Path(dictionary).name}", dictionary=dictionary)


def _retrofitted(vectors, senses):
    """Faruqui et al. 2015: ten rounds of averaging with synonyms, hypernyms and hyponyms."""
    rows = arrays.positions_in(senses.words, arrays.strings(vectors.words))
    count, known = len(senses.definitions), rows >= 0
    member = sparse.csr_array(
        (np.ones(known.sum(), np.float32), (rows[known], senses.sense_of_word[known])),
        shape=(len(vectors), count),
    )
    sources, targets = senses.links("hypernym")
    above = sparse.csr_array(
        (np.ones(len(sources), np.float32), (sources, targets)), shape=(count, count)
    )
    graph = (member @ member.T + member @ (above + above.T) @ member.T).sign()
    graph = graph - sparse.diags_array(graph.diagonal())
    mean = sparse.diags_array(1 / np.maximum(graph.sum(axis=1), 1)) @ graph
    fitted = original = arrays.unit_rows(vectors.matrix)
    for _ in range(10):
        fitted = (original + mean @ fitted) / 2
    return wv.Vectors(vectors.words, fitted, "retrofitted")
