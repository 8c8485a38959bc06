import bz2
import gzip
import json
import lzma
import os
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordvec_spark as wv
from wordvec_spark.formats import corpus, text
from wordvec_spark.formats.listing import list_files
from wordvec_spark.formats.text import Source

EXPECTED = [["Red", "fox,", "café"], ["null"]]
PLAIN = "Red fox, café\nnull\n"


def documents(*sources, **options):
    chunks = [
        chunk
        for source in sources
        for chunk in corpus.read_corpus(source, corpus.Options(**options))
    ]
    return [
        words for part in b"".join(chunks).split(corpus.END) if (words := part.decode().split())
    ]


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, row_group_size=1)
    return sink.getvalue().to_pybytes()


FORMS = {
    "a.txt": PLAIN,
    "windows.txt": "\ufeffRed fox, café\r\n\r\nnull",
    "mac.txt": "Red fox, café\rnull\r",
    "a.GZ": gzip.compress(PLAIN[:5].encode()) + gzip.compress(PLAIN[5:].encode()),
    "a.bz2": bz2.compress(PLAIN.encode()),
    "a.xz": lzma.compress(PLAIN.encode()),
    "a.zstd": pa.compress(PLAIN.encode(), "zstd", asbytes=True),
    "misnamed.txt": gzip.compress(PLAIN.encode()),
    "a.jsonl": '{"text": "Red fox,\\ncaf\\u00e9"}\r\n\r\n{"text": null}\n{"Text": "null"}',
    "wiki_00": '<doc id="1" title="x">\nRed\n\nfox, café\n</doc>\n<doc id="2">\nnull\n</doc>\n',
    "wiki_01": '{"id": 1, "text": "Red fox, café"}\n{"id": 2, "text": "null"}\n',
    "a.csv": 'id,text\n1,"Red fox,\ncafé"\n2,null\n',
    "excel.csv": "\ufeffMy notes;\r\n;\r\nID;Text \r\n1;Red fox, café\r\n;\r\n2;null\r\n",
    "column.csv": 'text\n"Red fox, café"\nnull\n',
    "a.tsv.gz": gzip.compress("text\tid\nRed fox, café\t1\nnull\t2\n".encode()),
    "a.parquet": parquet(id=[1, 2, 3], text=["Red fox, café", None, "null"]),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_documents(write, name):
    assert documents(Source(write(name, FORMS[name]))) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(write, encoding):
    path = write("a.txt", PLAIN.encode(encoding))
    with pytest.raises(wv.InputError, match=rf'a\.txt:1: .*corpus\.encoding.*"{encoding}"'):
        documents(Source(path, "corpus"))
    assert documents(Source(path, encoding=encoding)) == EXPECTED


def test_documents_and_columns_can_be_chosen(write):
    source = Source(write("a.txt", "a\r\nb\r\n \r\nc\r\n"))
    assert documents(source, documents="paragraph") == [["a", "b"], ["c"]]
    assert documents(source, documents="file") == [["a", "b", "c"]]
    source = Source(write("b.csv", "title,body\nx,y\n"))
    assert documents(source, text_column="body") == [["y"]]
    assert documents(source, format="text") == [["title,body"], ["x,y"]]


@given(
    st.lists(
        st.sampled_from(["a", "é", " ", "\n", "\r\n", "\r", "\t"]), min_size=1, max_size=30
    ).map("".join),
    st.sampled_from(["line", "paragraph", "file", "jsonl", "wiki", "parquet"]),
    st.data(),
)
def test_a_file_can_be_split_at_any_bytes(tmp_path_factory, content, kind, data):
    parts = content.split("\t")
    encoded = {
        "jsonl": "".join(json.dumps({"text": part}) + "\r\n" for part in parts).encode(),
        "wiki": "".join(f'<doc id="1">\n{part}\n</doc>\n' for part in parts).encode(),
        "parquet": parquet(text=parts),
    }.get(kind, content.encode())
    path = tmp_path_factory.getbasetemp() / "split"
    path.write_bytes(encoded)
    options = {"documents": kind} if kind in ("paragraph", "file") else {}
    cuts = sorted({0, len(encoded), *data.draw(st.lists(st.integers(0, len(encoded))))})
    ranges = [Source(str(path), start=start, stop=stop) for start, stop in pairwise(cuts)]
    whole = documents(Source(str(path)), **options)
    assert documents(*ranges, **options) == whole
    assert documents(Source(str(path)), chunk_bytes=3, **options) == whole


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"ok\nok\ncaf\xe9\n", r"a\.txt:3: not UTF-8 \(byte 0xE9\)"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', r"a\.jsonl:2: not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n' + "[" * 100_000, ":2: the JSON is nested too deeply"),
        ("a.jsonl", '{"texts": "a"}', ":1: no 'text' among 'texts'. Set corpus.text_column"),
        ("a.json", '[\n{"text": "a"}\n]', "not JSON Lines"),
        ("a.csv", "id,body\n1,a\n", "no column is headed 'text'"),
        ("a.csv", "id,text\n1,a\n2,b,c\n", ":3: 3 cells where 2 are expected"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', ":3: a quotation mark"),
        ("a.gz", gzip.compress(b"words " * 999)[:-9], "gzip data is truncated"),
        ("a.xz", lzma.compress(b"words " * 999)[:-9], "xz data is truncated"),
        ("a.parquet", parquet(text=[1]), "holds int64, not text"),
        ("a.txt", "%PDF-1.7 ...", "a PDF, not text"),
        ("a.txt", "1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n", "--parsed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_faults_name_file_line_and_cause(write, name, content, message):
    with pytest.raises(wv.InputError, match=message):
        documents(Source(write(name, content), "corpus"))


def test_comment_marks_are_text(write):
    assert documents(Source(write("a.md", "# " * 99))) == [["#"] * 99]


def test_bad_records_can_be_skipped_and_counted(write):
    source = Source(
        write("a.jsonl", '{"text": "a"}\n{"te\n[]\n{"text": "b"}'), skip_bad_records=True
    )
    assert documents(source) == [["a"], ["b"]]
    assert source.problems == {"bad_records": 2}


def test_a_record_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(text, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(wv.InputError, match=":2: a line is longer than the limit of 1 MiB"):
        documents(
            Source(write("a.jsonl", '{"text": "a"}\n{"text": "' + "b" * (2 << 20))), chunk_bytes=99
        )


def test_patterns(write, tmp_path):
    paths = [write(name, "a") for name in ("[x]/a.txt", "[x]/deep/b.txt", "[x]/c.md")]

    def listed(*patterns):
        return [entry.path for entry in list_files([f"{tmp_path}/[x]/{p}" for p in patterns]).found]

    assert listed("*.txt", "a.txt") == paths[:1]
    assert listed("**/*.txt") == paths[:2]
    with pytest.raises(wv.InputError, match="matches no file"):
        listed("*.csv")


def test_any_name_is_read_and_what_is_not_is_listed(build, write, tmp_path):
    names = ["_a.txt", ".b", "c [1] *?.txt", "sub/é %20:#.txt", os.fsdecode(b"\xe9.txt")]
    for name in names:
        write(f"text/{name}", "word")
    skipped = [
        write(f"text/{name}", content)
        for name, content in (("a.pdf", "%PDF-1.7"), ("_SUCCESS", ""), (".git/x", "no"))
    ]
    (tmp_path / "text/sub/loop").symlink_to(tmp_path / "text")
    built = build("vocabulary", corpus=tmp_path / "text")
    assert built.table("vocabulary").to_pylist() == [{"id": 0, "word": "word", "count": len(names)}]
    assert set(built.manifest.skipped) == {
        *skipped[:2],
        f"{tmp_path}/text/.git",
        f"{tmp_path}/text/sub/loop",
    }


def test_wrong_inputs_are_refused(build, write, tmp_path):
    with pytest.raises(wv.InputError, match=r"a\.xlsx: a zip archive, or a spreadsheet"):
        build("vocabulary", corpus=write("a.xlsx", "PK\x03\x04"))
    with pytest.raises(wv.InputError, match="the corpus is empty"):
        build("vocabulary", "\n...\n")
    with pytest.raises(wv.UsageError, match="inside the corpus folder"):
        build("vocabulary", corpus=tmp_path)


def test_earlier_output_is_never_input(build, write, tmp_path):
    build("vocabulary", corpus=write("text/a.txt", "word"), out=tmp_path / "text/old")
    for path in (tmp_path / "text", tmp_path / "text/**"):
        assert build("vocabulary", corpus=path).table("vocabulary").num_rows == 1
