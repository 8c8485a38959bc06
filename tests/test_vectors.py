"""svd and hybrid."""

import numpy as np
import pytest

from tests import reference
from tests.samples import DIVISIONS, ZOO_GLOSSARY, as_text, random_documents, zoo_text
from wordvec_spark import arrays, joining
from wordvec_spark.config import Hybrid
from wordvec_spark.store.senses import read_senses

DOCUMENTS = random_documents(seed=5, documents=80)


def cosines(matrix):
    units = arrays.unit_rows(matrix)
    return units @ units.T


def test_svd_equals_the_exact_one(build):
    how = {
        "svd__dimensions": 6,
        "svd__contexts": 40,
        "svd__smoothing": 0.75,
        "svd__pool_forms": False,
    }
    how |= {"counts__window": 2, "corpus__min_count": 5, "run__block_cells": 900}
    built, known = build("svd", as_text(DOCUMENTS), **how), reference.vocabulary(DOCUMENTS, 5)
    pairs, contexts = reference.counts(DOCUMENTS, known, 2), list(known)[:40]
    counts = np.array([[pairs[word, context] for context in contexts] for word in known])
    smoothed = np.array([known[context] ** 0.75 for context in contexts])
    ppmi = np.log(
        np.maximum(counts / counts.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum()), 1)
    )
    _, values, axes = np.linalg.svd(ppmi[:40])
    axes = axes[:6] * np.sign(axes[np.arange(6), np.abs(axes[:6]).argmax(axis=1)])[:, None]
    expected = arrays.unit_rows(ppmi @ axes.T * values[:6] ** (0.15 - 1))
    np.testing.assert_allclose(built.vectors().matrix, expected, atol=2e-3)


def test_the_seed_and_the_passes_matter_only_until_it_converges(build, write, tmp_path):
    how = {
        "corpus": write("a.txt", as_text(random_documents(6, 300, 300))),
        "out": tmp_path / "out",
        "svd__dimensions": 3,
    }
    rough, close = (
        [
            cosines(build("svd", svd__seed=seed, svd__passes=passes, **how).vectors().matrix)
            for seed in (0, 1)
        ]
        for passes in (1, 12)
    )
    assert np.abs(rough[0] - rough[1]).mean() > 0.01 > np.abs(close[0] - close[1]).mean()


def test_forms_of_a_lemma_are_pooled(build, write, tmp_path):
    how = {
        "corpus": write("a.txt", zoo_text() + "they park the cats\n" * 30),
        "out": tmp_path / "out",
    }
    pooled, apart = (build("svd", svd__pool_forms=pool, **how).vectors() for pool in (True, False))
    assert pooled.similarity("cat", "cats") > apart.similarity("cat", "cats") + 0.3
    assert pooled["dog"] == pytest.approx(apart["dog"], abs=1e-6)


def test_a_change_of_ranks_barely_moves_the_vectors(build):
    text = as_text(DOCUMENTS)
    how = {"svd__dimensions": 4, "svd__passes": 1, "svd__smoothing": 1e-9}
    before, after = (build("svd", text + more, **how).vectors() for more in ("", "w40\n" * 99))
    assert before.words != after.words
    rows = after.lookup.find_all(before.words)
    np.testing.assert_allclose(cosines(after.matrix[rows]), cosines(before.matrix), atol=0.01)


def test_vectors_are_the_same_on_any_number_of_partitions(build, write):
    how = {
        "text": zoo_text(200),
        "dictionary": write("zoo.tsv", ZOO_GLOSSARY),
        "svd__dimensions": 40,
        "run__block_cells": 700,
    }
    first, *others = (
        build("hybrid", run__partitions=d["run__partitions"], **how) for d in DIVISIONS
    )
    for other in others:
        assert all(other.table(name).equals(first.table(name)) for name in ("svd", "hybrid"))


def test_hybrid_covers_both_sources(zoo):
    hybrid, svd = zoo.vectors("hybrid"), zoo.vectors("svd")
    heads = {line.split("\t")[0] for line in ZOO_GLOSSARY.splitlines()[1:]}
    assert set(hybrid.words) == set(svd.words) | heads
    assert np.isfinite(hybrid.matrix).all()
    assert hybrid.similarity("ocelot", "hamster") > hybrid.similarity("ocelot", "bus") + 0.3
    assert hybrid.similarity("hound", "dog") > 0.7
    assert hybrid.similarity("good", "bad") < svd.similarity("good", "bad") - 0.2
    assert zoo.manifest.tables["hybrid"].statistics["words_without_evidence"] == 1  # zilch
    assert zoo.explain("good", "bad").reasons["stated"][0]["relation"] == "antonym"


def test_a_phrase_and_its_head_word_share_their_evidence(build):
    text = zoo_text(200).replace("cat", "house cat")
    built = build(
        "hybrid", text, [("house cat", "a pet"), ("pet", "dog")], phrases__words=["house cat"]
    )
    assert built.vectors().similarity("house cat", "house_cat") == pytest.approx(1)
    assert {"house cat", "house_cat"} <= set(built.vectors().words)


def test_a_small_glossary_leaves_other_words_as_they_were(build):
    built = build("hybrid", as_text(DOCUMENTS), [("w1", "w2 w3"), ("w2", "w1")])
    untouched = [cosines(built.vectors(table).matrix[10:50]) for table in ("svd", "hybrid")]
    np.testing.assert_allclose(*untouched, atol=0.02)


@pytest.mark.parametrize("text", [zoo_text(50), "alone\n"], ids=["text", "one word"])
def test_the_least_input_still_gives_every_table(build, text, caplog):
    built = build(text=text, glossary=[("ocelot", "a wild cat"), ("lorry", "a truck")])
    assert len(built.tables) == 9
    assert built.table("distance").num_rows == 0
    assert "no definition uses another head word" in caplog.text
    assert np.isfinite(built.vectors("hybrid")["lorry"]).all()


def test_every_ingredient_has_an_effect(build, write):
    kinds = ("antonyms", "synonyms", "hypernyms", "related")
    entries = "".join(
        f'{{"word": "a", "glosses": ["b c"], "{kind}": ["{word}"]}}\n'
        for kind, word in zip(kinds, "bcde", strict=True)
    )
    wordnet = "00000010 05 n 02 a 0 e 0 001 + 00000020 n 0000 | b\n00000020 05 n 01 b 0 000 | a\n"
    built = build("origins", dictionary=[write("a.jsonl", entries), write("wn/data.noun", wordnet)])
    senses, words = read_senses(built.stored("senses")), arrays.strings("abcde")
    corpus = np.eye(5, dtype=np.float32)

    def joined(**changes):
        weights = joining.WEIGHTS | changes
        links = joining.find_links(
            words, np.full(5, 99), words, senses, np.full(5, weights["distance"]), weights
        )
        return joining.join(links, corpus, corpus * weights["distance"])

    assert Hybrid(without=list(joining.WEIGHTS))
    unused = [name for name in joining.WEIGHTS if np.allclose(joined(**{name: 0}), joined())]
    assert unused == ["stretch"]  # It shapes the space, not the links.


def test_only_a_direction_that_many_antonyms_share_is_stretched():
    differences = np.random.default_rng(0).normal(0, 0.2, (2000, 30))
    np.testing.assert_allclose(joining.stretch(differences, 0.6), np.eye(30), atol=1e-5)
    differences[:, 0] *= 4
    factors = np.diag(joining.stretch(differences, 0.6))
    assert factors[0] > 2
    np.testing.assert_allclose(factors[1:], 1, atol=0.01)
    np.testing.assert_allclose(joining.stretch(differences[:2], 0.6), np.eye(30), atol=0.05)
