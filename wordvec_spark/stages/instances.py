"""Count word-feature instances: from dependency arcs where there are parses, else from windows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints, Rows
from wordvec_spark.cluster.tasks import Tasks
from wordvec_spark.config import Config
from wordvec_spark.errors import InputError
from wordvec_spark.kernels import CONTENT_TAGS
from wordvec_spark.stages import phrases
from wordvec_spark.stages.stage import Job, block_edges
from wordvec_spark.stages.text import Stretch, stretches, text_stage
from wordvec_spark.stages.trees import has_parses
from wordvec_spark.stages.windows import count_windows
from wordvec_spark.store.shards import Shard, read_ids, read_tables

FUNCTION_WORD = ""  # A context for other words, and counted for that, but given no features.
UNTAGGED = "X"
_PARSED_TAGS = (*CONTENT_TAGS, FUNCTION_WORD)
ALL_TAGS = (*CONTENT_TAGS, UNTAGGED)
_TAGS = len(_PARSED_TAGS)
# Keys in order, each standing for (term, tag, relation, context), and how often each occurred.
Cells = tuple[Ints, Ints]


class Instances(NamedTuple):
    """One block of whole words, sorted by word, relation and context."""

    block: int
    words: Ints  # term * len(tags) + tag
    relations: Ints
    contexts: Ints
    counts: Ints


class Counted(NamedTuple):
    blocks: Tasks[Instances]
    tags: tuple[str, ...]
    relations: list[str]  # In pairs: relation r ^ 1 is r seen from its other end.


def needs(config: Config) -> list[str]:
    if has_parses(config):
        return ["trees", "terms", "lemmas", *["compounds"] * config.phrases.find]
    return [text_stage(config), "terms", "vocabulary"]


def settings(config: Config) -> dict[str, Any]:
    return phrases.settings(config) if has_parses(config) else config.features.pick("window")


def count_instances(job: Job, nearby: int = 0) -> Counted:
    """With `nearby`, parses give features for the words up to that many places away as well."""
    return _from_trees(job, nearby) if has_parses(job.config) else _from_windows(job)


def _window_relations(window: int) -> list[str]:
    return [f"{side}{place}" for place in range(1, window + 1) for side in ("left", "right")]


def _from_windows(job: Job) -> Counted:
    window, vocabulary = job.config.features.window, job.table("vocabulary")
    size, ones = vocabulary.rows, np.ones(window, np.int64)

    def unpack(block: int, rows: slice, pairs: Rows) -> Instances:
        relations, contexts = np.divmod(pairs.columns, np.int32(size))
        return Instances(
            block, pairs.row_of_each_cell() + rows.start, relations, contexts, pairs.values
        )

    blocks = count_windows(
        job, text_stage(job.config), vocabulary, ones, ones, unpack, by_position=True
    )
    return Counted(blocks, (UNTAGGED,), _window_relations(window))


def _from_trees(job: Job, nearby: int) -> Counted:
    lemmas, terms, listed = job.table("lemmas"), job.table("terms"), job.settings["phrases"]
    found = job.table("compounds") if job.config.phrases.find else None
    work = job.cluster.tasks(stretches(job, 0, "trees"))

    def names_in(stretch: Stretch) -> set[str]:
        return {
            n for s in stretch.shards for n in read_tables(stretch.root, s, 2)[1][0].to_pylist()
        }

    names = sorted(set().union(*work.collect(names_in)))
    relations = [end for name in names for end in (name, f"{name}-of")] + _window_relations(nearby)
    size = terms.rows
    shape = (size * _TAGS, max(len(relations), 1), size)
    if shape[0] * shape[1] * shape[2] >= 2**63:
        raise InputError(
            f"{len(names):,} relations and {size:,} lemmas are too many. Lower corpus.max_words."
        )
    most_cells = np.resize(arrays.to_numpy(lemmas.column("count")), size) * (2 + 2 * nearby)
    edges = block_edges(most_cells, job.config.run.block_cells // 4)

    def count(stretch: Stretch) -> Iterator[tuple[int, Cells]]:
        known, joined = arrays.whole(terms.column("word")), phrases.all_phrases(listed, found)
        for shard in stretch.shards:
            instances = _instances_in(stretch.root, shard, known, joined, names, nearby)
            keys, counts = np.unique(np.ravel_multi_index(instances, shape), return_counts=True)
            cuts = np.searchsorted(keys, edges * (_TAGS * shape[1] * size))
            for block in range(len(edges) - 1):
                part = slice(cuts[block], cuts[block + 1])
                yield block, (keys[part], counts[part].astype(np.int32))

    def unpack(block: tuple[int, list[Cells]]) -> Instances:
        keys, counts = summed(*block)
        words, relations, contexts = np.unravel_index(keys, shape)
        return Instances(block[0], words, relations, contexts, counts)

    blocks = work.shuffle(count, len(edges) - 1, summed).map(unpack)
    return Counted(blocks, _PARSED_TAGS, relations)


def summed(_: int, pieces: list[Cells]) -> Cells:
    keys, counts = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(keys, kind="stable")  # Merges the sorted runs.
    firsts = arrays.run_starts(keys[order])
    return keys[order[firsts]], arrays.run_sums(counts[order], firsts)


def _instances_in(
    root: str, shard: Shard, terms: pa.Array, joined: list[list[str]], names: list[str], nearby: int
) -> tuple[Ints, Ints, Ints]:
    """The word, relation and context of each instance."""
    words, own_names, tag_table, arcs = read_tables(root, shard, 4)
    ids, tags = read_ids(root, shard), arrays.to_numpy(tag_table[0])
    dependents, governors, relations = map(arrays.to_numpy, arcs.columns)
    relations = 2 * arrays.positions_in(own_names[0], arrays.strings(names))[relations]
    term_at = np.append(arrays.positions_in(words["word"], terms), [-1, -1])[ids]
    is_token = np.ones(len(ids), bool)
    if joined:
        matches = kernels.phrases.find_phrases(ids, words["word"], joined)
        heads, stand_in = kernels.phrases.heads_of(matches, tags >= 0, dependents, governors)
        phrase_terms = arrays.positions_in(arrays.strings(map("_".join, joined)), terms)
        term_at[heads] = phrase_terms[matches.phrases]
        dependents, governors, is_token = (
            stand_in[dependents],
            stand_in[governors],
            stand_in == np.arange(len(ids)),
        )
    pairs = [(governors, relations, dependents), (dependents, relations + 1, governors)]
    tokens = np.flatnonzero(is_token)
    sentence = np.cumsum(ids == kernels.BOUNDARY)
    for place in range(1, nearby + 1):
        together = sentence[tokens[:-place]] == sentence[tokens[place:]]
        left, right = tokens[:-place][together], tokens[place:][together]
        relation = np.full(len(left), 2 * (len(names) + place - 1))
        pairs += [(right, relation, left), (left, relation + 1, right)]
    at, relations, other = map(np.concatenate, zip(*pairs, strict=True))
    kept = (at != other) & (term_at[at] >= 0) & (term_at[other] >= 0)
    at, other = at[kept], other[kept]
    return term_at[at].astype(np.int64) * _TAGS + tags[at] % _TAGS, relations[kept], term_at[other]
