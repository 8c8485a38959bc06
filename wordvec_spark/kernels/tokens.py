"""UTF-8 text to word ids. The byte 0xFF, which UTF-8 never uses, ends a document.

Compiled code finds and numbers the raw tokens. Only the different ones are then normalised, so
Python's full Unicode rules cost next to nothing.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays, spelling
from wordvec_spark.arrays import Bytes, Ints, Rows
from wordvec_spark.kernels import BOUNDARY, GAP
from wordvec_spark.kernels.jit import kernel
from wordvec_spark.kernels.numbering import Hashes, mix, number_spans, number_words

# What a character does. A mark continues a word but starts none; a joiner, as in don't or new_york,
# needs a word on both sides; a number joiner, as in 3.14, needs digits.
_SPACE, _WORD, _MARK, _JOINER, _NUMBER_JOINER, _UNSEEN = range(6)
_CODE_POINTS = 0x110000


class Tokens(NamedTuple):
    """`ids` index `words`, or are BOUNDARY, or GAP for a token that is too long to be a word."""

    ids: Ints
    words: pa.Array

    def as_rows(self, new_ids: Ints) -> Rows:
        """A row for each ended document, of its words' `new_ids`, less those that are negative."""
        ids = np.append(new_ids, [-1, -1]).astype(np.int32)[self.ids]
        offsets = np.append(0, np.flatnonzero(self.ids == BOUNDARY) + 1)
        return Rows(offsets, ids, np.ones(len(ids), np.float32)).keep(ids >= 0)


def tokenize(text: bytes, rule: str = "words", lowercase: bool = True) -> Tokens:
    data = np.frombuffer(text, np.uint8)
    kinds = _kinds(rule)
    byte_kinds = np.append(kinds[:128], np.full(128, _UNSEEN, np.uint8))
    edges = np.empty(2 * len(data) + 2, np.int32)  # Pages that stay untouched cost nothing.
    while (count := _find_edges(data, byte_kinds, kinds, edges)) < 0:
        # Classifying all of Unicode would take longer than most texts: do the part just met.
        first = (-count) & ~0xFFF
        kinds[first : first + 0x1000] = _classify(range(first, first + 0x1000), rule)
    return normalized(Tokens(*number_spans(data, edges[:count])), lowercase)


def normalized(tokens: Tokens, lowercase: bool) -> Tokens:
    return respell(tokens, _spellings(tokens.words, lowercase))


def tokenize_each(texts: Iterable[str], rule: str = "words", lowercase: bool = True) -> Tokens:
    """Tokens in which exactly one BOUNDARY follows each text."""
    marked = b"".join(text.encode(errors="replace") + b"\xff" for text in texts)
    return tokenize(marked, rule, lowercase)


def respell(tokens: Tokens, spellings: pa.Array) -> Tokens:
    """Rewrite word i as `spellings[i]`, in place, merging equal words. "" becomes a GAP."""
    new_ids, words = number_words(spellings)
    new_ids[new_ids == BOUNDARY] = GAP
    translate(tokens.ids, new_ids, tokens.ids)
    return Tokens(tokens.ids, words)


def _spellings(words: pa.Array, lowercase: bool) -> pa.Array:
    """Normalise all the words in one call. No token holds a line break, so one can part them."""
    text, offsets = arrays.utf8_of(words)
    lines = np.insert(text[: offsets[-1]], offsets[1:], 10).tobytes().decode(errors="replace")
    text = np.frombuffer(spelling.normalize(lines, lowercase).encode(), np.uint8)
    kept, ends = text != 10, np.flatnonzero(text == 10)
    lengths, limit = np.diff(ends, prepend=-1) - 1, spelling.MAX_TOKEN_CHARACTERS
    for word in np.flatnonzero(lengths > limit):
        span = slice(ends[word] - lengths[word], ends[word])
        if len(text[span].tobytes().decode()) > limit:
            kept[span], lengths[word] = False, 0
    return arrays.from_utf8(text[kept], arrays.offsets_of(lengths))


@cache
def _kinds(rule: str) -> Bytes:
    kinds = np.full(_CODE_POINTS, _UNSEEN, np.uint8)
    for first, last in ((0, 0x1000), (0x2000, 0x3000)):
        kinds[first:last] = _classify(range(first, last), rule)
    return kinds


def _classify(codes: range, rule: str) -> list[int]:
    return [_kind(chr(code), rule) for code in codes]


def _kind(character: str, rule: str) -> int:
    category = unicodedata.category(character)
    if character in spelling.LAYOUT_MARKS:
        return _MARK
    if category[0] == "Z" or category == "Cc" or character == "\u200b":
        return _SPACE
    if rule == "whitespace" or category[0] in "LN":
        return _WORD
    if category[0] == "M" or character in "\u200c\u200d":
        return _MARK
    if character in "'\u2019_":
        return _JOINER
    return _NUMBER_JOINER if character in ".," else _SPACE


@kernel
def _decode(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at `at` and its width in bytes. Anything malformed reads as a space."""
    lead = np.int64(text[at]) if at < len(text) else 32
    if lead < 0x80:
        return lead, 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    if lead < 0xC2 or lead > 0xF4 or at + width > len(text):
        return 32, 1
    code = lead & (0x7F >> width)
    for follower in range(at + 1, at + width):
        code = code << 6 | (text[follower] & 0x3F)
    return min(code, _CODE_POINTS - 1), width


@kernel
def _find_edges(text: Bytes, byte_kinds: Bytes, kinds: Bytes, edges: Ints) -> int:
    """Write each token's start and end to `edges`, and an empty span for each document's end.

    Returns the number of edges, or minus a code point that `kinds` has yet to classify.
    """
    count = inside = at = 0
    while at < len(text):
        kind = np.int64(byte_kinds[text[np.uint64(at)]])
        width = 1
        if kind > _WORD:
            if text[at] == 0xFF:
                edges[count] = edges[count + 1] = edges[count + inside + 1] = at
                count += inside + 2
                inside = 0
                at += 1
                continue
            code, width = _decode(text, at)
            kind = np.int64(kinds[code])
            if kind == _JOINER:
                code = _decode(text, at + width)[0]
                if kinds[code] == _UNSEEN:
                    return -code
                kind = inside if kinds[code] == _WORD else _SPACE
            elif kind == _NUMBER_JOINER:
                between_digits = 0 < at < len(text) - 1 and (
                    48 <= text[at - 1] <= 57 and 48 <= text[at + 1] <= 57
                )
                kind = _WORD if between_digits else _SPACE
            elif kind == _MARK:
                kind = inside
            elif kind == _UNSEEN:
                return -code
        # Without a branch: word lengths are too irregular to predict.
        edges[np.uint64(count)] = at
        count += kind ^ inside
        inside = kind
        at += width
    edges[count] = len(text)
    return count + inside


@kernel
def translate(ids: Ints, new_ids: Ints, out: Ints) -> None:
    """`out[i] = new_ids[ids[i]]`, with BOUNDARY and GAP left as they are."""
    for at in range(len(ids)):
        out[at] = new_ids[np.uint64(ids[at])] if ids[at] >= 0 else ids[at]


def count_words(ids: Ints, size: int) -> Ints:
    """How often each of `size` words occurs, followed by the counts of GAP and BOUNDARY."""
    counts = np.zeros(size + 2, np.int64)
    _count(ids, counts)
    return counts


@kernel
def _count(ids: Ints, counts: Ints) -> None:
    for at in range(len(ids)):
        counts[ids[at]] += 1


def hash_documents(ids: Ints, word_hashes: Hashes, position: int) -> Hashes:
    """A hash for each stretch between boundaries, the first starting `position` tokens in.

    A hash is a sum over tokens, so the parts of a document in several shards add up.
    """
    hashes = np.zeros(np.count_nonzero(ids == BOUNDARY) + 1, np.uint64)
    _hash_documents(ids, word_hashes, position, hashes)
    return hashes


@kernel
def _hash_documents(ids: Ints, word_hashes: Hashes, position: int, hashes: Hashes) -> None:
    document = 0
    for word in ids:
        position += 1
        if word == BOUNDARY:
            document += 1
            position = 0
        else:
            word_hash = word_hashes[word] if word >= 0 else np.uint64(0)
            hashes[document] += mix(word_hash + mix(np.uint64(position)))
