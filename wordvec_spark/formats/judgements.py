"""What people say about words: similarity scores, labels, word pairs and sense-tagged contexts."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from wordvec_spark.formats import records, sheets, text
from wordvec_spark.formats.sheets import Field
from wordvec_spark.formats.text import Source
from wordvec_spark.spelling import normalize_term

_FIRST = Field("word1", "w1 first term1 worda word source left")
_SECOND = Field("word2", "w2 second term2 wordb neighbour neighbor synonym target right")
_SCORE = Field("score", "similarity sim simlex999 humanmean human mean gold rating relatedness")
_LABEL = Field("label", "polarity sentiment class entails")
_TAG_SUFFIX = re.compile(r"-[nvjar]$")
_POLARITIES = {
    **dict.fromkeys(("positive", "pos", "+", "1", "+1"), "positive"),
    **dict.fromkeys(("negative", "neg", "-", "0", "-1"), "negative"),
}
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "no", "n", "0"), False),
}
_MARKED_TARGET = re.compile(r"\[\[(.+?)\]\]")


class Context(NamedTuple):
    """One use of an ambiguous `word`, written `form` there. `sense` is "" if it is to be found."""

    word: str
    sense: str
    before: str
    form: str
    after: str


def _some(source: Source, items: list, what: str) -> list:  # type: ignore[type-arg]
    if not items:
        source.fail(None, f"holds no {what}.")
    return items


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_similarity(source: Source) -> list[tuple[str, str, float]]:
    """Two words and a score. Without a header, the score is the first number after the words."""
    pairs = []
    column = None
    for line, cells in sheets.read_sheet(source, [_FIRST, _SECOND, _SCORE], extra_columns=True):
        numbers = (at for at in range(2, len(cells)) if _number(cells[at]) is not None)
        column = column or next(numbers, None)
        if not column and re.fullmatch(r"(.{3,})[1A]\n\1[2B]", "\n".join(cells[:2])):
            continue  # A header in words that we do not know, such as `Wort A, Wort B`.
        cell = cells[min(column or 2, len(cells) - 1)]
        if (score := _number(cell)) is None or not (cells[0] and cells[1]):
            source.fail(line, f"two words and a score are expected, not {cells[:2]} and {cell!r}.")
        pairs.append((cells[0], cells[1], score))
    if all(_TAG_SUFFIX.search(word) for pair in pairs for word in pair[:2]):  # As in MEN.
        pairs = [(first[:-2], second[:-2], score) for first, second, score in pairs]
    return _some(source, pairs, "scored pairs")


def read_polarity(source: Source) -> list[tuple[str, str]]:
    """A table of words and labels, or a list of words in a file named for their label."""
    name = source.path.rpartition("/")[2].lower()
    labels = {_POLARITIES[part] for part in re.findall("[a-z]+", name) if part in _POLARITIES}
    words = [row.cells[0] for row in sheets.read_word_list(source)]
    if (
        len(labels) == 1
        and sum(bool(re.search("[\t,;]", word)) for word in words) <= len(words) // 2
    ):
        label = labels.pop()
        return _some(source, [(word, label) for word in words], "words")
    labelled = []
    for line, (word, cell) in sheets.read_sheet(source, [Field("word", "term"), _LABEL]):
        if not word or cell.lower() not in _POLARITIES:
            source.fail(line, f"a word and 'positive' or 'negative' are expected, not {cell!r}.")
        labelled.append((word, _POLARITIES[cell.lower()]))
    return _some(source, labelled, "labelled words")


def read_pairs(source: Source) -> list[tuple[str, str]]:
    pairs = []
    for line, (first, second) in sheets.read_sheet(source, [_FIRST, _SECOND]):
        if not (first and second):
            source.fail(line, "two words are expected.")
        pairs.append((first, second))
    return pairs


def read_entailment(source: Source) -> list[tuple[str, str, bool]]:
    judged = []
    for line, (first, second, cell) in sheets.read_sheet(source, [_FIRST, _SECOND, _LABEL]):
        if cell.lower() not in _TRUTHS:
            source.fail(line, f"two words and 'true' or 'false' are expected, not {cell!r}.")
        judged.append((first, second, _TRUTHS[cell.lower()]))
    return _some(source, judged, "judged pairs")


def read_contexts(source: Source, labelled: bool = True) -> list[Context]:
    """Senseval XML, or records of `word`, `sense` and `text`. `[[...]]` may mark the target."""
    start = text.opening(source)
    if start.lstrip().startswith(b"<"):
        return _some(source, _read_senseval(source, labelled), "sense-tagged instances")
    contexts = []
    for line, offset, (word, sense, content) in _records(source, start, labelled):
        plain = rf"(?<!\w)({re.escape(word)}(?:e?s|e?d|ing)?)(?!\w)"
        target = _MARKED_TARGET.search(content) or (
            word and re.search(plain, content, re.IGNORECASE)
        )
        if not target or (labelled and not sense):
            cause = (
                "no sense is given."
                if target
                else f"{word!r} is not in the text. Mark it: [[...]]."
            )
            source.fail(line or source.line_at(offset), cause)
        parts = (content[: target.start()], target[1], content[target.end() :])
        contexts.append(Context(normalize_term(word), normalize_term(sense), *parts))
    return _some(source, contexts, "contexts")


def _records(source: Source, start: bytes, labelled: bool) -> Iterator[tuple[int, int, list[str]]]:
    fields = [
        Field("word", "target lemma term"),
        Field("sense", "label senseid meaning", required=labelled),
        Field("text", "context sentence example"),
    ]
    if not start.lstrip().startswith(b"{"):
        yield from ((line, 0, cells) for line, cells in sheets.read_sheet(source, fields))
        return
    for offset, record in records.json_lines(source):
        headings, values = list(map(sheets.heading_key, record)), list(record.values())
        found = (field.find(headings) for field in fields)
        yield (
            0,
            offset,
            ["" if at is None or values[at] is None else str(values[at]) for at in found],
        )


def _read_senseval(source: Source, labelled: bool) -> list[Context]:
    contexts: list[Context] = []
    word = sense = ""
    parts: list[list[str]] = []  # The text before, in and after <head>.
    opened_at, in_context = 0, False

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        nonlocal word, sense, parts, opened_at, in_context
        if name == "lexelt":
            word = re.sub(r"[.-][a-z]$", "", attributes.get("item", ""))
        elif name == "instance":
            sense, parts, opened_at = "", [[]], line
        elif name == "answer":
            sense = sense or attributes.get("senseid", "")
        elif name == "head" and len(parts) == 1:
            parts.append([])
        in_context = bool(parts) and (in_context or name == "context")

    def end(name: str) -> None:
        nonlocal in_context
        in_context &= name != "context"
        if name == "head" and len(parts) == 2:
            parts.append([])
        elif name == "instance":
            if len(parts) != 3 or (labelled and not sense):
                source.fail(opened_at, "an instance needs an <answer senseid> and a <head>.")
            before, form, after = ("".join(part) for part in parts)
            contexts.append(Context(normalize_term(word), sense, before, form.strip(), after))

    def characters(content: str) -> None:
        if in_context:
            parts[-1].append(content)

    records.parse_xml(source, start, end, characters)
    return contexts
