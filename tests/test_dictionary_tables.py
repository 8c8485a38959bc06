"""origins and distance."""

import math
from collections import Counter

import numpy as np
import pytest

import wordvec_spark as wv
from tests import reference
from tests.samples import DIVISIONS, random_glossary, rows

GLOSSARY = random_glossary(seed=2)
EXAMPLE = [
    ("dictionary", "book words language alphabetical"),
    ("word", "unit language"),
    ("language", "people"),
    *((word, "-") for word in ("book", "alphabetical", "unit", "people")),
]


def origins_of(built):
    return built.table("origins")["word"].to_pylist()


def test_vectors_equal_the_reference_however_the_work_is_divided(build):
    builds = [build("distance", glossary=GLOSSARY, origins__ranks=[1, 40], **d) for d in DIVISIONS]
    uses = reference.ranked(Counter(word for _, word in reference.definition_words(GLOSSARY)))
    assert rows(builds[0], "origins") == [(at, word) for at, (word, _) in enumerate(uses[:40])]
    expected = reference.distances(GLOSSARY, origins_of(builds[0]), "frequency", normalize=True)
    assert "isle" in expected
    for built in builds:
        assert built.vectors().words == list(expected)
        np.testing.assert_allclose(built.vectors().matrix, list(expected.values()), atol=1e-4)
        assert built.table("distance").equals(builds[0].table("distance"))
    assert "lone" in builds[0].manifest.tables["distance"].statistics["unreachable_examples"]


@pytest.mark.parametrize(
    ("link_length", "algorithm"), [("unit", "sweep"), ("frequency", "per-origin")]
)
def test_raw_distances(build, link_length, algorithm):
    how = {"distance__link_length": link_length, "distance__algorithm": algorithm}
    built = build("distance", glossary=GLOSSARY, distance__normalize=False, **how)
    expected = reference.distances(GLOSSARY, origins_of(built), link_length, normalize=False)
    np.testing.assert_allclose(built.vectors().matrix, list(expected.values()), atol=1e-4)
    assert list(built.manifest.tables["origins"].statistics["ranks"]) == [3, 47]


def test_the_worked_example_and_its_explanation(build):
    settings = {"origins__words": ["unit", "book", "people"], "distance__normalize": False}
    built = build("distance", glossary=EXAMPLE, **settings)
    assert built.vectors()["dictionary"] == pytest.approx([math.log(36), math.log(4), math.log(36)])
    chain = built.explain("Book", "units").reasons["chain"]
    assert [(link["to"], link["defined"]) for link in chain] == [
        ("dictionary", "dictionary"),
        ("word", "dictionary"),
        ("unit", "word"),
    ]
    assert [link["length"] for link in chain] == pytest.approx(
        [math.log(4), math.log(12), math.log(3)]
    )
    unreduced = build(
        "distance",
        glossary=EXAMPLE,
        dictionary__lemmatize=False,
        distance__link_length="unit",
        **settings,
    )
    assert unreduced.vectors()["dictionary"].tolist() == [3, 1, 2]


def test_no_spread_gives_zeros(build):
    assert not build("distance", glossary=EXAMPLE, origins__words=["unit"]).vectors().matrix.any()


def test_dictionaries_merge_in_another_language(build, write):
    first = write("a.csv", "talo;rakennus jossa ihmiset asuvat\nihminen;olento\n")
    second = write("b.json", '{"Rakennus": ["talojen yleisnimi"], "asua": "elää talossa"}')
    built = build("distance", dictionary=[first, second], corpus__language="fi")
    assert built.vectors().words == ["asua", "ihminen", "rakennus", "talo"]
    assert "Talossa" in built.vectors()


def test_an_origin_must_be_a_head_word(build):
    with pytest.raises(wv.UsageError, match=r"no head word 'peeple'\. Did you mean 'people'"):
        build("distance", glossary=EXAMPLE, origins__words=["unit", "peeple"])
