import re
from pathlib import Path

import pytest

import wordvec_spark as wv
from wordvec_spark import files
from wordvec_spark.config import parse_assignments, setting_names

ROOT = Path(__file__).parent.parent


def test_all_mistakes_are_reported_at_once(write):
    path = write(
        "a.toml",
        '[corpus]\nmin_cont = 1\ntop_k = 3\nencoding = "x"\n[counts]\nwindow = 1001\n[origins]\nwords = ["cat", "dog", "Cat"]',
    )
    with pytest.raises(wv.InputError) as raised:
        wv.Config.from_file(path)
    for part in (
        "a.toml",
        "'corpus.min_count'?",
        "'thesaurus.top_k'?",
        "'x' is not a text encoding",
        "equal to 1000",
        "'cat' is listed 2 times",
    ):
        assert part in str(raised.value)


def test_paths_are_relative_to_the_file(write, tmp_path):
    config = wv.Config.from_file(
        write("conf/a.toml", '\ufeffout = "../out"\r\n[corpus]\r\npaths = "text"\r\n')
    )
    assert (config.out, config.corpus.paths) == (f"{tmp_path}/out", (f"{tmp_path}/conf/text",))
    with pytest.raises(wv.InputError, match=r"b\.toml: .*line 2"):
        wv.Config.from_file(write("b.toml", "\nout = \n"))


def test_assignments():
    changes = parse_assignments(["counts.window=3", "counts.side=left", 'origins.words=["a=b"]'])
    config = wv.Config().with_settings(changes)
    assert (config.counts.window, config.counts.side, config.origins.words) == (3, "left", ("a=b",))
    for mistake in ("counts.window", "origins.words=[a]", "counts.window=true", "count.window=1"):
        with pytest.raises(wv.UsageError):
            wv.Config().with_settings(parse_assignments([mistake]))


@pytest.mark.parametrize("uri", ["s3://KEY:SEC/RET@bucket/a", "s3a://bucket/a?secret_key=SECRET"])
def test_credentials_in_a_path_are_refused_without_being_repeated(uri):
    with pytest.raises(wv.UsageError) as raised:
        files.resolve(uri)
    assert "SEC" not in str(raised.value)


@pytest.mark.parametrize("path", sorted(ROOT.glob("conf/*.toml")), ids=lambda path: path.name)
def test_the_example_files_load(path):
    assert wv.Config.from_file(path).model_fields_set


def test_the_manual_lists_every_setting_with_its_default():
    listed = dict(
        re.findall(
            r"^\| `([a-z_.]+)` \| ?(.*?) ?\|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE
        )
    )
    assert list(listed) == setting_names()
    defaults = [
        f"{name}={value.strip('`')}" for name, value in listed.items() if value.startswith("`")
    ]
    assert (
        wv.Config().with_settings(parse_assignments(defaults)).model_dump()
        == wv.Config().model_dump()
    )
