"""Dependency parses in CoNLL-U and CoNLL-X."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import kernels
from wordvec_spark.arrays import Ints
from wordvec_spark.formats import text
from wordvec_spark.formats.text import Source

if TYPE_CHECKING:
    from wordvec_spark.kernels.dependencies import Arcs


class Trees(NamedTuple):
    """Sentences as a stream of lemmas with a BOUNDARY after each, and the arcs within them."""

    ids: Ints
    lemmas: pa.Array
    tags: Ints
    arcs: "Arcs"
    text: bytes
    forms: Ints

    def sentence_at(self, position: int) -> str:
        ends = np.flatnonzero(self.ids == kernels.BOUNDARY)
        index = np.searchsorted(ends, position)
        spans = self.forms.reshape(-1, 2)[ends[index - 1] + 1 if index else 0 : ends[index]]
        return " ".join(self.text[start:end].decode() for start, end in spans)


def read_trees(source: Source, chunk_bytes: int = text.CHUNK_BYTES) -> Iterator[Trees]:
    text.require_text(source, text.opening(source))
    for data, offset, _ in text.chunks(source, text.AFTER_BLANK_LINE, chunk_bytes):
        scan = kernels.conll.scan(data)
        for at, fault in scan.faults.tolist():
            source.bad_record(None, kernels.conll.FAULTS[fault], offset + at)
        if len(scan.heads):
            yield _trees(data, scan)


def _trees(data: bytes, scan: "kernels.conll.Scan") -> Trees:
    def numbered(edges: Ints) -> tuple[Ints, pa.Array]:
        return kernels.numbering.number_spans(np.frombuffer(data, np.uint8), edges)

    ids, lemmas = kernels.tokens.normalized(kernels.tokens.Tokens(*numbered(scan.lemmas)), True)
    (tag_ids, tag_names), (label_ids, labels) = numbered(scan.tags), numbered(scan.labels)
    tags = kernels.dependencies.content_tags(tag_ids, tag_names.to_pylist())
    tags[ids < 0] = -1
    arcs = kernels.dependencies.find_arcs(
        ids, lemmas.to_pylist(), tags, label_ids, labels.to_pylist(), scan.heads
    )
    return Trees(ids, lemmas, tags, arcs, data, scan.forms)
