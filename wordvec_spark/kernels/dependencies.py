"""From dependency trees to arcs between content words, alike for UD and Stanford-style labels."""

from typing import NamedTuple

import numpy as np

from wordvec_spark.arrays import Flags, Ints
from wordvec_spark.kernels import CONTENT_TAGS

_PENN_TAGS = {"NNP": "PROPN", "NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_COARSE_TAGS = {"N": "NOUN", "V": "VERB", "J": "ADJ", "A": "ADJ", "R": "ADV"}
_UD_LABELS = {
    "dobj": "obj",
    "dative": "iobj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "nn": "compound",
    "poss": "nmod:poss",
    "relcl": "acl:relcl",
    "rcmod": "acl:relcl",
    "prt": "compound:prt",
    "agent": "prep",
}
# Whatever their tags say, these dependents are not content words.
_FUNCTION_LABELS = ("aux", "aux:pass", "cop", "det", "punct", "case", "mark", "cc", "prep", "fixed")
_MAX_CLIMB = 64


class Arcs(NamedTuple):
    """Arc i joins the tokens at `dependents[i]` and `governors[i]` by `names[relations[i]]`."""

    dependents: Ints
    governors: Ints
    relations: Ints
    names: list[str]


def content_tags(tag_ids: Ints, tags: list[str]) -> Ints:
    """Each token's place in CONTENT_TAGS, or -1. Penn Treebank tags are understood too."""

    def place(tag: str) -> int:
        tag = tag.upper()
        penn = _PENN_TAGS.get(tag[:3]) or _PENN_TAGS.get(tag[:2])
        universal = _COARSE_TAGS.get(tag) or penn or tag
        return CONTENT_TAGS.index(universal) if universal in CONTENT_TAGS else -1

    return np.array([*map(place, tags), -1], np.int8)[tag_ids]


def find_arcs(
    lemma_ids: Ints, lemmas: list[str], tags: Ints, label_ids: Ints, labels: list[str], heads: Ints
) -> Arcs:
    """Sets `tags` to -1 for function words. The last token must be a sentence's end.

    That makes -1, the head of a root, the index of a token with no word and no head.
    """
    labels = [_UD_LABELS.get(label.lower(), label.lower()) for label in labels]
    relations_read = label_ids.astype(np.intp)

    def labelled(*wanted: str, subtypes: bool = False) -> Flags:
        keys = (label.partition(":")[0] if subtypes else label for label in labels)
        flags: Flags = np.array([*(key in wanted for key in keys), False]).take(relations_read)
        return flags

    tags[labelled(*_FUNCTION_LABELS)] = -1
    relations = label_ids.astype(np.int32)

    # Stanford style hangs a clause on `be`; UD hangs it on what is said of the subject.
    predicates = np.flatnonzero(labelled("attr", "acomp"))
    is_be = lemma_ids == (lemmas.index("be") if "be" in lemmas else len(lemmas))
    predicates = predicates[is_be[heads[predicates]] | (tags[heads[predicates]] < 0)]
    copulas = heads[predicates]
    stand_in = np.arange(len(heads), dtype=np.int32)
    stand_in[copulas], stand_in[-1] = predicates, -1
    governors = stand_in[heads]
    governors[predicates], relations[predicates] = governors[copulas], relations[copulas]
    tags[copulas] = -1

    # A preposition is below its noun in UD, and above it in Stanford style.
    prepositions = np.full(len(heads), -1, np.int32)
    markers = np.flatnonzero(labelled("case") & (heads >= 0))
    takes_one = labelled("nmod", "obl", "conj", subtypes=True) & ~labelled("nmod:poss")
    markers = markers[takes_one[heads[markers]]]
    prepositions[heads[markers]] = lemma_ids[markers]
    objects = np.flatnonzero(labelled("pobj"))
    prepositions[objects] = lemma_ids[heads[objects]]
    is_preposition = labelled("prep") | (labelled("iobj", "pcomp", "conj") & (tags < 0))
    governors[objects] = _climb(governors[objects], governors, is_preposition)

    # Each later conjunct is tied to the first, and shares the first's own arc.
    is_conjunct = labelled("conj", subtypes=True)
    conjuncts = np.flatnonzero(is_conjunct & (tags >= 0))
    firsts = _climb(governors[conjuncts], governors, is_conjunct)
    governors[conjuncts] = firsts
    own = prepositions[conjuncts]
    prepositions[conjuncts] = -1
    content = np.flatnonzero(tags >= 0)
    dependents, sources = np.append(content, conjuncts), np.append(content, firsts)
    governors, prepositions = governors[sources], prepositions[sources]
    prepositions[len(content) :][own >= 0] = own[own >= 0]

    codes = np.where(prepositions >= 0, len(labels) + prepositions, relations[sources])
    is_arc = (tags[governors] >= 0) & (dependents != governors)
    kept = np.flatnonzero(is_arc & (codes >= 0))
    is_used = np.bincount(codes[kept]) > 0
    names = [
        labels[code] if code < len(labels) else f"prep_{lemmas[code - len(labels)]}"
        for code in np.flatnonzero(is_used)
    ]
    return Arcs(dependents[kept], governors[kept], (np.cumsum(is_used) - 1)[codes[kept]], names)


def _climb(tokens: Ints, heads: Ints, passed_over: Flags) -> Ints:
    """Go up from each token to the first that is not passed over. Bounded: a cycle is no tree."""
    for _ in range(_MAX_CLIMB):
        moving = np.flatnonzero(passed_over[tokens])
        if not len(moving):
            break
        tokens[moving] = heads[tokens[moving]]
    return tokens
