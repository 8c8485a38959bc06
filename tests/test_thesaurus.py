"""features and thesaurus."""

import importlib.util
import os
from collections import Counter, defaultdict

import pytest

import wordvec_spark as wv
from tests import reference
from tests.samples import (
    DIVISIONS,
    NO_FILTERS,
    as_text,
    conllu,
    random_documents,
    random_trees,
    rows,
)
from wordvec_spark.stages import thesaurus

TREES, INSTANCES = random_trees(seed=3)
FILTERS = {"min_word_count": 4, "min_feature_count": 3, "min_weight": 1.01}
SETTINGS = {f"features__{key}": value for key, value in FILTERS.items()}


def assert_features(built, expected):
    found = {row[:4]: row[4:] for row in rows(built, "features")}
    assert {key: count for key, (count, _) in found.items()} == {
        k: c for k, (c, _) in expected.items()
    }
    assert {k: w for k, (_, w) in found.items()} == pytest.approx(
        {k: w for k, (_, w) in expected.items()}, abs=1e-5
    )


def assert_neighbours(built, expected, k):
    found = defaultdict(list)
    for word, tag, rank, neighbour, score in rows(built, "thesaurus"):
        found[word, tag].append(score)
        assert rank == len(found[word, tag])
        assert score == pytest.approx(expected[word, tag][neighbour], abs=1e-5)
    assert any(expected.values())
    for entry, scores in expected.items():
        assert found[entry] == pytest.approx(sorted(scores.values())[::-1][:k], abs=1e-5)


def test_lin98_equals_the_reference_however_the_work_is_divided(build):
    how = {"thesaurus__method": "lin98", "thesaurus__top_k": 5}
    divisions = [d | {"run__split_bytes": 9000} for d in DIVISIONS]
    builds = [build("thesaurus", trees=TREES, **SETTINGS, **how, **d) for d in divisions]
    active = reference.features(INSTANCES, **FILTERS)
    assert_features(builds[0], active)
    assert_neighbours(builds[0], reference.all_pairs(reference.profiles(active), "lin"), 5)
    for other in builds:
        assert all(other.table(name).equals(builds[0].table(name)) for name in other.tables)


@pytest.mark.parametrize(
    ("weight", "measure"),
    [("lin-mi", "jaccard"), ("log-frequency", "jensen-shannon"), ("probability", "weeds")],
)
def test_weights_and_measures(build, weight, measure):
    how = {"features__weight": weight, "thesaurus__method": "lin98", "thesaurus__measure": measure}
    built, active = (
        build("thesaurus", trees=TREES, **SETTINGS, **how),
        reference.features(INSTANCES, weight, **FILTERS),
    )
    assert_features(built, active)
    assert_neighbours(built, reference.all_pairs(reference.profiles(active, measure), measure), 100)
    word, tag, _, neighbour, score = rows(built, "thesaurus")[0]
    assert built.explain(word, neighbour, pos=tag).score == pytest.approx(score, abs=1e-5)


def test_relative_feature_focus(build, write, tmp_path):
    how = {"thesaurus__method": "rff", "thesaurus__rff_threshold": 0.15, "run__block_cells": 400}
    how |= {"parsed": write("trees.conllu", TREES), "out": tmp_path / "out", **SETTINGS}
    focused = reference.relative_feature_focus(
        reference.profiles(reference.features(INSTANCES, **FILTERS)), "lin", 0.15
    )
    assert_neighbours(build("thesaurus", **how), reference.all_pairs(focused, "lin"), 100)
    for word, tag, _, _, _, weights, _ in rows(
        build("thesaurus", thesaurus__rff_features=2, **how), "focused"
    ):
        assert sorted(weights) == pytest.approx(sorted(focused[word, tag].values())[-2:], abs=1e-5)


def test_the_default_thesaurus_equals_the_reference(build):
    built = build(trees=TREES, features__window=1, run__block_cells=900, **SETTINGS)
    instances = INSTANCES.copy()
    for sentence in TREES.strip().split("\n\n"):
        tokens = [tuple(line.split("\t")[2:4]) for line in sentence.splitlines()]
        for word, context, offset in reference.window_pairs([tokens], 1):
            instances[*word, "left1" if offset < 0 else "right1", context[0]] += 1
    words = {key[:2] for key in reference.features(INSTANCES, **FILTERS)}
    blended, plain = {}, reference.features(instances)
    for key, (count, bits) in reference.features(instances, "lin-mi", 0, 3).items():
        bits = max(bits, plain[key][1] / 100)
        by_window = key[2] in ("left1", "right1")
        if key[:2] in words and bits > (FILTERS["min_weight"] if by_window else 0):
            blended[key] = (count, bits**0.7 * count**0.1 * (0.5 if by_window else 1))
    cosines = reference.all_pairs(reference.profiles(blended), "cosine")
    crowding = {entry: sum(sorted(row.values())[-10:]) / 10 for entry, row in cosines.items()}
    margins = {
        (word, tag): {
            other: c / (c + (crowding[word, tag] + crowding[other, tag]) / 2)
            for other, c in row.items()
        }
        for (word, tag), row in cosines.items()
    }
    assert_neighbours(built, margins, 100)


def test_among_many_words_crowding_is_measured_on_a_sample(build, monkeypatch):
    whole = build(trees=TREES, **SETTINGS).table("crowded")["crowding"].to_numpy()
    monkeypatch.setattr(thesaurus, "_CROWD_SAMPLE", len(whole) // 2)
    first, second = (build(trees=TREES, **SETTINGS, **d) for d in DIVISIONS[:2])
    assert first.table("thesaurus").equals(second.table("thesaurus"))
    sampled = first.table("crowded")["crowding"].to_numpy()
    assert ((sampled > 0) & (sampled <= whole)).all()
    assert sampled.mean() < whole.mean()


def test_a_corpus_without_parses_has_window_features(build):
    documents = random_documents(seed=4)
    instances = Counter(
        (word, "X", f"{'left' if offset < 0 else 'right'}{abs(offset)}", context)
        for word, context, offset in reference.window_pairs(documents, 3)
    )
    built = build("features", as_text(documents), features__window=3, **SETTINGS, **DIVISIONS[1])
    assert_features(built, reference.features(instances, **FILTERS))


def test_ties_are_broken_by_word(build):
    built = build("thesaurus", "c k\nb k\nb k\nc k\na k\na k\nd k\nd k\n", **NO_FILTERS)
    assert [found.word for found in built.similar("c")] == ["a", "b", "d"]


def test_the_explanation_has_ranks_shares_and_examples(build):
    sentences = ["drink/VERB/0/root tea/NOUN/1/obj", "drink/VERB/0/root coffee/NOUN/1/obj"] * 2
    sentences += ["brew/VERB/0/root tea/NOUN/1/obj", "drive/VERB/0/root car/NOUN/1/obj"]
    built = build(trees=conllu(*sentences), thesaurus__method="lin98", **NO_FILTERS)
    explanation = built.explain("Tea", "coffee", examples=1)
    [feature] = explanation.reasons["features"]
    assert (feature["relation"], feature["context"], feature["first_rank"]) == (
        "obj-of",
        "drink",
        2,
    )
    assert feature["share"] == pytest.approx(built.similar("tea")[0].score)
    assert [example["text"] for example in explanation.reasons["examples"]] == [
        "drink tea",
        "drink coffee",
    ]
    assert built.explain("tea", "drink").score == 0


def test_terms_of_several_words(build):
    trees = conllu("read/VERB/0/root new/ADJ/4/amod earnings/NOUN/4/compound report/NOUN/1/obj")
    built = build("features", trees=trees, phrases__words=["Earnings report"], **NO_FILTERS)
    mine = {row[1:4] for row in rows(built, "features") if row[0] == "earnings_report"}
    assert mine == {("NOUN", "obj-of", "read"), ("NOUN", "amod", "new")}
    assert len(rows(built, "features")) == 4


def test_an_empty_table_names_the_filter(build, caplog):
    built = build(trees=conllu("drink/VERB/0/root tea/NOUN/1/obj"), features__min_word_count=1)
    assert built.table("features").num_rows == built.table("thesaurus").num_rows == 0
    assert "features.min_feature_count = 10" in caplog.text


def test_a_broken_sentence_is_refused_or_counted(build):
    trees = conllu("drink/VERB/0/root tea/NOUN/1/obj", "brew/VERB/0/root tea/NOUN/99/obj")
    with pytest.raises(wv.InputError, match=r"trees\.conllu:5: the head is not"):
        build(trees=trees)
    built = build("features", trees=trees, parsed__skip_bad_records=True, **NO_FILTERS)
    assert built.manifest.records["trees"].statistics["bad_records"] == 1
    assert len(rows(built, "features")) == 2


@pytest.mark.skipif(
    not importlib.util.find_spec("en_core_web_sm") and not os.environ.get("CI"),
    reason="needs the spaCy model en_core_web_sm",
)
def test_raw_text_is_parsed_once_and_can_be_exported(build, write, tmp_path):
    write("text/a.txt", "The profits of the company rose. She drinks hot tea.\n")
    how = {
        "corpus": tmp_path / "text",
        "out": tmp_path / "out",
        "parser__model": "en_core_web_sm",
        **NO_FILTERS,
    }
    build("features", **how)
    write("text/b.txt", "He drinks coffee.\n")
    built = build("features", **how)
    assert built.manifest.records["parses"].statistics == {"files_read": 1, "files_reused": 1}
    found = {row[:4] for row in rows(built, "features")}
    assert {
        ("profit", "NOUN", "prep_of", "company"),
        ("coffee", "NOUN", "obj-of", "drink"),
    } <= found
    built.export(tmp_path / "parses.conllu", "conllu")
    assert rows(
        build("features", parsed=tmp_path / "parses.conllu", **NO_FILTERS), "features"
    ) == rows(built, "features")


def test_a_missing_model_gets_the_command_that_installs_it(build):
    with pytest.raises(wv.UsageError, match="python -m spacy download xx_missing"):
        build("features", "text", parser__model="xx_missing")
