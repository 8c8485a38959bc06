"""CoNLL-U and CoNLL-X text to arrays, with one entry for each word and each sentence's end."""

from typing import NamedTuple

import numpy as np

from wordvec_spark.arrays import Bytes, Ints
from wordvec_spark.kernels.jit import inlined, kernel, lowest_bit, places_of

MAX_SENTENCE_WORDS = 100_000

FAULTS = (
    "10 columns with tabs between them are expected.",
    "the word's number does not follow the one before. Is a blank line missing?",
    "the head is not the number of another word in this sentence, nor 0.",
    f"the sentence is longer than the limit of {MAX_SENTENCE_WORDS:,} words.",
)
_COLUMNS, _NUMBER, _HEAD, _LENGTH = range(len(FAULTS))
_LAST_CUT = 11
_SPAN = 64
_ONE = np.uint64(1)
_TAB, _LF, _CR, _SPACE, _HASH, _DASH, _DOT, _UNDERSCORE = b"\t\n\r #-._"


class Scan(NamedTuple):
    """The first four are (start, end) pairs of byte offsets, flat; empty at a sentence's end."""

    forms: Ints
    lemmas: Ints
    tags: Ints
    labels: Ints
    heads: Ints  # An index into these arrays, or -1.
    faults: Ints  # For each sentence that was left out: a byte offset, and an index into FAULTS.


def scan(data: bytes) -> Scan:
    text = np.frombuffer(data, np.uint8)
    most = len(text) // 2 + 2  # Pages that stay untouched cost nothing.
    spans = [np.empty(2 * most, np.int32) for _ in range(4)]
    heads, faults = np.empty(most, np.int32), np.empty((most, 2), np.int32)
    count, fault_count = _scan(text, np.empty(_LAST_CUT + 1, np.int32), Scan(*spans, heads, faults))  # type: ignore[call-arg]
    forms, lemmas, tags, labels = (edges[: 2 * count] for edges in spans)
    return Scan(forms, lemmas, tags, labels, heads[:count], faults[:fault_count])


@inlined
def _number(text: Bytes, start: int, end: int) -> int:
    """A field's value; -2 for a range or an empty node, and -1 for anything else."""
    value = 0 if start < end <= start + 12 else -1
    for at in range(start, end if value == 0 else start):
        if 48 <= text[at] <= 57:
            value = 10 * value + text[at] - 48
        else:
            return -2 if at > start and (text[at] == _DASH or text[at] == _DOT) else -1
    return value


@inlined
def _copy_field(text: Bytes, cuts: Ints, field: int, fallback: int, edges: Ints, word: int) -> None:
    length = cuts[field + 1] - cuts[field] - 1
    if length == 0 or (length == 1 and text[cuts[field]] == _UNDERSCORE):
        field = fallback
    edges[2 * word], edges[2 * word + 1] = cuts[field], cuts[field + 1] - 1


@inlined
def _cut_line(text: Bytes, at: int, cuts: Ints) -> tuple[int, int]:
    """Put where each field starts in `cuts`. Returns the line's end and its number of fields."""
    cuts[0], fields = at, 1
    while at < len(text):
        if at + _SPAN <= len(text):
            tabs, ends = (
                places_of(text, at, _TAB),
                places_of(text, at, _LF) | places_of(text, at, _CR),
            )
            step = _SPAN
        else:
            tabs, ends, step = np.uint64(text[at] == _TAB), np.uint64(text[at] in (_LF, _CR)), 1
        tabs &= (ends - _ONE) & ~ends
        while tabs:
            cuts[min(fields, _LAST_CUT)] = at + lowest_bit(tabs) + 1
            fields += 1
            tabs &= tabs - _ONE
        at += lowest_bit(ends) if ends else step
        if ends:
            break
    cuts[min(fields, _LAST_CUT)] = at + 1
    return at, fields


@kernel
def _scan(text: Bytes, cuts: Ints, out: Scan) -> tuple[int, int]:
    count = first = faults = at = highest_head = highest_at = fault_at = 0
    fault = -1
    while at <= len(text) + 1:  # One line past the end closes the last sentence.
        line = at
        at, fields = _cut_line(text, line, cuts)
        end = at
        at += 2 if at + 1 < len(text) and text[at] == _CR and text[at + 1] == _LF else 1
        ink = line
        while ink < end and (text[ink] == _SPACE or text[ink] == _TAB):
            ink += 1
        if ink >= end:
            if fault < 0 and highest_head > count - first:
                fault, fault_at = _HEAD, highest_at
            if fault >= 0:
                out.faults[faults, 0], out.faults[faults, 1] = fault_at, fault
                faults += 1
                count = first
            elif count > first:
                for edges in (out.forms, out.lemmas, out.tags, out.labels):
                    edges[2 * count] = edges[2 * count + 1] = 0
                out.heads[count] = -1
                count += 1
            first, highest_head, fault = count, 0, -1
            continue
        if fault >= 0 or text[ink] == _HASH:
            continue
        fault_at = line
        number = _number(text, ink, cuts[1] - 1)
        if fields < 8:
            fault = _COLUMNS
        elif number == -2:
            continue
        elif number != count - first + 1:
            fault = _NUMBER
        elif number > MAX_SENTENCE_WORDS:
            fault = _LENGTH
        else:
            head = _number(text, cuts[6], cuts[7] - 1)
            if head < 0 or head == number or head > MAX_SENTENCE_WORDS:
                fault = _HEAD
            elif cuts[2] - cuts[1] == 1:
                fault = _COLUMNS
            if head > highest_head:
                highest_head, highest_at = head, line
            _copy_field(text, cuts, 1, 1, out.forms, count)
            _copy_field(text, cuts, 2, 1, out.lemmas, count)
            _copy_field(text, cuts, 3, 4, out.tags, count)
            _copy_field(text, cuts, 7, 7, out.labels, count)
            out.heads[count] = first + head - 1 if head > 0 else -1
            count += 1
    return count, faults
