"""Arrays in, arrays out. Kernels know no files and no Spark.

Write `kernels.tokens.tokenize(...)`: modules load on first use, so that only the processes that
compute pay for importing numba.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

# In a stream of word ids: the end of a document, and a token that holds its place but is no word.
BOUNDARY = -1
GAP = -2

LANES = 32

CONTENT_TAGS = ("ADJ", "ADV", "NOUN", "PROPN", "VERB")

if TYPE_CHECKING:
    from wordvec_spark.kernels import conll as conll
    from wordvec_spark.kernels import dependencies as dependencies
    from wordvec_spark.kernels import neighbours as neighbours
    from wordvec_spark.kernels import numbering as numbering
    from wordvec_spark.kernels import paths as paths
    from wordvec_spark.kernels import phrases as phrases
    from wordvec_spark.kernels import products as products
    from wordvec_spark.kernels import rows as rows
    from wordvec_spark.kernels import tokens as tokens
    from wordvec_spark.kernels import weights as weights
    from wordvec_spark.kernels import windows as windows
else:

    def __getattr__(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
