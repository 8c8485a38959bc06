"""Word vectors and a thesaurus from a corpus, its parses and a dictionary, built on Spark."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Loaded on first use: a query should not wait for Spark, nor a Spark task for the command line.
_HOMES = {
    "build": "pipeline.build",
    "Config": "config",
    "load": "query.build",
    "Build": "query.build",
    "Vectors": "query.vectors",
    "load_vectors": "query.vectors",
    "evaluate": "evaluation.run",
    "Protocol": "evaluation.senses",
    "Context": "formats.judgements",
    "label_senses": "evaluation.senses",
    "grow_lexicon": "evaluation.polarity",
    "diff": "query.diff",
    "rollback": "store.rollback",
    "WordvecError": "errors",
    "UsageError": "errors",
    "InputError": "errors",
    "UnknownWordError": "errors",
    "GateError": "errors",
}
__all__ = [*_HOMES]  # noqa: PLE0604

if TYPE_CHECKING:
    from wordvec_spark.config import Config as Config
    from wordvec_spark.errors import GateError as GateError
    from wordvec_spark.errors import InputError as InputError
    from wordvec_spark.errors import UnknownWordError as UnknownWordError
    from wordvec_spark.errors import UsageError as UsageError
    from wordvec_spark.errors import WordvecError as WordvecError
    from wordvec_spark.evaluation.polarity import grow_lexicon as grow_lexicon
    from wordvec_spark.evaluation.run import evaluate as evaluate
    from wordvec_spark.evaluation.senses import Protocol as Protocol
    from wordvec_spark.evaluation.senses import label_senses as label_senses
    from wordvec_spark.formats.judgements import Context as Context
    from wordvec_spark.pipeline.build import build as build
    from wordvec_spark.query.build import Build as Build
    from wordvec_spark.query.build import load as load
    from wordvec_spark.query.diff import diff as diff
    from wordvec_spark.query.vectors import Vectors as Vectors
    from wordvec_spark.query.vectors import load_vectors as load_vectors
    from wordvec_spark.store.rollback import rollback as rollback
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
