"""The commands and the Python API that read a build, and exports."""

import csv
import glob
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import wordvec_spark as wv
from tests.samples import NO_FILTERS
from wordvec_spark.formats.embeddings import export_keys, write_word2vec

LUCENE = glob.glob("/usr/share/java/lucene-core-8*.jar") + glob.glob(
    "/usr/share/java/lucene-analyzers-common-8*.jar"
)


def test_words_are_looked_up_as_the_build_spelled_them(zoo):
    vectors = wv.load(zoo.root).vectors("distance")
    assert vectors.matrix.dtype == np.float32
    assert np.array_equal(vectors[" Cats"], vectors.matrix[vectors.words.index("cat")])
    assert "Motor_Car" in vectors
    assert "zilch" not in vectors
    with pytest.raises(KeyError, match="Did you mean 'vehicle'"):
        vectors["vehicel"]


@pytest.mark.parametrize("table", ["hybrid", "svd", "thesaurus"])
def test_neighbours_are_of_the_same_kind(zoo, wordvec, table):
    found = json.loads(wordvec("similar", zoo.root, "Van", "--table", table, "-k", 2, "--json"))
    assert len(found) == 2
    assert {row["word"] for row in found} < {"car", "truck", "bus", "motor car"}


@pytest.mark.parametrize("table", ["hybrid", "svd", "thesaurus", "cooccurrence", "distance"])
def test_an_explanation_gives_the_score_and_its_reasons(zoo, wordvec, table):
    first = "feed" if table == "cooccurrence" else "cat"  # No origin occurs near `cat`.
    [(word, score)] = zoo.similar(first, table, 1)
    explained = json.loads(wordvec("explain", zoo.root, first, word, "--table", table, "--json"))
    assert explained["score"] == pytest.approx(score, abs=1e-5)
    reasons = next(
        rows for key, rows in explained.items() if key not in ("table", "words", "score")
    )
    assert table in ("distance", "hybrid") or sum(row["share"] for row in reasons) == pytest.approx(
        score, abs=1e-4
    )
    assert str(next(iter(reasons[0].values()))) in wordvec(
        "explain", zoo.root, first, word, "--table", table
    )


@pytest.mark.parametrize("table", ["hybrid", "thesaurus"])
def test_rare_neighbours_can_be_left_out(zoo, table):
    counts = {row["word"]: row["count"] for row in zoo.table("vocabulary").to_pylist()}
    every = zoo.similar("cat", table, 100)
    floor = min(counts.get(found.word, 0) for found in every[:5]) + 1
    common = [found for found in every if counts.get(found.word, 0) >= floor]
    assert zoo.similar("cat", table, 5, min_count=floor) == common[:5] != every[:5]


def test_examples_come_from_the_tokenised_text(zoo):
    for example in zoo.explain("cat", "dog", examples=2).reasons["examples"]:
        assert len(example["text"].split()) == 5
        assert {example["word"], example["context"]} < set(example["text"].split())


def test_sums_of_words_agree_with_gensim(zoo):
    expected = zoo.vectors("hybrid").to_gensim().most_similar(["cat", "car"], ["dog"], topn=4)
    assert dict(zoo.similar(["cat", "car"], minus="dog", k=4)) == pytest.approx(
        dict(expected), abs=1e-5
    )
    assert zoo.vectors("svd").to_pandas().loc["cat"].tolist() == zoo.vectors("svd")["cat"].tolist()


def test_mistakes_exit_with_2_and_a_remedy(zoo, wordvec, tmp_path):
    assert "Did you mean 'hamster'" in wordvec("similar", zoo.root, "hamstre", exit_code=2)
    assert "Did you mean 'distance'" in wordvec(
        "similar", zoo.root, "cat", "--table", "distanse", exit_code=2
    )
    assert "counts has no neighbours" in wordvec(
        "similar", zoo.root, "cat", "--table", "counts", exit_code=2
    )
    assert "no live build" in wordvec("info", tmp_path, exit_code=2)
    assert "\\x1b[2J" in wordvec("info", tmp_path / "\x1b[2J", exit_code=2)


def test_info(zoo, wordvec):
    facts = json.loads(wordvec("info", zoo.root, "--json"))
    assert facts["tables"]["vocabulary"]["statistics"]["tokens"] == 7500
    assert 0 < facts["tables"]["cooccurrence"]["statistics"]["share_of_head_words_seen"] < 1
    assert f"{zoo.id} live" in wordvec("info", zoo.root)


def test_a_query_loads_neither_spark_nor_the_compiler(zoo):
    script = (
        "import sys, wordvec_spark as wv; wv.load(sys.argv[1]).similar('cat'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, zoo.root], text=True).split()
    assert not {"pyspark", "numba", "pandas", "scipy", "pydantic"} & set(modules)


@given(
    st.lists(
        st.text("ab_ é=1#", min_size=1, max_size=4).filter(lambda w: w == w.strip()),
        min_size=1,
        unique=True,
    ),
    st.lists(st.floats(-(2.0**100), 2.0**100, width=32), min_size=1, max_size=4),
    st.booleans(),
)
def test_exported_vectors_read_back_exactly(tmp_path_factory, words, values, binary):
    words = [*words, "new york", "new_york"]
    path, matrix = (
        tmp_path_factory.getbasetemp() / "vectors",
        np.tile(np.float32(values), (len(words), 1)),
    )
    with open(path, "wb") as file:
        write_word2vec(file, words, matrix, binary)
    theirs, ours = KeyedVectors.load_word2vec_format(path, binary=binary), wv.load_vectors(path)
    assert theirs.index_to_key == ours.words == export_keys(words)
    assert len(set(ours.words)) == len(words)
    assert np.array_equal(theirs.vectors, matrix)
    assert np.array_equal(ours.matrix, matrix)


def test_gloves_format_has_no_header(write):
    vectors = wv.load_vectors(write("glove.txt", "1 0.5 -1\r\nat home 2e-1 3\r\n"))
    assert (vectors.words, vectors["At home"].tolist()) == (
        ["1", "at home"],
        pytest.approx([0.2, 3]),
    )


def test_spacy_loads_the_text_format(zoo, wordvec, tmp_path):
    from spacy.training.initialize import read_vectors

    wordvec("export", zoo.root, "--format", "word2vec", "-o", tmp_path / "vectors.txt")
    matrix, words, _ = read_vectors(tmp_path / "vectors.txt", 0)
    assert np.array_equal(matrix[words.index("motor_car")], zoo.vectors("hybrid")["motor car"])


def test_tsv_keeps_formulas_as_text(build, tmp_path):
    built = build(
        ["counts", "cooccurrence"], '=cmd() "a @b', corpus__tokens="whitespace", counts__window=1
    )
    tables = {}
    for table in ("counts", "cooccurrence"):
        built.export(tmp_path / "a.tsv", "tsv", table)
        tables[table] = list(
            csv.reader((tmp_path / "a.tsv").read_text().splitlines(), delimiter="\t")
        )
    assert tables["counts"][:3] == [
        ["word", "context", "count"],
        ['"a', "'=cmd()", "1"],
        ['"a', "'@b", "1"],
    ]
    assert (
        tables["cooccurrence"][0][1:]
        == [row[0] for row in tables["cooccurrence"][1:]]
        == ['"a', "'=cmd()", "'@b"]
    )


def test_a_failed_export_leaves_the_old_file(zoo, write, tmp_path):
    path = write("rules.txt", "old")
    with pytest.raises(wv.InputError):
        zoo.export(path, "solr", blocked=tmp_path / "missing.csv")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("rules.txt", "old")]


def test_synonym_options(zoo, write, tmp_path):
    def rules(table="svd", **options):
        left_out = zoo.export(tmp_path / "rules.txt", "solr", table, top=3, **options)
        return (tmp_path / "rules.txt").read_text().splitlines(), left_out

    everything, _ = rules(two_way=True)
    assert {"cat, dog", "car, van"} <= set(everything)
    lists = {
        "approved": write("yes.csv", "Car;motor_car\n"),
        "blocked": write("no.csv", "dog,cat\n"),
    }
    listed, left_out = rules(two_way=True, **lists)
    assert set(listed) ^ set(everything) == {"cat, dog", "car, motor car"}
    assert ("cat", "dog", "blocked") in left_out
    assert rules(min_score=1.1)[0] == rules(min_count=10**6)[0] == rules(max_words=1)[0] == []
    assert set(rules("thesaurus", two_way=True, mutual=True)[0]) < set(
        rules("thesaurus", two_way=True)[0]
    )
    assert ("good", "bad", "antonyms") in rules("distance", min_score=-1)[1]


def test_numbers_are_synonyms_only_if_approved(build, write, tmp_path):
    built = build("thesaurus", "in 1998 x\nin 1999 x\nin mm x\nin 2000 x\nso on\n", **NO_FILTERS)
    approved = write("yes.csv", "2000,mm\n")
    left_out = built.export(tmp_path / "rules.txt", "solr", two_way=True, approved=approved)
    assert ("1998", "1999", "numbers") in left_out
    assert (tmp_path / "rules.txt").read_text() == "2000, mm\n"


@pytest.mark.skipif(
    not LUCENE and not os.environ.get("CI"), reason="needs Debian's liblucene8-java"
)
def test_lucene_reads_the_rules_as_meant(build, wordvec, tmp_path):
    text = "".join(
        f"watch {word} tonight\n"
        for word in ("tv", "television", "the", "a,b", "=>", "#x", "c\\", "tv_set")
    )
    built = build("thesaurus", text, corpus__tokens="whitespace", **NO_FILTERS)
    wordvec("export", built.root, "--format", "solr", "--top", 20, "-o", tmp_path / "rules.txt")
    program = os.path.join(os.path.dirname(__file__), "PrintSynonyms.java")
    printed = subprocess.check_output(
        ["java", "-cp", ":".join(LUCENE), program, tmp_path / "rules.txt"], text=True
    )
    terms = ("tv", "television", "tv set")
    assert set(printed.splitlines()) == {f"{a}|{b}" for a in terms for b in terms}
    listed = (tmp_path / "rules.txt.left-out.tsv").read_text()
    assert set(re.findall(r"^tv\t'?(\S+)", listed, re.MULTILINE)) == {
        "the",
        "a,b",
        "=>",
        "#x",
        "c\\",
    }


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("notes", "Prose may end a line with definition\n", "corpus (text)"),
        (
            "a.txt",
            "This is a line of text that has been wrapped at a fixed width and so\n" * 9,
            'documents = "paragraph"',
        ),
        (
            "a.txt",
            "吾輩は猫である名前はまだ無いどこで生れたかとんと見当がつかぬ\n",
            'tokens = "whitespace"',
        ),
        ("a.jsonl", '{"text": "Don’t stop"}\n', "don't | stop"),
        ("a.csv", "Term;Definition\ncat;A pet\n", "dictionary (csv)"),
        (
            "a",
            "1\tRun\trun\tVERB\t_\t_\t0\troot\t_\t_\n2\tfast\t_\tADV\t_\t_\t1\tadvmod\t_\t_\n",
            "advmod(run, fast)",
        ),
        ("a.pdf", "%PDF-1.4", "will not be read: a PDF"),
    ],
    ids=range(7),
)
def test_inspect(wordvec, write, name, content, expected):
    assert expected in wordvec("inspect", write(name, content))
