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

    def labelled(*wanted: str, subtypes: bool = False) -> Flags:
        keys = (label.partition(":")[0] if subtypes else label for label in labels)
        flags: Flags = np.array([*(key in wanted for key in keys), False])[label_ids]
        return flags

    tags[labelled(*_FUNCTION_LABELS)] = -1
    governors, relations = heads.astype(np.int64), label_ids.astype(np.int64)

    # Stanford style hangs a clause on `be`; UD hangs it on what is said of the subject.
    predicates = np.flatnonzero(labelled("attr", "acomp"))
    is_be = np.array([*(lemma == "be" for lemma in lemmas), False, False])[lemma_ids]
    predicates = predicates[is_be[heads[predicates]] | (tags[heads[predicates]] < 0)]
    copulas = heads[predicates]
    stand_in = np.append(np.arange(len(heads) - 1), -1)
    stand_in[copulas] = predicates
    governors = stand_in[governors]
    governors[predicates], relations[predicates] = governors[copulas], relations[copulas]
    tags[copulas] = -1

    # A preposition is below its noun in UD, and above it in Stanford style.
    prepositions = np.full(len(heads), -1)
    markers = np.flatnonzero(labelled("case") & ~labelled("nmod:poss")[heads] & (heads >= 0))
    markers = markers[labelled("nmod", "obl", "conj", subtypes=True)[heads[markers]]]
    prepositions[heads[markers]] = lemma_ids[markers]
    objects = np.flatnonzero(labelled("pobj"))
    prepositions[objects] = lemma_ids[heads[objects]]
    is_preposition = labelled("prep") | (labelled("iobj", "pcomp", "conj") & (tags < 0))
    governors[objects] = _climb(governors[objects], governors, is_preposition)

    # Each later conjunct is tied to the first, and shares the first's own arc.
    conjuncts = np.flatnonzero(labelled("conj", subtypes=True) & (tags >= 0))
    firsts = _climb(governors[conjuncts], governors, labelled("conj", subtypes=True))
    governors[conjuncts] = firsts
    own = prepositions[conjuncts]
    prepositions[conjuncts] = -1
    dependents = np.concatenate([np.arange(len(heads)), conjuncts])
    governors = np.concatenate([governors, governors[firsts]])
    relations = np.concatenate([relations, relations[firsts]])
    prepositions = np.concatenate([prepositions, np.where(own >= 0, own, prepositions[firsts])])

    codes = np.where(prepositions >= 0, len(labels) + prepositions, relations)
    kept = (
        (tags[dependents] >= 0) & (tags[governors] >= 0) & (dependents != governors) & (codes >= 0)
    )
    used = np.flatnonzero(np.bincount(codes[kept]))
    names = [labels[c] if c < len(labels) else f"prep_{lemmas[c - len(labels)]}" for c in used]
    return Arcs(dependents[kept], governors[kept], np.searchsorted(used, codes[kept]), names)


def _climb(tokens: Ints, heads: Ints, passed_over: Flags) -> Ints:
    """Go up from each token to the first that is not passed over. Bounded: a cycle is no tree."""
    for _ in range(_MAX_CLIMB):
        moving = np.flatnonzero(passed_over[tokens])
        if not len(moving):
            break
        tokens[moving] = heads[tokens[moving]]
    return tokens
