"""vocabulary, counts and cooccurrence."""

import math

import numpy as np
import pytest

import wordvec_spark as wv
from tests import reference
from tests.samples import DIVISIONS, as_text, pair_counts, random_documents, rows

DOCUMENTS = random_documents(seed=1)
TEXT = as_text(DOCUMENTS)


def test_tables_equal_the_reference_however_the_work_is_divided(build):
    known = reference.vocabulary(DOCUMENTS, 3)
    rare = next(word for word in reference.vocabulary(DOCUMENTS) if word not in known)
    origins = ["w3", "w0", "absent", rare, "w9"]
    settings = {"corpus__min_count": 3, "counts__window": 4, "origins__words": origins}
    builds = [
        build(["counts", "cooccurrence"], TEXT, cooccurrence__window=40, **settings, **d)
        for d in DIVISIONS
    ]
    assert rows(builds[0], "vocabulary") == [(at, *item) for at, item in enumerate(known.items())]
    assert pair_counts(builds[0]) == reference.counts(DOCUMENTS, known, 4)
    expected, vectors = reference.cooccurrence(DOCUMENTS, known, origins, 40), builds[0].vectors()
    assert vectors.words == list(expected)
    np.testing.assert_allclose(vectors.matrix, list(expected.values()), atol=1e-5)
    for other in builds:
        assert all(other.table(name).equals(builds[0].table(name)) for name in other.tables)
        assert other.info()["tables"]["vocabulary"]["statistics"]["documents"] == sum(
            map(bool, DOCUMENTS)
        )
    assert len(builds[2].stored("counts").parts) > 1


@pytest.mark.parametrize(
    ("weighting", "side", "weight"),
    [
        ("linear", "both", lambda offset: (5 - abs(offset)) / 4),
        ("harmonic", "left", lambda offset: (offset < 0) / abs(offset)),
        ("flat", "right", lambda offset: int(offset > 0)),
    ],
)
def test_weights_and_sides(build, weighting, side, weight):
    built = build("counts", TEXT, counts__window=4, counts__weighting=weighting, counts__side=side)
    scale = built.manifest.tables["counts"].statistics["scale"]
    expected = reference.counts(DOCUMENTS, reference.vocabulary(DOCUMENTS), 4, weight)
    assert {pair: count / scale for pair, count in pair_counts(built).items()} == pytest.approx(
        expected
    )


def test_subsampling_gives_the_expected_counts(build):
    built, known = (
        build("counts", TEXT, counts__window=2, counts__subsample=0.01),
        reference.vocabulary(DOCUMENTS),
    )
    kept = {
        word: min(1, math.sqrt(0.01 * sum(known.values()) / count)) for word, count in known.items()
    }
    expected = {
        (a, b): n * kept[a] * kept[b] for (a, b), n in reference.counts(DOCUMENTS, known, 2).items()
    }
    scale = built.manifest.tables["counts"].statistics["scale"]
    assert {pair: n / scale for pair, n in pair_counts(built).items()} == pytest.approx(
        expected, abs=1e-4
    )


def test_the_worked_example(build):
    built = build("cooccurrence", "a b c a\nc b\n", cooccurrence__window=1, origins__words=["a"])
    assert built.vectors()["b"] == pytest.approx([0.585], abs=1e-3)


def test_boundaries_repeats_and_stop_words(build, write):
    corpus = [
        write("one.txt", "\ufeffred fox\r\nblue jay"),
        write("two.txt", "ha ho ha\rcat the dog"),
    ]
    built = build(
        "counts", corpus=corpus, counts__window=2, corpus__stop_words=write("stop.txt", "The\n")
    )
    ordered = {
        ("red", "fox"): 1,
        ("blue", "jay"): 1,
        ("ha", "ha"): 2,
        ("ha", "ho"): 2,
        ("cat", "dog"): 1,
    }
    assert pair_counts(built) == ordered | {(b, a): n for (a, b), n in ordered.items()}
    assert (
        pair_counts(build("counts", "cat the dog", counts__window=1, corpus__stop_words=["the"]))
        == {}
    )


def test_one_huge_line_is_shared_among_tasks(build):
    built = build("counts", "x y " * 6000 + "end mark", counts__window=1, run__split_bytes=5001)
    counts = pair_counts(built)
    assert (counts["x", "y"], counts["end", "mark"]) == (11_999, 1)
    assert len(built.stored("tokens").parts) > 4


def test_words_that_look_special_are_plain(build):
    words = ["</s>", "<unk>", "007", "1e5", "=1+1", "NA", "NaN", "None", "_", "null", "true"]
    built = build(
        "vocabulary", " ".join(words), corpus__tokens="whitespace", corpus__lowercase=False
    )
    assert built.table("vocabulary")["word"].to_pylist() == sorted(words)


def test_lemmas_and_the_cap(build):
    built = build(
        "vocabulary",
        f"Geese goose ran running b a {'z' * 300}",
        corpus__lemmatize=True,
        corpus__max_words=3,
    )
    assert rows(built, "vocabulary") == [(0, "goose", 2), (1, "run", 2), (2, "a", 1)]
    assert built.manifest.records["tokens"].statistics["tokens_too_long"] == 1


@pytest.mark.parametrize("division", DIVISIONS[::2])
def test_duplicates_are_removed_and_phrases_joined_across_shards(build, division):
    phrases = [["w0", "w1", "w0"], ["w0", "w0"], ["w2", "w0"]]
    text = as_text([*DOCUMENTS, *DOCUMENTS[::2], DOCUMENTS[3][::-1]]).upper()
    listed = ["w0_w0", "W0 w1 w0", "w2-w0"]
    built = build(
        "counts",
        text,
        corpus__deduplicate=True,
        phrases__words=listed,
        counts__window=2,
        **division,
    )
    distinct = dict.fromkeys(map(tuple, [*DOCUMENTS, DOCUMENTS[3][::-1]]))
    expected = [reference.join_phrases(list(document), phrases) for document in distinct]
    assert pair_counts(built) == reference.counts(expected, reference.vocabulary(expected), 2)


def test_phrases_are_found_by_association(build):
    text = TEXT + "w0 earnings report w1\nw1 earnings report\n" * 5
    words = build(
        "vocabulary", text, phrases__find=True, phrases__min_count=10, phrases__min_npmi=0.8
    ).table("vocabulary")["word"]
    assert [word for word in words.to_pylist() if word[0] != "w" or "_" in word] == [
        "earnings_report"
    ]


def test_a_table_larger_than_the_drivers_limit_is_written(build, spark):
    assert spark.getConf().get("spark.driver.maxResultSize") == "1m"
    words = [f"w{n}" for n in range(5000)]
    glossary = [(word, f"{words[at // 2]} {words[at // 3]}") for at, word in enumerate(words)]
    built = build(
        ["cooccurrence", "distance"], " ".join(words), glossary, dictionary__lemmatize=False
    )
    assert (
        built.vectors("cooccurrence").matrix.shape
        == built.vectors("distance").matrix.shape
        == (5000, 1000)
    )


def test_spark_reads_the_tables(zoo, spark):
    from pyspark.sql import SparkSession

    session = SparkSession(spark)
    for table in ("counts", "hybrid"):
        read = sorted(map(tuple, zoo.to_spark(session, table).collect()))
        assert read == sorted(rows(zoo, table))


def test_a_corpus_with_no_common_word_is_refused(build):
    with pytest.raises(wv.InputError, match=r"No word occurs 5 times.*corpus\.min_count"):
        build("vocabulary", "a b c", corpus__min_count=5)
