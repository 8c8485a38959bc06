import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse import csgraph

from tests import reference
from wordvec_spark import arrays, graph, kernels
from wordvec_spark.arrays import Rows
from wordvec_spark.cluster import worker
from wordvec_spark.kernels.neighbours import Words

TRICKY = "ab Z1.,'’_-\n\t\u00a0\u2028\u00ad\u200d\u0301éΣςßİकि中😀\ufeff\U00020000"


def spelled(text, rule="words", lowercase=True):
    ids, words = kernels.tokens.tokenize(text.encode(), rule, lowercase)
    return [words[at].as_py() if at >= 0 else None for at in ids]


@given(
    st.text(TRICKY, max_size=60) | st.text(max_size=60), st.sampled_from(["words", "whitespace"])
)
def test_tokens_equal_the_reference(text, rule):
    assert spelled(text, rule) == reference.tokens(text, rule)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("café cafe\u0301", ["café", "café"]),
        ("Don't don’t 'quoted'", ["don't", "don't", "quoted"]),
        ("ΟΔΟΣ Привет हिन्दी", ["οδος", "привет", "हिन्दी"]),
        ("a\u00a0b\u2028c", ["a", "b", "c"]),
        ("3.14, 1,000. e-mail new_york _so_", ["3.14", "1,000", "e", "mail", "new_york", "so"]),
        ("co\u00adoperate", ["cooperate"]),
        (f"a {'x' * 257} {'é' * 256}", ["a", None, "é" * 256]),
    ],
)
def test_tokens(text, expected):
    assert spelled(text) == expected


def test_case_can_be_kept():
    assert spelled("Polish polish", lowercase=False) == ["Polish", "polish"]


def test_numbering_outgrows_its_table_and_tells_long_words_apart():
    words = [f"a-shared-opening-{n % 300_000}-and-a-shared-end" for n in range(400_000)]
    ids, different = kernels.numbering.number_words(arrays.strings(words))
    assert different.to_pylist() == words[:300_000]
    assert np.array_equal(ids, np.arange(400_000) % 300_000)


def test_merged_counts_are_exact_beyond_32_bits():
    def packed(*values):
        return kernels.rows.pack(
            Rows(np.array([0, 3]), np.array([9000, 0, 64]), np.array(values)), 9001
        )

    merged = kernels.rows.merge(
        [packed(2 * 10**9, 2 * 10**9, 2**24), packed(2 * 10**9, 3 * 10**9, 1)], 1, 9001
    )
    assert merged.columns.tolist() == [0, 64, 9000]
    assert merged.values.tolist() == [5 * 10**9, 2**24 + 1, 4 * 10**9]
    weights = kernels.weights.positive_log_ratios(*merged, np.array([0.1]), np.full(9001, 10**10))
    assert weights[0, [0, 64, 9000]] == pytest.approx([np.log2(5), 0, 2])


@pytest.mark.parametrize("link_length", ["unit", "frequency"])
@pytest.mark.parametrize("shape", ["random", "sparse", "chain", "shuffled chain"])
def test_sweeps_equal_dijkstra(shape, link_length):
    rng, size = np.random.default_rng(0), 900
    chain = rng.permutation(size) if shape == "shuffled chain" else np.arange(size)
    ends = (chain[:-1], chain[1:])
    if "chain" not in shape:
        ends = (size * rng.random((2, 5000 if shape == "random" else 500)) ** 2).astype(int)
    links = graph.with_lengths(graph.count_links(*ends, size), link_length)
    origins = rng.permutation(size)[:70]
    expected = csgraph.dijkstra(graph.as_scipy(links), indices=origins).T
    np.testing.assert_allclose(kernels.paths.sweep(links, origins), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("width", [1, 32, 45])
def test_products_equal_scipys(width):
    rng = np.random.default_rng(width)
    size = 40 if width == 1 else 5000  # Wide enough to be cut into tiles.
    matrix = sparse.csr_array(rng.random((60, size)) * (rng.random((60, size)) < 0.1))
    rows, dense = (
        Rows(matrix.indptr, matrix.indices, matrix.data),
        rng.random((size, width), np.float32),
    )
    np.testing.assert_allclose(kernels.products.multiply(rows, dense), matrix @ dense, rtol=1e-5)
    both_ways = kernels.products.multiply_there_and_back(rows, dense)
    np.testing.assert_allclose(both_ways, matrix.T @ (matrix @ dense), rtol=1e-5)


@pytest.mark.parametrize("measure", ["lin", "jaccard", "cosine", "jensen-shannon", "weeds"])
def test_neighbours_equal_brute_force(measure):
    rng = random.Random(measure)
    profiles = [
        {f: rng.uniform(0.1, 9) for f in sorted(rng.sample(range(90), rng.randint(1, 9)))}
        for _ in range(140)
    ]
    profiles += profiles[:10]  # Exact ties.
    rows = Rows(
        arrays.offsets_of([len(profile) for profile in profiles]),
        np.array([feature for profile in profiles for feature in profile]),
        np.array([weight for profile in profiles for weight in profile.values()]),
    )
    ids, best = np.arange(len(profiles)), kernels.neighbours.no_neighbours(len(profiles), 12)
    for block in (ids[100:], ids[:100]):
        index = kernels.neighbours.build_index(Words(rows.take(block), block), measure)
        kernels.neighbours.offer(best, Words(rows, ids), index, measure)
    found = kernels.neighbours.ranked(best, measure)
    expected = reference.all_pairs({(at, ""): p for at, p in enumerate(profiles)}, measure)
    for word in ids:
        _, others, scores = found.take(np.array([word]))
        assert scores == pytest.approx(sorted(expected[word, ""].values())[::-1][:12], abs=1e-5)
        assert scores == pytest.approx([expected[word, ""][other] for other in others], abs=1e-5)
        if measure != "jaccard":  # Whose last step may round two scores to one.
            assert list(zip(-scores, others, strict=True)) == sorted(
                zip(-scores, others, strict=True)
            )
        shares = kernels.neighbours.shares(
            Words(rows.take(np.array([word, others[0]])), ids[:2]), measure
        )[1]
        assert shares.sum() == pytest.approx(scores[0], abs=1e-5)


@given(
    st.lists(st.sampled_from("abcd"), max_size=25),
    st.lists(st.lists(st.sampled_from("abcz"), min_size=2, max_size=4), max_size=5),
)
def test_phrases_equal_the_reference(document, phrases):
    ids = np.array(["abcd".index(word) for word in document], np.int32)
    matches = kernels.phrases.find_phrases(ids, arrays.strings("abcd"), phrases)
    joined = list(document)
    for start, length, phrase in sorted(zip(*matches, strict=True), reverse=True):
        joined[start : start + length] = ["_".join(phrases[phrase])]
    assert joined == reference.join_phrases(document, phrases)


def test_pieces_are_combined_as_they_arrive(monkeypatch):
    monkeypatch.setattr(worker, "_BYTES_HELD", 200)
    pieces = ((at % 2, np.ones(10)) for at in range(101))
    blocks = dict(worker.by_block(range(3), pieces, lambda _, held: sum(held)))
    assert [sum(held, np.zeros(10))[0] for held in blocks.values()] == [51, 50, 0]
    assert max(map(len, blocks.values())) <= 3
