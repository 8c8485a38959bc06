"""The columns of every table, and how each is best laid out in Parquet."""

from typing import Any

import pyarrow as pa

_WORD = ("word", pa.string())
_VECTORS = pa.schema([_WORD, ("vector", pa.list_(pa.float32()))])
_POS = ("pos", pa.string())
_VOCABULARY = pa.schema([("id", pa.int32()), _WORD, ("count", pa.int64())])
_PAIRS = pa.schema([("first", pa.string()), ("second", pa.string()), ("score", pa.float64())])
_PROFILES = pa.schema(
    [
        _WORD,
        _POS,
        ("instances", pa.int64()),
        ("features", pa.list_(pa.int64())),
        ("counts", pa.list_(pa.int64())),
        ("weights", pa.list_(pa.float32())),
        ("crowding", pa.float32()),
    ]
)

SCHEMAS = {
    "vocabulary": _VOCABULARY,
    "origins": pa.schema([("position", pa.int32()), _WORD]),
    "distance": _VECTORS,
    "cooccurrence": _VECTORS,
    "counts": pa.schema(
        [_WORD, ("contexts", pa.list_(pa.int32())), ("counts", pa.list_(pa.int64()))]
    ),
    "features": pa.schema(
        [
            _WORD,
            _POS,
            ("relation", pa.string()),
            ("context", pa.string()),
            ("count", pa.int64()),
            ("weight", pa.float32()),
        ]
    ),
    "thesaurus": pa.schema(
        [_WORD, _POS, ("rank", pa.int32()), ("neighbour", pa.string()), ("score", pa.float32())]
    ),
    "svd": _VECTORS,
    "hybrid": _VECTORS,
    # Intermediate results, which only this package reads.
    "basis": _VECTORS,
    "unigrams": _VOCABULARY,
    "lemmas": _VOCABULARY,
    "collocations": _PAIRS,
    "compounds": _PAIRS,
    "profiles": _PROFILES,
    "focused": _PROFILES,
    "blended": _PROFILES,
    "crowded": _PROFILES,
    "forms": pa.schema([_WORD]),
    "terms": pa.schema([_WORD]),
    "senses": pa.schema(
        [
            ("words", pa.list_(pa.string())),
            ("ranks", pa.list_(pa.int32())),
            ("pos", pa.string()),
            ("definition", pa.string()),
            ("kinds", pa.list_(pa.string())),
            ("targets", pa.list_(pa.int32())),  # Row numbers within the same file.
        ]
    ),
    "graph": pa.schema(
        [
            _WORD,
            ("uses", pa.int64()),
            ("neighbours", pa.list_(pa.int32())),
            ("links", pa.list_(pa.int64())),
        ]
    ),
}

VECTOR_TABLES = ("hybrid", "svd", "cooccurrence", "distance")  # Best first.


def parquet_options(table: str) -> dict[str, Any]:
    """Dictionaries and statistics only slow long lists down, and dense floats do not compress."""
    schema = SCHEMAS[table]
    plain = [field.name for field in schema if not pa.types.is_list(field.type)]
    integer_lists = [
        f"{field.name}.list.element"
        for field in schema
        if pa.types.is_list(field.type) and pa.types.is_integer(field.type.value_type)
    ]
    is_dense = table == "counts" or (table in VECTOR_TABLES and table != "cooccurrence")
    return {
        "use_dictionary": plain if table in ("features", "thesaurus") else False,
        "write_statistics": plain,
        "column_encoding": dict.fromkeys(integer_lists, "DELTA_BINARY_PACKED") or None,
        "compression": "none" if is_dense else "snappy",
        "write_batch_size": 1 << 14,
    }
