"""How a file will be read, from its first few pages and without Spark."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvec_spark import arrays, kernels, spelling
from wordvec_spark.config import Config
from wordvec_spark.formats import corpus, dictionaries, records, text
from wordvec_spark.formats.conll import read_trees
from wordvec_spark.formats.text import Source

_SAMPLE_BYTES = 1 << 16
_SHOWN = 3
_WORDS_SHOWN = 20
# Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def guess_kind(path: str, config: Config) -> str:
    source = Source(path, "corpus", config.corpus.encoding)
    if source.suffix in ("index", "xml"):
        return "dictionary"
    start = text.opening(source)
    if source.suffix.startswith("conll") or corpus.CONLL.match(start):
        return "parsed"
    heading = rb'(?i)"senses":|(^|[\t,;{ ])"?(definition|gloss)"?([\t,;:\r]|$)'
    is_table = source.suffix in ("csv", "tsv", "json", "jsonl", "ndjson")
    is_glossary = is_table and re.search(heading, start[:4096], re.MULTILINE)
    return (
        "dictionary"
        if is_glossary or (source.suffix == "json" and not records.is_json_lines(start))
        else "corpus"
    )


def inspect(path: str, kind: str, config: Config) -> dict[str, Any]:
    how = getattr(config, kind)
    source = Source(path, kind, how.encoding, how.skip_bad_records)
    describe = {"corpus": _corpus, "parsed": _parses, "dictionary": _dictionary}[kind]
    return {"path": path, "kind": kind, "hints": []} | describe(source, config)


def _corpus(source: Source, config: Config) -> dict[str, Any]:
    how = config.corpus
    options = corpus.Options(how.format, how.documents, how.text_column, _SAMPLE_BYTES)
    try:
        format = corpus.detect(source, options)
    except corpus.NotACorpusError as reason:
        return {"format": "none", "items": [], "hints": [f"It will not be read: {reason}."]}
    sample = next(corpus.read_corpus(source, options))[: 2 * _SAMPLE_BYTES]
    documents = [
        d for part in sample.split(corpus.END) if (d := part.decode(errors="ignore").strip())
    ]
    items = []
    for document in documents[:_SHOWN]:
        ids, words = kernels.tokens.tokenize(document[:2000].encode(), how.tokens, how.lowercase)
        tokens = arrays.take(words, ids[ids >= 0][:_WORDS_SHOWN]).to_pylist()
        tokens = spelling.lemmas(tokens, how.language, how.lowercase) if how.lemmatize else tokens
        items.append({"text": " ".join(document[:160].split()), "tokens": tokens})
    lines_are_documents = format == "text" and how.documents == "line"
    hints = list(_hints(documents, lines_are_documents))
    return {
        "format": format,
        "compression": text.codec_of(source.path),
        "items": items,
        "hints": hints,
    }


def _hints(documents: list[str], lines_are_documents: bool) -> Iterator[str]:
    if lines_are_documents and len(documents) >= 5:
        lengths = np.array([len(line) for line in documents])
        width = np.percentile(lengths, 95)
        unfinished = np.mean([line[-1].isalnum() or line[-1] == "," for line in documents])
        if 40 <= width <= 130 and np.mean(lengths > 0.8 * width) > 0.5 and unfinished > 0.5:
            yield (
                "The text looks hard-wrapped, and each line will be a document of its own. "
                'Set corpus.documents = "paragraph".'
            )
    words = " ".join(documents).split()
    unspaced = [word for word in words if _UNSPACED.search(word)]
    if unspaced and sum(map(len, unspaced)) > max(8 * len(unspaced), sum(map(len, words)) / 3):
        yield (
            "This script is written without spaces, so whole phrases will be tokens. Put spaces "
            'between the words with a segmenter, and set corpus.tokens = "whitespace".'
        )


def _parses(source: Source, _: Config) -> dict[str, Any]:
    items = []
    if trees := next(read_trees(source, _SAMPLE_BYTES), None):
        lemmas, (dependents, governors, relations, names) = trees.lemmas.to_pylist(), trees.arcs
        words = [lemmas[word] if word >= 0 else "" for word in trees.ids]
        ends = np.flatnonzero(trees.ids == kernels.BOUNDARY)
        for sentence, end in enumerate(ends[:_SHOWN]):
            arcs = [
                f"{names[relations[at]]}({words[governors[at]]}, {words[dependents[at]]})"
                for at in np.flatnonzero(np.searchsorted(ends, dependents) == sentence)
            ]
            items.append({"text": trees.sentence_at(end), "arcs": arcs[:_WORDS_SHOWN]})
    return {"format": "conll", "items": items}


def _dictionary(source: Source, config: Config) -> dict[str, Any]:
    format = dictionaries.detect(source, config.dictionary.format)
    source.is_sample = format != "csv"  # A quoted cell may run over the end of a sample.
    senses = dictionaries.read_dictionary(source, format, config.dictionary_language).senses
    items = []
    for sense in [sense for sense in senses if sense.definition][:_SHOWN]:
        ids, words = kernels.tokens.tokenize_each([sense.definition or ""])
        tokens = arrays.take(words, ids[ids >= 0][:_WORDS_SHOWN]).to_pylist()
        items.append(
            {"words": sense.words, "text": (sense.definition or "")[:160], "tokens": tokens}
        )
    return {"format": format, "items": items}
