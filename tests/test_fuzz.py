"""Damaged files must give a result or an InputError. CI runs this with numba's bounds checks on."""

import os
import random
from contextlib import suppress

import pytest

from tests import test_corpus_files, test_dictionary_files
from tests.samples import conllu
from wordvec_spark import InputError, kernels
from wordvec_spark.formats import corpus, embeddings, judgements
from wordvec_spark.formats.conll import read_trees
from wordvec_spark.formats.dictionaries import read_dictionary
from wordvec_spark.formats.text import Source

ROUNDS = int(os.environ.get("WORDVEC_TEST_FUZZ_ROUNDS", 60))
SPLICES = [
    *(bytes([byte]) for byte in b'\t\n\r "\\,;#0129-._<>/{}[]|\0\xc3\xff'),
    b"9" * 30,
    b"null",
    b"\n\n",
]


def read_text(source):
    with suppress(corpus.NotACorpusError):
        for chunk in corpus.read_corpus(source, corpus.Options(chunk_bytes=16)):
            kernels.tokens.tokenize(chunk)


def read_wordnet(source):
    read_dictionary(Source(os.path.dirname(source.path)))


def read_articles(source):
    index = source.path.replace(".dict", ".index")
    with open(index, "w") as file:
        file.write("a\tA\tBA\n")
    read_dictionary(Source(index))


def read_index(source):
    with open(source.path.replace(".index", ".dict"), "w") as file:
        file.write("a\n  text\n" * 9)
    read_dictionary(source)


TREES = conllu(
    "it/PRON/2/nsubj be/AUX/0/root hot/ADJ/2/acomp in/ADP/2/prep town/NOUN/4/pobj park/NOUN/5/conj",
    "run/VERB/0/root in/ADP/3/case town/NOUN/1/obl",
)
SEEDS = [
    *((read_text, *form) for form in test_corpus_files.FORMS.items()),
    *((read_dictionary, *form) for form in test_dictionary_files.FORMS.items()),
    (lambda source: list(read_trees(source)), "a.conllu", TREES),
    (read_wordnet, "data.noun", '00000010 05 n 02 a 0 b 0 001 @ 00000010 n 0000 | (x) a; "b"\n'),
    (
        read_articles,
        "a.dict",
        "A \\A\\ (a), n. [x]\n   1. (B) b; as, c. --D.\n\n   Syn: e.\n\n   {A b}, f.\n" * 2,
    ),
    (read_index, "a.index", "a\tA\tJ\nb\tJ\tJ\n"),
    (
        read_dictionary,
        "a.xml",
        '<L><Lemma writtenForm="a"/><Sense id="a" synset="1"/><Synset id="1"><Definition>b</Definition></Synset></L>',
    ),
    (judgements.read_similarity, "a.csv", "a,b,1\nc,d,2.5\n"),
    (judgements.read_polarity, "a.csv", "word;label\na;positive\n"),
    (judgements.read_contexts, "a.jsonl", '{"word": "a", "sense": 1, "text": "b [[a]]"}\n'),
    (
        judgements.read_contexts,
        "a.xml",
        '<c><instance><answer senseid="1"/><context>a <head>b</head></context></instance></c>',
    ),
    (embeddings.read_vectors, "a.txt", "2 2\na 1 2\nb 3 4\n"),
    (embeddings.read_vectors, "a.bin", b"1 2\na \0\0\x80?\0\0\0@\n"),
]


@pytest.mark.parametrize(("reader", "name", "content"), SEEDS, ids=[seed[1] for seed in SEEDS])
def test_damage_is_survived(write, reader, name, content):
    rng, refused = random.Random(name), 0
    reader(Source(write(name, content)))
    for _ in range(ROUNDS):
        damaged = bytearray(content if isinstance(content, bytes) else content.encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(damaged) + 1)
            damaged[at : at + rng.choice([0, 1, 1, 1, 5, 999])] = rng.choice([b"", *SPLICES])
        try:
            reader(Source(write(name, bytes(damaged))))
        except InputError:
            refused += 1
    assert refused > 0


def test_the_tokeniser_survives_any_bytes():
    rng = random.Random(0)
    for _ in range(20 * ROUNDS):
        ids, words = kernels.tokens.tokenize(
            bytes(rng.choices(b"a1.' \x80\xbf\xc2\xe0\xe2\xf0\xf4\xff", k=rng.randrange(20)))
        )
        assert ids.max(initial=-1) < len(words)
