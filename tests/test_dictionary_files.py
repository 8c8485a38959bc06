import gzip
import json
import string

import pytest

import wordvec_spark as wv
from wordvec_spark.formats.dictionaries import find_dictionaries, read_dictionary
from wordvec_spark.formats.text import Source

EXPECTED = [("cat", 'a pet, "small"; furry'), ("null", "nothing")]


def definitions(dictionary):
    return [
        (word, s.definition)
        for s in dictionary.senses
        if s.definition is not None
        for word in s.words
    ]


def links(dictionary):
    senses = dictionary.senses
    return {(s.words[0], kind, senses[target].words[0]) for s in senses for kind, target in s.links}


FORMS = {
    "a.tsv": 'cat\ta pet, "small"; furry\nnull\tnothing\n',
    "a.txt": '# My glossary\n\nCat \t a pet, "small"; furry\r\n\t\r\nNULL\tnothing',
    "a.csv": 'cat,"a pet, ""small""; furry"\nnull,nothing\n',
    "spaced.csv": 'Glossary\n\ncat, "a pet, ""small""; furry"\nnull, nothing\n',
    "excel.csv": '\ufeffGlossary 2024;;\r\n;;\r\nNo;Meaning;Term\r\n1;"a pet,\r\n""small""; furry";Cat\r\n;;\r\n2;nothing;null\r\n',
    "quoted.tsv": '"word"\t"definition"\n"cat"\t"a pet, ""small""; furry"\n"null"\t"nothing"\n',
    "a.json": json.dumps(dict(EXPECTED)),
    "lists.json": json.dumps({word: [text] for word, text in EXPECTED}, indent=1),
    "records.json": json.dumps([{"Term": word, "Definition": text} for word, text in EXPECTED]),
    "wrapped.json": json.dumps(
        {"version": 1, "entries": [{"word": w, "gloss": t} for w, t in EXPECTED]}
    ),
    "a.jsonl": "\n".join(
        json.dumps({"word": w, "pos": "noun", "definition": t}) for w, t in EXPECTED
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_glossary_gives_the_same_entries(write, name):
    assert definitions(read_dictionary(Source(write(name, FORMS[name])))) == EXPECTED


def test_rows_that_look_like_a_header_or_another_separator_are_entries(write):
    entries = [*((word, "one; two") for word in "abcde"), ("word", "meaning")]
    for count in (5, 6):
        path = write("a.csv", "".join(f"{word},{text}\n" for word, text in entries[:count]))
        assert definitions(read_dictionary(Source(path))) == entries[:count]


def test_quotation_marks_in_plain_tsv_are_text(write):
    read = read_dictionary(Source(write("a.tsv", 'a\t"so" called\nb\t"open\nc\tlast\n')))
    assert definitions(read) == [("a", '"so" called'), ("b", '"open'), ("c", "last")]


def test_wiktextract(write):
    sense = {
        "glosses": ["Of weather.", "Not warm."],
        "examples": [{"text": "no"}],
        "antonyms": [{"word": "hot"}],
    }
    entries = [
        {"word": "kalt", "lang_code": "de", "senses": [{"glosses": ["cold"]}]},
        {"title": "Cold", "redirect": "cold"},
        {
            "word": "cold",
            "lang_code": "en",
            "etymology_text": "no",
            "senses": [sense],
            "synonyms": [{"word": "icy"}],
        },
    ]
    path = write("a.jsonl", "\n".join(map(json.dumps, entries)))
    english = read_dictionary(Source(path))
    assert definitions(english) == [("cold", "Not warm.")]
    assert links(english) == {("cold", "antonym", "hot"), ("cold", "synonym", "icy")}
    assert definitions(read_dictionary(Source(path), language="de")) == [("kalt", "cold")]
    assert definitions(read_dictionary(Source(write("b.jsonl", json.dumps(entries[0]))))) == [
        ("kalt", "cold")
    ]
    with pytest.raises(wv.InputError, match="several languages"):
        read_dictionary(Source(path), language="fi")


def test_wordnet_database(write, tmp_path):
    write("wn/README", "Not a dictionary.")
    write("wn/index.noun", "cat n 2 0 2 0 00000020 00000010\n")
    write(
        "wn/data.noun",
        "  1 The licence\n"
        '00000010 05 n 02 Cat 0 house_cat 0 001 @ 00000020 n 0000 | (zoology) a pet; "a fat cat"  \n'
        "00000020 05 n 01 cat 0 001 ~ 00000010 n 0000 | any feline  \n",
    )
    write(
        "wn/data.adj",
        "00000010 00 s 01 fat(p) 0 001 ! 00000020 a 0101 | wide\n00000020 00 a 01 thin 0 000 | narrow\n",
    )
    [folder], listing = find_dictionaries([str(tmp_path / "wn")])
    assert len(listing.found) == 3
    read = read_dictionary(Source(folder))
    assert definitions(read)[:4] == [
        ("cat", "a pet"),
        ("house cat", "a pet"),
        ("cat", "any feline"),
        ("fat", "wide"),
    ]
    assert read.senses[0].ranks == [2, 1]
    assert links(read) == {("cat", "hypernym", "cat"), ("fat", "antonym", "thin")}


def test_wn_lmf(write):
    entries = "".join(
        f'<LexicalEntry><Lemma writtenForm="{word}"/><Sense id="{word}" synset="{synset}">{inner}</Sense></LexicalEntry>'
        for word, synset, inner in (
            ("Joy", 1, '<SenseRelation relType="antonym" target="woe"/>'),
            ("glee", 1, ""),
            ("woe", 2, ""),
        )
    )
    synsets = '<Synset id="1"><Definition>fun &amp; cheer</Definition><Example>no</Example></Synset><Synset id="2"><Definition>grief</Definition></Synset>'
    read = read_dictionary(
        Source(write("a.xml.gz", gzip.compress(f"<L>{entries}{synsets}</L>".encode())))
    )
    assert definitions(read) == [("joy", "fun & cheer"), ("glee", "fun & cheer"), ("woe", "grief")]
    assert links(read) == {("joy", "antonym", "woe")}


def test_dictd_layouts(write):
    articles = {
        ("00-database-short",): b"00-database-short\n   A test\n",
        ("Mound", "Mound", "Mound ant"): b"Mound \\Mound\\ (mound), n. [From {Mount}; cf. [ae]t.]\n"
        b'   1. (Geol.) A heap of earth; as, a high mound. [Obs.] "A green\n      mound." --Anon.\n\n'
        b"            A quoted verse.  --Anon.\n\n   2. A prim[ae]val bank \x92.\n      [1913 Webster]\n\n"
        b"   Syn: To pile; hill.\n\n   {Mound ant} (Zool.), an ant that builds.\n",
        (
            "cold",
        ): b'cold\n    adj 1: not warm; "cold\n      tea" [syn: {cold}, {icy}] [ant: {hot}]\n    2: aloof\n',
        (
            "cpu",
        ): b"central unit\nCPU\n\n   <hardware> /C-P-U/ The {processor}.\n\n   (1999-01-01)\n",
    }
    digits, index, at = string.ascii_uppercase + string.ascii_lowercase + "0123456789+/", "", 0
    for words, article in articles.items():
        place = "\t".join(digits[n // 64] + digits[n % 64] for n in (at, len(article)))
        index += "".join(f"{word}\t{place}\n" for word in words)
        at += len(article)
    write("a.dict.dz", gzip.compress(b"".join(articles.values())))
    source = Source(write("a.index", index))
    read = read_dictionary(source)
    assert definitions(read) == [
        ("mound", "A heap of earth"),
        ("mound", "A primaeval bank \ufffd"),
        ("mound ant", "an ant that builds"),
        ("cold", "not warm"),
        ("cold", "aloof"),
        ("cpu", "The processor."),
    ]
    assert {link[1:] for link in links(read)} == {
        ("synonym", "pile"),
        ("synonym", "hill"),
        ("synonym", "icy"),
        ("antonym", "hot"),
    }
    assert source.problems == {"replaced_bytes": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "cat\tnoun\ta pet\ndog\tnoun\ta pet\n", ":1: cannot tell which columns.*header"),
        ("a.csv", "word,definition\ncat,a pet\ndog,a pet, loyal\n", ":3: 3 cells"),
        ("a.csv", "word,definition\n,a pet\n", ":2: a definition without a word"),
        ("a.json", '{\n"cat": "a pet",\n}', r"a\.json:\d: not valid JSON"),
        ("a.xml", '<!DOCTYPE a [\n<!ENTITY x "y">]><a>&x;</a>', ":2: declares the entity 'x'"),
        ("a.xml", "<a>" * 101, "nested deeper than 100"),
        ("a.xml", "<a>\n<b></a>", ":2: not well-formed"),
        ("a.index", "cat\tA\tB\n", "no .dict.dz or .dict file"),
        ("a.tsv", "a small pet\tcat\na loyal pet\tdog\n", ":1: cannot tell which columns"),
        ("a.tsv", "cat\ta pet\ndog a very loyal pet\n", ":2: .*Is a separator missing"),
        ("a.csv", "", "no definitions"),
    ],
)
def test_faults_name_file_line_and_cause(write, name, content, message):
    with pytest.raises(wv.InputError, match=message):
        read_dictionary(Source(write(name, content)))
