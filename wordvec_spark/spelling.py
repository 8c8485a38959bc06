"""The one rule for when two spellings are the same word. All inputs and queries share it."""

import unicodedata
from collections.abc import Iterable

MAX_TOKEN_CHARACTERS = 256

# Soft hyphens, direction marks and the like change how a word is laid out, not which word it is.
LAYOUT_MARKS = "\u00ad\u200e\u200f\u2060\ufeff"


def normalize(text: str, lowercase: bool = True) -> str:
    """Composed (NFC), with one kind of apostrophe and no layout marks."""
    if text.isascii():
        return text.lower() if lowercase else text
    for mark in LAYOUT_MARKS:
        text = text.replace(mark, "")
    text = text.replace("\u2019", "'")
    return unicodedata.normalize("NFC", text.lower() if lowercase else text)


def normalize_term(term: str, lowercase: bool = True) -> str:
    """`normalize` for something typed or listed, which may be several words and padded."""
    return " ".join(normalize(term, lowercase).split())


def lemmas(words: Iterable[str], language: str, lowercase: bool = True) -> list[str]:
    """Each word's dictionary form, whatever its context; a word without one stands for itself."""
    from simplemma import lemmatize  # Slow to load, and most builds and queries never need it.

    return [normalize(lemmatize(word, lang=language), lowercase) if word else "" for word in words]
