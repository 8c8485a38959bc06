"""Regenerate the tables and figures of docs/reproduction.md."""

import re
from pathlib import Path

import click
import numpy as np

import wordvec_spark as wv
from benchmarks.harness import evaluation_files, markdown_table
from benchmarks.text import tokenised_lines
from wordvec_spark import arrays
from wordvec_spark.cluster.session import spark_context
from wordvec_spark.evaluation import polarity, sweeps
from wordvec_spark.evaluation.report import render_chart
from wordvec_spark.evaluation.run import Yardsticks, score_vectors

_DOCS = Path(__file__).parent.parent / "docs"
_SHARDS = 13
_SMALLER_CORPORA = (200, 2_000, 20_000, 200_000, 1_000_000, 5_000_000)
_EVERY_WORD = {"corpus.min_count": 1}  # As in the paper, which had no threshold.


@click.command()
@click.option("--data", required=True)
@click.option("--wordnet", required=True)
@click.option("--gcide", required=True)
@click.option("--work", required=True)
def reproduce(data, wordnet, gcide, work):
    """Niwa and Nitta 1994, on the first 13 shards of Wikipedia."""
    corpus = sorted(Path(data, "wikipedia").iterdir())[:_SHARDS]
    with spark_context(None, None, verbose=False):
        builds = {
            name: wv.build(
                corpus=corpus,
                dictionary=path,
                out=Path(work, name),
                only=["distance", "cooccurrence"],
                settings=_EVERY_WORD,
            )
            for name, path in (("WordNet", wordnet), ("GCIDE", gcide))
        }
        origins = {"origins.words": builds["WordNet"].table("origins")["word"].to_pylist()}
        smaller = [
            (
                size,
                wv.build(
                    corpus=path,
                    out=path.with_suffix(""),
                    only="cooccurrence",
                    settings=_EVERY_WORD | origins,
                ),
            )
            for size, path in _openings(corpus, work)
        ]
    files = evaluation_files(data)
    tests = Yardsticks.read(senses=files["senses"], similarity=files["similarity"])
    [(_, words)] = polarity.packaged(polarity.PAPERS_TEST_WORDS).items()
    tests.polarity["paper"] = words
    systems = [
        b.vectors(table).renamed(f"{table}, {name}")
        for table in ("cooccurrence", "distance")
        for name, b in builds.items()
    ]
    tokens = builds["WordNet"].manifest.tables["vocabulary"].statistics["tokens"]
    sized = [(size, build.vectors().renamed(systems[0].name)) for size, build in smaller]
    figures = [
        *sweeps.sense_sweeps(systems, tests.senses, tests.protocol),
        sweeps.example_pairs_sweep(systems, "50 words", words, tests.examples, "nearest"),
        sweeps.corpus_size_sweep([*sized, (tokens, systems[0])], tests.senses, tests.protocol),
    ]
    (_DOCS / "images").mkdir(exist_ok=True)
    for sweep in figures:
        (_DOCS / f"images/figure-{sweep.figure}.svg").write_text(render_chart(sweep))
        print(
            sweep.title,
            {name: [(x, round(y, 3)) for x, y in line] for name, line in sweep.series.items()},
        )
    _fill("scores", _scores(systems, tests))
    _fill(
        "sparseness",
        markdown_table(
            ["", "Paper", *builds],
            zip(
                *[
                    ("Head words that occur", "Head word-origin pairs with a value"),
                    ("about 0.50", "0.16"),
                    *map(_sparseness, builds.values()),
                ],
                strict=True,
            ),
        ),
    )


def _openings(corpus, work):
    """The corpus's first so many tokens, for each size."""
    lines, tokens = [], 0
    source = (line for path in corpus for line in tokenised_lines(path))
    for size in _SMALLER_CORPORA:
        while tokens < size:
            lines.append(next(source).split()[: size - tokens])
            tokens += len(lines[-1])
        path = Path(work, f"first-{size}.txt")
        path.write_text("".join(" ".join(line) + "\n" for line in lines))
        yield size, path


def _scores(systems, tests):
    columns = []
    for system in systems:
        scores = score_vectors(system, tests)
        named = {f"Senses: {s.data}": s.value for s in scores if s.metric.endswith("sum, nearest")}
        named["Senses: mean"] = float(np.mean(list(named.values())))
        named["Polarity"] = next(s.value for s in scores if s.metric == "accuracy, nearest")
        columns.append(
            named | {f"Similarity: {s.data}": s.value for s in scores if s.task == "similarity"}
        )
    return markdown_table(
        ["", *(system.name for system in systems)],
        [[key, *(c[key] for c in columns)] for key in columns[0]],
    )


def _sparseness(build):
    """Over alphabetic head words. A pair has a value where its PMI is positive."""
    heads = [word for word in build.table("graph")["word"].to_pylist() if word.isalpha()]
    vectors = build.vectors("cooccurrence")
    rows = arrays.positions_in(arrays.strings(heads), arrays.strings(vectors.words))
    cells = np.count_nonzero(vectors.matrix, axis=1)[rows[rows >= 0]].sum()
    return float(np.mean(rows >= 0)), float(cells / (len(heads) * vectors.matrix.shape[1]))


def _fill(name, table):
    page = _DOCS / "reproduction.md"
    page.write_text(
        re.sub(
            rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)",
            lambda m: f"{m[1]}\n{table}\n{m[2]}",
            page.read_text(),
        )
    )
