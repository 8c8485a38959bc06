"""Rough sizes of what a build would write, from the sizes of its inputs alone.

The constants are fitted to English Wikipedia and WordNet. Expect to be right within a factor of 3.
"""

from wordvec_spark.pipeline.plan import Plan
from wordvec_spark.stages.splits import text_bytes

_BYTES_PER = {"corpus": 6, "parsed": 50, "dictionary": 190}  # Token, token and head word.


def estimated_bytes(plan: Plan) -> dict[str, float]:
    config = plan.config
    amounts = dict.fromkeys(_BYTES_PER, 0.0)
    for kind, listing in plan.listings.items():
        amounts[kind] = sum(map(text_bytes, listing.found)) / _BYTES_PER[kind]
    tokens, heads = amounts["corpus"], amounts["dictionary"]
    parsed = amounts["parsed"] + (tokens if config.parser.model else 0)
    words = min(config.corpus.max_words, 8 * (tokens / config.corpus.min_count) ** 0.6)
    origins = len(config.origins.words) or config.origins.ranks[1] - config.origins.ranks[0] + 1
    cells = min(words**2, 15 * (tokens * config.counts.window) ** 0.8)
    features = (parsed or tokens) / 8
    return {
        "tokens": 4.5 * tokens,
        "parses": 12 * tokens,
        "trees": 11 * parsed,
        "vocabulary": 13 * words,
        "origins": 12 * origins,
        "distance": 4 * heads * origins,
        "cooccurrence": words * origins,
        "counts": 2.5 * cells,
        "features": 8 * features,
        "thesaurus": 7 * config.thesaurus.top_k * min(features / 10, 8 * (features * 1.6) ** 0.55),
        "svd": 4 * words * config.svd.dimensions,
        "hybrid": 4 * (words + 0.7 * heads) * config.svd.dimensions,
    }
