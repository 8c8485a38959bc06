"""The layout of GCIDE, which continues Webster's dictionary of 1913."""

import re

from wordvec_spark.formats.dictionaries.model import Dictionary, without_labels

_ACCENT = re.compile(r"""\[(?:["'`^~=.,*-]([a-zA-Z]{1,2})|([a-z])[\^,]|(ae|oe|AE|OE))\]""")
_BRACKETS = re.compile(r"\[[^\[\]]*\]")  # Etymologies, inflections, usage labels and sources.
_HEADING = re.compile(
    r"(?:[^\\]{0,80}\\[^\\]{0,120}\\(?:[\s,;]*+\([^()]*\))*)+"  # Spellings and pronunciations.
    r"(?:[\s,;&.]|(?:[a-z]{1,6}\.|or\b|and\b|pl\.)(?:\s*\{[^{}]*\}(?:\s*\([^()]*\))?)*)*"
)
_ITEM = re.compile(r"^ +(?:\d+\.|\([a-z]\))(?= |$)|^(?:\d+\.)", re.MULTILINE)
_PHRASES = re.compile(r"\s*((?:\{[^{}]*\}(?:[\s,;]|or\b|and\b)*)+)")
_REFERENCE = re.compile(r"\{([^{}]*)\}")
_APPARATUS = re.compile(
    r'-- \{[^{}]*["*`].*'  # words formed from this one, with their stresses
    r'|"[^"]*"'  # quotation
    r"|(?:--|,) (?:n|a|adv|v\. [ti])\."  # part of speech
    r"|--[A-Z0-9][^;]{0,40}?\.?(?=\s*(?:$|\"))"  # its author
    r"|[;:] as,.*"  # example
    r"|\bSee (?:the |under |also |Illust\. |of |Note |in )*"
    r"|[{}]"
)


def is_article(article: str) -> bool:
    return "\\" in article.partition("\n")[0]


def definition_in(item: str) -> str:
    """Less labels, quotations and examples."""
    return _APPARATUS.sub("", without_labels(" ".join(item.split()))).strip(" ,.;:")


def add_article(dictionary: Dictionary, index_words: list[str], article: str) -> None:
    """The index lists an article under its phrases too, but each phrase has its own definition."""
    article = _ACCENT.sub(lambda accent: accent[accent.lastindex or 0], article)
    article = _BRACKETS.sub("", _BRACKETS.sub("", article))
    first, *paragraphs = article.split("\n\n")
    heading = _HEADING.match(first)
    items = _ITEM.split(first[heading.end() :] if heading else first)
    synonyms: list[str] = []
    phrases: list[tuple[list[str], str]] = []
    for paragraph in paragraphs:
        content = paragraph.lstrip()
        is_quotation = paragraph.lstrip("\n").startswith(" " * 8) and not _ITEM.match(paragraph)
        if content.startswith("Syn:"):
            synonyms += re.split(r"[;,]", " ".join(content[4:].split()).partition(".")[0])
        elif phrase := _PHRASES.match(paragraph):
            words = [" ".join(word.split()) for word in _REFERENCE.findall(phrase[1])]
            phrases.append((words, _ITEM.sub("", paragraph[phrase.end() :])))
        elif not is_quotation and not content.startswith(("Note:", "Usage:")):
            items += _ITEM.split(paragraph)
    in_phrases = {word.lower() for words, _ in phrases for word in words}
    heads = [word for word in index_words if word.lower() not in in_phrases] or index_words
    definitions = [d for d in map(definition_in, items) if d and not re.fullmatch(r"\([^()]*\)", d)]
    senses = [dictionary.define(heads, definition) for definition in definitions or [""]]
    plain = (re.sub(r"^\s*(?:--\s*)?(?:[Tt]o )?|[{}]", "", synonym) for synonym in synonyms)
    dictionary.relate(senses[0], "synonym", (word for word in plain if word.count(" ") < 3))
    for words, item in phrases:
        dictionary.define(words, definition_in(item))
