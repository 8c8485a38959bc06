"""Every stage, by name."""

from wordvec_spark.stages import (
    blended,
    cooccurrence,
    counts,
    deduplicated,
    distance,
    features,
    forms,
    graph,
    hybrid,
    origins,
    parses,
    phrases,
    profiles,
    senses,
    svd,
    terms,
    thesaurus,
    tokens,
    trees,
    vocabulary,
)

_TABLES = (vocabulary, origins, distance, cooccurrence, counts, features, thesaurus, svd, hybrid)
_INTERMEDIATES = (
    *(
        module.STAGE
        for module in (senses, graph, tokens, deduplicated, parses, trees, terms, profiles)
    ),
    vocabulary.UNIGRAMS,
    vocabulary.LEMMAS,
    phrases.COLLOCATIONS,
    phrases.COMPOUNDS,
    phrases.PHRASED,
    thesaurus.FOCUSED,
    thesaurus.CROWDED,
    blended.STAGE,
    svd.BASIS,
    forms.STAGE,
)

TABLES = tuple(module.STAGE.name for module in _TABLES)
STAGES = {stage.name: stage for stage in (*(module.STAGE for module in _TABLES), *_INTERMEDIATES)}
