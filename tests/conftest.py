import itertools
import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

import wordvec_spark as wv
from tests import samples
from wordvec_spark.cli.main import main
from wordvec_spark.cluster.session import spark_context

os.environ.pop("WORDVEC_TRACEBACK", None)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker("spark")


@pytest.fixture(scope="session")
def spark():
    """One context for all tests. The limit on results shows that no table goes to the driver."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_SUBMIT_ARGS", "--conf spark.driver.maxResultSize=1m pyspark-shell")
        with spark_context(None, "local[2]", verbose=False) as context:
            patch.undo()
            yield context


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def build(spark, tmp_path, write):
    """Build from texts, in a new folder unless `out` is given. `a__b=1` sets `a.b`."""
    numbers = itertools.count()

    def build(only=(), text=None, glossary=None, trees=None, **options):
        number = next(numbers)
        for kind, name, content in (
            ("corpus", "text.txt", text),
            ("dictionary", "glossary.tsv", glossary and samples.as_tsv(glossary)),
            ("parsed", "trees.conllu", trees),
        ):
            if content is not None:
                options[kind] = write(f"inputs-{number}/{name}", content)
        changes = {k.replace("__", "."): options.pop(k) for k in list(options) if "__" in k}
        options.setdefault("out", tmp_path / f"out-{number}")
        return wv.build(only=only, settings=samples.EXACT | changes, spark=spark, **options)

    return build


@pytest.fixture(scope="session")
def zoo(spark, tmp_path_factory):
    """Every table, at default settings, for a small world whose right answers are known."""
    folder = tmp_path_factory.mktemp("zoo")
    (folder / "zoo.txt").write_text(samples.zoo_text())
    (folder / "zoo.tsv").write_text(samples.ZOO_GLOSSARY)
    return wv.build(
        corpus=folder / "zoo.txt",
        dictionary=folder / "zoo.tsv",
        out=folder / "out",
        settings={"svd.dimensions": 12, "features.min_weight": 0},
        spark=spark,
    )


@pytest.fixture
def wordvec():
    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.stderr if exit_code else result.stdout

    return run
