"""Find terms of several words in a stream of word ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvec_spark import arrays
from wordvec_spark.arrays import Column, Flags, Ints


class Matches(NamedTuple):
    starts: Ints
    lengths: Ints
    phrases: Ints

    def positions(self) -> tuple[Ints, Ints]:
        """Every matched position, and the match that it belongs to."""
        match = np.repeat(np.arange(len(self.starts)), self.lengths)
        return self.starts[match] + np.arange(len(match)) - arrays.offsets_of(self.lengths)[
            match
        ], match


def find_phrases(ids: Ints, words: Column, phrases: Sequence[Sequence[str]]) -> Matches:
    """Occurrences of `phrases` that no better one overlaps: one listed or starting earlier.

    The rule looks no further than the overlap, so it gives the same answer wherever text is cut.
    """
    lengths = np.array([len(phrase) for phrase in phrases], np.int64)
    firsts = arrays.offsets_of(lengths)[:-1]
    parts = arrays.positions_in(
        arrays.strings(word for phrase in phrases for word in phrase), words, -3
    )
    padded = np.concatenate([ids, np.full(lengths.max(initial=0), -1)]) + np.int64(4)
    # Walk a trie of the phrases one level at a time, from all positions at once.
    starts = np.flatnonzero(np.isin(ids, parts[firsts]))
    nodes = np.zeros(len(starts), np.int64)
    alive, phrase_nodes = np.arange(len(phrases)), np.zeros(len(phrases), np.int64)
    found = [(starts[:0], starts[:0])]
    for depth in range(lengths.max(initial=0)):
        steps = phrase_nodes * (len(words) + 4) + parts[firsts[alive] + depth] + 4
        edges, phrase_nodes = np.unique(steps, return_inverse=True)
        taken = nodes * (len(words) + 4) + padded[starts + depth]
        nodes = np.minimum(np.searchsorted(edges, taken), len(edges) - 1)
        starts, nodes = starts[edges[nodes] == taken], nodes[edges[nodes] == taken]
        ends_here = lengths[alive] == depth + 1
        phrase_at = np.full(len(edges), len(phrases))
        np.minimum.at(phrase_at, phrase_nodes[ends_here], alive[ends_here])
        complete = phrase_at[nodes] < len(phrases)
        found.append((starts[complete], phrase_at[nodes[complete]]))
        alive, phrase_nodes = alive[~ends_here], phrase_nodes[~ends_here]
    starts, matched = map(np.concatenate, zip(*found, strict=True))
    positions, match = Matches(starts, lengths[matched], matched).positions()
    priority = (matched * len(ids) + starts)[match]
    best = np.full(len(ids), np.iinfo(np.int64).max)
    np.minimum.at(best, positions, priority)
    kept = np.bincount(match, best[positions] < priority, len(starts)) == 0
    return Matches(starts[kept], lengths[matched[kept]], matched[kept])


def heads_of(
    matches: Matches, is_content: Flags, dependents: Ints, governors: Ints
) -> tuple[Ints, Ints]:
    """Each match's head, and each token's stand-in: its match's head, or itself.

    The head is the last content word that depends on no other word of the match.
    """
    positions, match = matches.positions()
    match_at = np.full(len(is_content), -1)
    match_at[positions] = match
    can_head = is_content.copy()
    can_head[dependents[match_at[dependents] == match_at[governors]]] = False
    heads = matches.starts.copy()
    np.maximum.at(heads, match[can_head[positions]], positions[can_head[positions]])
    stand_in = np.arange(len(is_content))
    stand_in[positions] = heads[match]
    return heads, stand_in
