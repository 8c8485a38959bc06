"""dictd databases: an index of byte ranges into a file of articles, in various layouts."""

import re
import string
from collections import defaultdict
from dataclasses import replace

from wordvec_spark import files
from wordvec_spark.formats import text
from wordvec_spark.formats.dictionaries import webster
from wordvec_spark.formats.dictionaries.model import Dictionary, wordnet_definition
from wordvec_spark.formats.text import Source

_DIGITS = {
    digit: value
    for value, digit in enumerate(string.ascii_uppercase + string.ascii_lowercase + "0123456789+/")
}
_WORDNET_SENSE = re.compile(r"^ {4}(?:(?:n|v|adj|adv) )?\d+: ", re.MULTILINE)
_WORDNET_LIST = re.compile(r"\[(syn|ant):([^\[\]]*)\]")
_REFERENCE = re.compile(r"\{([^{}]*)\}")
_FOLDOC_APPARATUS = re.compile(
    r"<[\w ,/-]{1,80}>"  # subject
    r"|(?<!\S)/[^/\s][^/]{0,40}/(?![^\s,])"  # pronunciation
    r"|\(\d{4}-\d\d-\d\d\)"  # date of revision
    r"|\[[^\[\]]*\]"  # source or editor's note
    r"|\((?:https?|ftp|news|mailto|file):[^()]*\)"
    r"|\((?:From|After) [^()]*\)"  # etymology
)


def article_file(index_path: str) -> str | None:
    stem = index_path.rpartition(".")[0]
    return next((p for p in (f"{stem}.dict.dz", f"{stem}.dict") if files.stat(p)), None)


def read_dictd(source: Source) -> Dictionary:
    """`source` names the index. Bytes that do not decode are replaced and counted."""
    if not (path := article_file(source.path)):
        source.fail(None, "no .dict.dz or .dict file of the same name stands beside this index.")
    # Offsets count bytes in the file's own encoding, so decode article by article.
    with text.open_text(replace(source, path=path, encoding="utf-8")) as stream:
        content = stream.read()
    dictionary = Dictionary()
    for (start, size), words in sorted(_read_index(source, len(content)).items()):
        article = content[start : start + size].decode(source.encoding, errors="replace")
        if "\ufffd" in article:
            source.problems["replaced_bytes"] += article.count("\ufffd")
        article = article.replace("\r\n", "\n").lstrip("\n")
        if webster.is_article(article):
            webster.add_article(dictionary, words, article)
        elif _WORDNET_SENSE.match(article.partition("\n")[2]):
            _add_wordnet_article(dictionary, words, article)
        else:
            _add_plain_article(dictionary, words, article)
    return dictionary


def _read_index(source: Source, limit: int) -> dict[tuple[int, int], list[str]]:
    articles = defaultdict(list)
    for number, line in enumerate(text.lines(source), 1):
        if not line.strip() or line.startswith(("00-", "00database")):
            continue
        word, *numbers = line.rstrip().split("\t")
        try:
            start, size = map(_decode_number, numbers[:2])
        except (KeyError, ValueError):
            source.bad_record(number, "a word, an offset and a length are expected.")
            continue
        if start + size > limit:
            source.bad_record(number, f"the article for {word!r} lies past the end of the data.")
        else:
            articles[start, size].append(word)
    return articles


def _decode_number(digits: str) -> int:
    number = 0
    for digit in digits[:12]:
        number = number * 64 + _DIGITS[digit]
    return number


def _add_wordnet_article(dictionary: Dictionary, words: list[str], article: str) -> None:
    for item in _WORDNET_SENSE.split(article)[1:]:
        item = " ".join(item.split())
        sense = dictionary.define(words, wordnet_definition(_WORDNET_LIST.sub("", item)))
        for kind, listed in _WORDNET_LIST.findall(item):
            dictionary.relate(sense, f"{kind}onym", _REFERENCE.findall(listed))


def _add_plain_article(dictionary: Dictionary, words: list[str], article: str) -> None:
    """FOLDOC's layout and most others: the head words on lines of their own, then the text."""
    lines = article.split("\n")
    heads = {word.casefold() for word in words}
    while lines and (
        lines[0].strip().casefold() in heads
        or (lines[0][:1].strip() and any(line.startswith(" ") for line in lines[1:12]))
    ):
        del lines[0]
    body = _FOLDOC_APPARATUS.sub("", " ".join(" ".join(lines).split()))
    dictionary.define(words, body.replace("{", "").replace("}", ""))
