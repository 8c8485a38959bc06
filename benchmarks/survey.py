"""Every feature through every interface, as whole processes, each beside a peer or a baseline."""

import shutil
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import click

from benchmarks.harness import (
    WORDVEC,
    evaluation_files,
    markdown_row,
    measure,
    median_of,
    wait_for_class_archive,
)
from benchmarks.shapes import write_shapes
from benchmarks.text import tokenised_lines
from wordvec_spark.demo import demo_config

_PYTHON = [sys.executable, "-c"]
_ROOT = Path(__file__).parent.parent
_BUILD = """
import sys, wordvec_spark as wv
options = {}
for name, value in (argument[2:].split("=", 1) for argument in sys.argv[1:]):
    options.setdefault(name, []).append(value)
wv.build(out=options.pop("out")[0], **options)
"""
_BUILDERS = {
    "command": [*WORDVEC, "build"],
    "Python": [*_PYTHON, _BUILD],
    "submit.sh": [_ROOT / "submit.sh", "--"],
    "submit.sh with the local profile": [
        _ROOT / "submit.sh",
        *("--properties-file", _ROOT / "conf/local.properties", "--"),
    ],
}
_EMPTY_JOB = """
from pyspark import SparkConf, SparkContext
loopback = [(f"spark.driver.{key}", "127.0.0.1") for key in ("host", "bindAddress")]
context = SparkContext(conf=SparkConf().setAll([*loopback, ("spark.ui.enabled", "false")]))
context.parallelize([0], 1).map(abs).collect()
context.stop()
"""
_GENSIM = """
import sys
from gensim.models import KeyedVectors
v = KeyedVectors.load_word2vec_format(sys.argv[1], binary=True)
"""
_LOAD = "import sys, wordvec_spark as wv; b = wv.load(sys.argv[1])\n"
_SHAPE_SHARDS = 10


@dataclass(frozen=True)
class Bench:
    data: Path
    wordnet: str
    dictd: Path
    work: Path
    runs: int

    @property
    def full(self):
        return self.work / "full"

    def build(self, *arguments, interface="command", out=None, runs=None):
        def attempt(out=out or self.work / "out"):
            shutil.rmtree(out, ignore_errors=True)
            return measure([*_BUILDERS[interface], f"--out={out}", *arguments])

        return median_of(runs or self.runs, attempt)

    def run(self, *command):
        return median_of(self.runs, lambda: measure(command))


def tiny(bench):
    """Five lines of text and three definitions."""
    text, glossary, job = (bench.work / name for name in ("tiny.txt", "tiny.csv", "empty.py"))
    text.write_text("a b c d e f g\n" * 5)
    glossary.write_text("a,b c\nb,c\nc,a\n")
    job.write_text(_EMPTY_JOB)
    inputs = [f"--corpus={text}", f"--dictionary={glossary}"]
    bench.build(*inputs, runs=1)  # A machine compiles the kernels once.
    wait_for_class_archive()
    submit = metadata.distribution("pyspark").locate_file("pyspark/bin/spark-submit")
    for interface in _BUILDERS:
        empty = bench.run(submit if "submit" in interface else sys.executable, job)
        for name, only in (("`counts`", ["--only=counts"]), ("all tables", [])):
            ours = bench.build(*inputs, *only, interface=interface)
            yield f"{name}, {interface}", ours, "an empty PySpark job", empty


def corpora(bench):
    """`--only counts` on the first ten shards, in other shapes and with other settings."""
    shards = sorted((bench.data / "wikipedia").iterdir())
    lines = (line[:-1] for shard in shards[:_SHAPE_SHARDS] for line in tokenised_lines(shard))
    shapes = write_shapes(list(lines), bench.work / "shapes")
    _, plain = next(shapes)
    base = bench.build(f"--corpus={plain}", "--only=counts")
    for name, path in shapes:
        yield name, bench.build(f"--corpus={path}", "--only=counts"), "plain text", base
    for setting in ("corpus.lemmatize", "corpus.deduplicate", "phrases.find"):
        ours = bench.build(f"--corpus={plain}", "--only=counts", f"--set={setting}=true")
        yield f"`{setting}`", ours, "plain text", base
    [speeches] = demo_config().corpus.paths
    size, sample = sum(f.stat().st_size for f in Path(speeches).iterdir()), bench.work / "like.txt"
    with plain.open("rb") as file:
        sample.write_bytes(file.read(size) + file.readline())
    ours, base = (bench.build(f"--corpus={path}") for path in (speeches, sample))
    yield "Speeches, all tables", ours, "as much Wikipedia", base


def dictionaries(bench):
    """`--only distance`."""
    base = bench.build(f"--dictionary={bench.wordnet}", "--only=distance")
    for name, path in (
        ("GCIDE, dictd", bench.dictd / "gcide.index"),
        ("GCIDE, JSON", *demo_config().dictionary.paths),
        ("FOLDOC, dictd", bench.dictd / "foldoc.index"),
    ):
        yield name, bench.build(f"--dictionary={path}", "--only=distance"), "WordNet", base


def builds(bench):
    """All nine tables, from the 40 bzip2 shards and WordNet."""
    inputs = [f"--corpus={bench.data / 'wikipedia'}", f"--dictionary={bench.wordnet}"]
    base = None
    for interface in ("command", "Python", "submit.sh"):
        ours = bench.build(*inputs, interface=interface, out=bench.full, runs=1)
        yield interface, ours, "the command", base
        base = base or ours
    again = bench.run(*WORDVEC, "build", f"--out={bench.full}", *inputs)
    yield "Nothing changed", again, "the command", base


def queries(bench):
    """From a cold start, on the folder that `builds` leaves. gensim loads `hybrid`'s export."""
    full, binary, scrap = bench.full, bench.work / "hybrid.bin", bench.work / "exported"
    measure([*WORDVEC, "export", full, "--format=word2vec-binary", "-o", binary])
    files = evaluation_files(bench.data)
    pairs = files["similarity"][1]

    def export(format):
        return f"export --format={format} -o {scrap}", f"b.export('{scrap}', '{format}')"

    for name, (command, call), peer_call in (
        ("similar", ("similar bank", "b.similar('bank')"), "v.most_similar('bank')"),
        (
            "evaluate, SimLex",
            (
                f"evaluate --table=hybrid --similarity={pairs}",
                f"wv.evaluate(b, tables=['hybrid'], similarity='{pairs}')",
            ),
            f"v.evaluate_word_pairs('{pairs}', restrict_vocab=len(v))",
        ),
        (
            "export, binary",
            export("word2vec-binary"),
            f"v.save_word2vec_format('{scrap}', binary=1)",
        ),
        ("export, text", export("word2vec"), f"v.save_word2vec_format('{scrap}')"),
    ):
        peer = measure([*_PYTHON, _GENSIM + peer_call, binary])
        verb, *arguments = command.split()
        yield f"{name}, command", bench.run(*WORDVEC, verb, full, *arguments), "gensim", peer
        yield f"{name}, Python", bench.run(*_PYTHON, _LOAD + call, full), "gensim", peer

    base = bench.run(*WORDVEC, "similar", full, "bank")
    tables = ("thesaurus", "svd", "cooccurrence", "distance")
    tasks = [f"--{task}={path}" for task, paths in files.items() for path in paths]
    for verb, name, arguments in (
        *(("similar", table, ["bank", f"--table={table}"]) for table in tables),
        *(("explain", t, ["bank", "money", f"--table={t}"]) for t in ("hybrid", *tables)),
        ("explain", "with examples", ["bank", "money", "--examples=3"]),
        *(
            (
                "export",
                f"{format}, {table}",
                [f"--format={format}", f"--table={table}", "-o", scrap],
            )
            for format in ("solr", "tsv")
            for table in ("hybrid", "thesaurus")
        ),
        ("evaluate", "three tasks, all tables", tasks),
        ("evaluate", "and a report", [*tasks, f"--report={scrap}"]),
        ("lexicon", "two seeds", ["--positive=good", "--negative=bad"]),
        ("senses", "4,146 contexts", [files["senses"][1]] * 2),
        ("info", "all tables", []),
    ):
        yield f"{verb}, {name}", measure([*WORDVEC, verb, full, *arguments]), "`similar`", base


_PARTS = {part.__name__: part for part in (tiny, corpora, dictionaries, builds, queries)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--data", required=True, type=click.Path(resolve_path=True, path_type=Path))
@click.option("--wordnet", required=True)
@click.option("--dictd", required=True, type=Path, help="The folder of GCIDE and FOLDOC.")
@click.option("--work", required=True, type=click.Path(resolve_path=True, path_type=Path))
@click.option("--runs", default=1)
def survey(parts, **options):
    """Time and peak memory of everything, or of the PARTS named, as Markdown."""
    bench = Bench(**options)
    bench.work.mkdir(parents=True, exist_ok=True)
    for name in parts or _PARTS:
        print(f"\n{_PARTS[name].__doc__}\n")
        print(markdown_row(["Case", "Seconds", "GB", "Beside", "Seconds", "Ours / that"]))
        print(markdown_row(["---"] * 6))
        for case, ours, peer_name, peer in _PARTS[name](bench):
            beside = [""] * 3
            if peer:
                beside = [peer_name, f"{peer.seconds:.1f}", f"{ours.seconds / peer.seconds:.2f}"]
            cells = [case, f"{ours.seconds:.1f}", f"{ours.total_gb:.1f}", *beside]
            print(markdown_row(cells), flush=True)
