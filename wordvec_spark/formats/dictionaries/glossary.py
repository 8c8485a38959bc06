"""Glossaries in CSV, TSV, JSON and JSON Lines, of which Wiktextract's dumps are one shape."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from wordvec_spark.formats import records, sheets
from wordvec_spark.formats.dictionaries import webster
from wordvec_spark.formats.dictionaries.model import Dictionary, Sense
from wordvec_spark.formats.sheets import Field
from wordvec_spark.formats.text import Source

_WORD = Field("word", "term headword lemma entry name words terms title")
_DEFINITION = Field(
    "definition", "gloss meaning description definitions explanation def text", is_prose=True
)
_LISTS = {"synonyms": "synonym", "antonyms": "antonym", "related": "related"}
_WIKTEXTRACT_LISTS = {"hypernyms": "hypernym", "hyponyms": "hyponym", "coordinate_terms": "related"}
_SENSE_HOLDERS = {"senses", "meanings", "pos", "entries"}
_WORD_KEYS = [_WORD.name, *_WORD.aliases.split()]
_DEFINITION_KEYS = {_DEFINITION.name, *_DEFINITION.aliases.split()}
_MAX_DEPTH = 16


def read_sheet(source: Source) -> Dictionary:
    dictionary = Dictionary()
    lists = [Field(name, kind, required=False) for name, kind in _LISTS.items()]
    for line, (word, definition, *cells) in sheets.read_sheet(source, [_WORD, _DEFINITION, *lists]):
        if not word:
            source.bad_record(line, "a definition without a word.")
            continue
        if not definition and (word.count(" ") > 3 or not any(map(str.isalnum, word))):
            source.bad_record(line, f"{word[:40]!r} has no definition. Is a separator missing?")
            continue
        sense = dictionary.define([word], definition)
        for kind, cell in zip(_LISTS.values(), cells, strict=True):
            dictionary.relate(sense, kind, _words_in(cell))
    return dictionary


def read_json(source: Source) -> Dictionary:
    """An object from words to their entries, or a list of entries that name their words."""
    document = records.json_document(source)
    if isinstance(document, dict):
        wrapped = [v for v in document.values() if isinstance(v, list) and v and _word_of(v[0])]
        if _word_of(document) and _is_entry(document):
            document = [document]
        elif len(wrapped) == 1:
            document = wrapped[0]
        else:
            document = [{"word": word, "senses": entry} for word, entry in document.items()]
    if not isinstance(document, list):
        source.fail(1, "a JSON object or list of entries is expected.")
    return _read_entries(source, ((None, entry) for entry in document))


def read_json_lines(source: Source, language: str) -> Dictionary:
    """Of a file that holds several languages, only `language` is read."""
    languages: dict[object, int] = {}

    def wanted(only: str | None) -> Iterator[tuple[int, Any]]:
        for offset, entry in records.json_lines(source):
            code = str(entry.get("lang_code", language))
            if "redirect" in entry:
                continue
            languages[code] = languages.get(code, 0) + 1
            if code == only:
                yield offset, entry

    dictionary = _read_entries(source, wanted(language))
    if language in languages or not languages:
        source.problems["entries_in_other_languages"] += sum(languages.values()) - languages.get(
            language, 0
        )
        return dictionary
    if len(languages) > 1:
        source.fail(
            None,
            f"holds several languages ({', '.join(map(str, list(languages)[:8]))}), but not "
            f"{language!r}. Set {source.setting('language')}.",
        )
    return _read_entries(source, wanted(str(next(iter(languages)))))


def _read_entries(source: Source, entries: Iterable[tuple[int | None, Any]]) -> Dictionary:
    dictionary = Dictionary()
    for number, (offset, entry) in enumerate(entries, 1):
        if not (word := _word_of(entry)):
            source.bad_record(None, f'entry {number} has no "word".', offset)
        elif not _add_senses(dictionary, word, entry, 0):
            dictionary.define([word], "")
    return dictionary


def _word_of(entry: object) -> str:
    if not isinstance(entry, dict):
        return ""
    fields = {key.lower(): value for key, value in entry.items()}
    return next(
        (w for key in _WORD_KEYS if isinstance(w := fields.get(key), str) and w.strip()), ""
    )


def _is_entry(document: dict[str, Any]) -> bool:
    """As opposed to a glossary that defines the word `word`."""
    return isinstance(document.get("senses"), list) or set(document) == {"word", "definition"}


def _add_senses(dictionary: Dictionary, word: str, node: object, depth: int) -> list[Sense]:
    """Collect definitions from under the keys that hold them, leaving examples and etymologies."""
    if isinstance(node, str):
        return [dictionary.define([word], node)]
    if depth > _MAX_DEPTH or not isinstance(node, list | dict):
        return []
    if isinstance(node, list):
        return [sense for item in node for sense in _add_senses(dictionary, word, item, depth + 1)]
    fields = {key.lower(): value for key, value in node.items()}
    senses = []
    for key, value in fields.items():
        if key == "glosses" and isinstance(value, list):  # A subsense repeats its parents first.
            senses += _add_senses(dictionary, word, value[-1:], depth + 1)
        elif key == "text" and isinstance(value, str) and "examples" in fields:
            senses.append(dictionary.define([word], webster.definition_in(value)))
        elif key in _DEFINITION_KEYS or (key in _SENSE_HOLDERS and (key != "pos" or _nests(value))):
            senses += _add_senses(dictionary, word, value, depth + 1)
    for key, kind in (_LISTS | _WIKTEXTRACT_LISTS).items():
        if listed := fields.get(key):
            senses = senses or [dictionary.define([word], "")]
            dictionary.relate(senses[0], kind, _words_in(listed))
    return senses


def _nests(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _words_in(listed: object) -> list[str]:
    if isinstance(listed, str):
        return re.split(r"[,;|]", listed)
    items = listed if isinstance(listed, list) else []
    return [item if isinstance(item, str) else _word_of(item) for item in items]
