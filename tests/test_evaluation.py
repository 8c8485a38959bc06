import json
import os
import random
import shutil

import numpy as np
import pytest
from scipy import stats

import wordvec_spark as wv
from tests.samples import ZOO
from wordvec_spark.evaluation import score, senses
from wordvec_spark.formats import judgements
from wordvec_spark.formats.text import Source


def at_angles(**cosines):
    """Vectors with the given cosines to the word `x`."""
    matrix = np.array([[1, 0], *([c, np.sqrt(1 - c * c)] for c in cosines.values())], np.float32)
    return wv.Vectors(["x", *cosines], matrix, "test")


def sense_records(count=30):
    rng = random.Random(0)
    for number in range(count):
        for sense in ("pets", "vehicles"):
            _, verbs, after = (words.split() for words in ZOO[sense])
            yield "jaguar", sense, f"{number} we {rng.choice(verbs)} the Jaguar {rng.choice(after)}"


@pytest.fixture
def yardsticks(write):
    labelled = [
        f"{w}\t{label}\n"
        for group, label in (("praise", "positive"), ("blame", "negative"))
        for w in ZOO[group][0].split()
    ]
    return {
        "similarity": write(
            "<b>pairs.tsv", "cat\tdog\t9\ncar\tvan\t8\ncat\tvan\t2\ncat\tyeti\t1\n"
        ),
        "polarity": write("labels.tsv", "".join(labelled)),
        "examples": write("seeds.tsv", "good\tpositive\nbad\tnegative\n"),
        "senses": write(
            "senses.tsv", "".join("\t".join(record) + "\n" for record in sense_records())
        ),
    }


def test_unknown_words_are_counted_not_dropped(write):
    pairs = write("pairs.csv", "x,a,9\nx,b,7\nx,c,3\nx,yeti,8\n")
    [found] = wv.evaluate(vectors=at_angles(a=0.8, b=0.6, c=0.2), similarity=pairs).scores
    assert (found.value_on_covered, found.covered, found.items, found.unknown) == (
        1.0,
        3,
        4,
        ["yeti"],
    )
    assert found.value == pytest.approx(stats.spearmanr([9, 7, 3, 8], [0.8, 0.6, 0.2, 0.6])[0])
    assert found.interval[0] <= found.value <= found.interval[1]


def test_weighted_statistics_equal_those_of_the_resample():
    rng = np.random.default_rng(0)
    first, second, weights = (
        rng.integers(8, size=40),
        rng.integers(8, size=40),
        rng.integers(3, size=40),
    )
    expected = stats.spearmanr(np.repeat(first, weights), np.repeat(second, weights))[0]
    assert score.spearman(first, second)(weights[None] * 1.0) == pytest.approx([expected])
    precision = score.average_precision(
        np.array([4, 3, 2, 1]), np.array([True, False, True, False])
    )
    assert precision(np.ones((1, 4))) == pytest.approx([(1 + 2 / 3) / 2])


def test_an_example_is_never_a_test_word(write):
    vectors = at_angles(good=1, great=0.9, bad=0, poor=0.1, odd=0.2)
    lists = [
        write("positive-words.txt", "; credits\n\ngood\nGoods\ngreat\nodd\nyeti\n"),
        write("Negative.txt", "BAD\npoor\n"),
    ]
    examples = write("seeds.csv", "Word;Label\ngood;Positive\nbad;NEG\n")
    plain, balanced, *_ = wv.evaluate(vectors=vectors, polarity=lists, examples=examples).scores
    assert (plain.items, plain.covered, plain.baseline) == (4, 3, 0.75)
    assert (plain.value, balanced.value) == pytest.approx((2.5 / 4, (1.5 / 3 + 1) / 2))


@pytest.mark.parametrize("method", ["nearest", "mean"])
def test_senses_follow_the_papers_protocol(method):
    rng = np.random.default_rng(1)
    vectors = wv.Vectors(
        [f"w{n}" for n in range(30)], rng.standard_normal((30, 5), np.float32), "test"
    )
    sides = rng.choice(vectors.words, (24, 2, 5))
    contexts = [
        wv.Context("t", "ab"[n % 2], " ".join(s[0]), "w0", " ".join(s[1]))
        for n, s in enumerate(sides)
    ]
    sums = np.array([sum(vectors[word] for word in (*s[0][-3:], *s[1][:3])) for s in sides])
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    drawing = np.random.default_rng(0)
    examples = [drawing.permutation(np.arange(sense, 24, 2))[:4] for sense in (0, 1)]
    pool = np.max if method == "nearest" else np.mean
    tested = [n for n in range(24) if n not in np.concatenate(examples)]
    right = [np.argmax([pool(sums[own] @ sums[n]) for own in examples]) == n % 2 for n in tested]
    protocol = wv.Protocol(method=method, window=3, examples=4, draws=1)
    [found] = senses.score_senses(vectors, contexts, [protocol])
    assert (found.value, found.items) == (pytest.approx(np.mean(right)), 16)


def test_repeated_contexts_count_once_and_rare_senses_on_request():
    contexts = [wv.Context("t", sense, str(n), "t", "") for n, sense in enumerate("aaabbbcc")]
    assert len(senses.tested_contexts(contexts * 2, all_senses=False)) == 6
    assert len(senses.tested_contexts(contexts, all_senses=True)) == 8


def test_every_table_is_scored_beside_outside_vectors(zoo, yardsticks, wordvec, tmp_path):
    zoo.export(tmp_path / "outside.bin", "word2vec-binary", "svd")
    options = [part for name, path in yardsticks.items() for part in (f"--{name}", path)]
    result = json.loads(
        wordvec(
            "evaluate",
            zoo.root,
            *options,
            "--vectors",
            tmp_path / "outside.bin",
            "--json",
            "--sweeps",
        )
    )
    values = {}
    for found in result["scores"]:
        values.setdefault(found["system"], []).append(found["value"])
    assert list(values) == ["outside.bin", "hybrid", "svd", "cooccurrence", "distance"]
    assert values["outside.bin"][:-1] == values["svd"][:-1]
    assert values["svd"][1:] == [1.0] * 6
    assert [sweep["figure"] for sweep in result["sweeps"]] == [3, 4, 6]
    assert "niwa-nitta-1994" in wordvec("evaluate", zoo.root)


def test_several_builds_give_the_corpus_size_figure(zoo, build, yardsticks):
    small = build("cooccurrence", "we feed the cat\nwe park the car\n")
    sweeps = wv.evaluate(
        [small, zoo], tables=["cooccurrence"], senses=yardsticks["senses"], sweeps=True
    ).sweeps
    assert [tokens for tokens, _ in sweeps[1].series["cooccurrence"]] == [8, 7500]
    assert (sweeps[1].figure, list(sweeps[0].series)) == (5, ["out: cooccurrence"])


def test_the_classifiers_label_new_data(zoo, yardsticks, write, wordvec):
    asked = write(
        "new.jsonl",
        '{"word": "jaguar", "text": "Park [[jaguars]] here"}\n{"word": "jaguar", "text": "the jaguar sleeps"}\n{"word": "jaguar", "text": "qq jaguar"}',
    )
    labels = json.loads(wordvec("senses", zoo.root, yardsticks["senses"], asked, "--json"))
    assert [label["sense"] for label in labels] == ["vehicles", "pets", None]
    grown = json.loads(
        wordvec(
            "lexicon",
            zoo.root,
            "--positive",
            "good",
            "--negative",
            "bad",
            "-k",
            3,
            "--table",
            "svd",
            "--json",
        )
    )
    assert {entry["word"] for entry in grown if entry["label"] == "positive"} == {
        "great",
        "fine",
        "nice",
    }
    assert {entry["word"] for entry in grown if entry["label"] == "negative"} == {
        "awful",
        "poor",
        "nasty",
    }


def test_the_thesaurus_has_its_own_yardsticks(build, write):
    from tests.samples import NO_FILTERS, conllu

    def sentences(pairs):
        return conllu(
            *(
                f"{pair.split('-')[0]}/VERB/0/root {pair.split('-')[1]}/NOUN/1/obj"
                for pair in pairs.split()
            )
        )

    seen = "drink-tea drink-coffee drink-milk drive-car drive-van drive-bus brew-coffee park-van"
    built = build(trees=sentences(seen), thesaurus__method="lin98", **NO_FILTERS)
    found = wv.evaluate(
        built,
        gold=write("gold.csv", "tea,coffee\nyeti,bigfoot\n"),
        entailment=write("judged.csv", "tea,milk,true\ntea,van,false\ntea,coffee,false\n"),
        held_out=write("held.conllu", sentences("brew-tea park-car park-milk drink-tea")),
    )
    values = {found.metric: found.value for found in found.scores}
    assert values["error"] == pytest.approx(1 / 3)
    assert values["precision at 10"] == pytest.approx(2 / 40)
    assert values["average precision"] == 1
    assert values["common-feature rank ratio"] == pytest.approx(1.5)


@pytest.mark.parametrize(
    "content",
    [
        "# Credits\n# Word 1\tWord 2\tHuman (mean)\nold\tnew\t1.5\nnan\tnull\t9\n",
        ",word1,word2,similarity\n0,old-j,new-j,1.5\n1,nan-n,null-n,9.0\n",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\nold\tnew\tA\t1.5\t2\nnan\tnull\tN\t9\t3\n",
        "old new 1.5\nnan null 9\n",
        "old\tnew\tV\t1.5\tANTONYMS\nnan\tnull\tV\t9\tNONE\n",
        "\ufeffMy pairs;;\r\n;;\r\nWord 1;Word 2;Score\r\nold;new;1,5\r\n;;\r\nnan;null;9\r\n",
        "Wort A;Wort B;Wert\nold;new;1,5\nnan;null;9\n",
    ],
)
def test_similarity_files_as_they_are_published(write, content):
    assert judgements.read_similarity(Source(write("a.csv", content))) == [
        ("old", "new", 1.5),
        ("nan", "null", 9),
    ]


def test_senseval_xml(write):
    content = '<corpus><lexelt item="line-n"><instance><answer senseid="cord"/><context><wf>a</wf> <head><wf>lines</wf></head> b</context></instance></lexelt></corpus>'
    assert judgements.read_contexts(Source(write("a.xml", content))) == [
        ("line", "cord", "a ", "lines", " b")
    ]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--similarity", "a\tb\tn/a\nc\td\t1\n", ":1: two words and a score"),
        ("--similarity", "a\tb\t1\nc\td\thigh\n", ":2: two words and a score"),
        (
            "--polarity",
            "word,label\na,positive\nb,neutral\n",
            ":3: a word and 'positive' or 'negative'",
        ),
        ("--senses", "word,sense,text\nbank,shore,no such word\n", ":2: 'bank' is not in the text"),
        (
            "--senses",
            "<corpus>\n<instance><context>a</context></instance></corpus>",
            ":2: an instance needs",
        ),
        ("--vectors", "2 2\na 1 2\nb 1\n", ":3: a word and 2 numbers"),
        ("--vectors", "3 2\na 1 2\n", ":1: 3 vectors are announced, but 1 follow"),
    ],
)
def test_faults_name_file_line_and_cause(zoo, wordvec, write, option, content, message):
    assert f"faulty.txt{message}" in wordvec(
        "evaluate", zoo.root, option, write("faulty.txt", content), exit_code=2
    )


@pytest.mark.skipif(
    not shutil.which("chromedriver") and not os.environ.get("CI"), reason="needs Chromium"
)
def test_the_report_in_a_browser(yardsticks, tmp_path):
    from selenium import webdriver

    hostile = "<img/src=x/onerror=document.title=1>"
    words = [hostile, "cat", "dog", "good", "bad", "nice", "poor", "feed", "drive"]
    vectors = wv.Vectors(
        words, np.random.default_rng(0).random((9, 4), np.float32), "</svg><script>"
    )
    wv.evaluate(vectors=vectors, sweeps=True, **yardsticks).write_report(tmp_path / "report.html")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in quiet.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get((tmp_path / "report.html").as_uri())
        assert browser.title == "Word vectors compared"
        assert not browser.find_elements("css selector", "script, img, link, td b")
        assert hostile in browser.find_element("id", "neighbours").text
        assert "<b>pairs.tsv" in browser.find_element("id", "scores").text
        lines = browser.find_elements("css selector", "svg polyline")
        assert [line.size["width"] > 100 for line in lines] == [
            True,
            False,
            True,
        ]  # One example pair.
