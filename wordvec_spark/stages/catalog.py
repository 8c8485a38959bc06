"""Every stage, each after those that it may need."""

from wordvec_spark.stages import (
    cooccurrence,
    counts,
    deduplicated,
    distance,
    graph,
    origins,
    senses,
    tokens,
    vocabulary,
)

_INTERMEDIATES = (senses, graph, tokens, deduplicated)
_TABLES = (vocabulary, origins, distance, cooccurrence, counts)

STAGES = {module.STAGE.name: module.STAGE for module in (*_INTERMEDIATES, *_TABLES)}
TABLES = tuple(module.STAGE.name for module in _TABLES)
