"""Seeded inputs, and tables as plain Python values."""

import random
from collections import Counter

EXACT = {"corpus.min_count": 1, "counts.weighting": "flat", "counts.subsample": 0}
NO_FILTERS = {
    "features__min_word_count": 0,
    "features__min_feature_count": 0,
    "features__min_weight": -100,
}
# Small enough that every kind of block boundary falls inside the data.
DIVISIONS = [
    {"run__partitions": 1},
    {"run__partitions": 2, "run__split_bytes": 1500, "run__block_cells": 2000},
    {"run__partitions": 7, "run__split_bytes": 97, "run__block_cells": 700},
]

# A word of a group stands between the group's own verbs and nouns.
ZOO = {
    "pets": ("cat dog hamster rabbit", "feed stroke", "sleeps barks"),
    "vehicles": ("car truck bus van", "drive park", "stalls brakes"),
    "praise": ("good great fine nice", "enjoy admire", "gift party"),
    "blame": ("bad awful poor nasty", "regret dread", "injury quarrel"),
}
ZOO_GLOSSARY = """word\tdefinition\tsynonyms\tantonyms
cat\ta small animal kept as a pet\t\t
dog\tan animal that barks, kept as a pet\thound\t
hound\ta dog\t\t
ocelot\ta wild cat, larger than a hamster or a rabbit\t\t
animal\ta living thing\t\t
pet\tan animal kept at home\t\t
home\tthe place where people live\t\t
car\ta vehicle that people drive\tmotor car\t
motor car\ta car\t\t
truck\ta large vehicle\t\t
vehicle\ta thing that carries people\t\t
thing\tan object\t\t
people\thumans\t\t
good\ta thing that people enjoy\tfine\tbad
bad\ta thing that people regret\tawful\tgood
zilch\tnothing whatever\t\t
"""


def zoo_text(lines=1500, seed=0):
    rng = random.Random(seed)
    groups = [[words.split() for words in group] for group in ZOO.values()]
    picks = ([rng.choice(words) for words in rng.choice(groups)] for _ in range(lines))
    return "".join(f"We {verb} the {word} {after}.\n" for word, verb, after in picks)


def random_documents(seed, documents=30, words=60):
    rng = random.Random(seed)
    vocabulary = [f"w{n}" for n in range(words)]
    weights = [1 / rank for rank in range(1, words + 1)]
    lengths = [rng.choice([0, 1, 2, 7, 30, 90]) for _ in range(documents)]
    return [rng.choices(vocabulary, weights, k=length) for length in lengths]


def as_text(documents):
    return "".join(" ".join(document) + "\n" for document in documents)


def random_glossary(seed, words=70):
    """Two components, a lone word, repeated links, self-links and words that are no head words."""
    rng = random.Random(seed)
    heads = [f"w{n}" for n in range(words)]
    entries = [
        (head, rng.choices([*heads[:45], "unknown"], k=rng.randint(1, 5))) for head in heads * 2
    ]
    entries += [("isle", ["island"] * 9), ("island", ["isle"] * 8), ("lone", ["unknown"])]
    return list(dict.fromkeys((head, " ".join(words)) for head, words in entries))


def as_tsv(glossary):
    return "".join(f"{word}\t{definition}\n" for word, definition in glossary)


def conllu(*sentences):
    """Each sentence as `lemma/TAG/head/label ...`."""
    lines = []
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            lemma, tag, head, label = token.split("/")
            lines.append(f"{number}\t{lemma}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)


def random_trees(seed, sentences=300):
    """CoNLL-U, and the instances of (word, tag, relation, context) that it holds."""
    rng = random.Random(seed)
    written, instances = [], Counter()
    for _ in range(sentences):
        verb, noun, adjective = (
            f"{kind}{int(size * rng.random() ** 2)}"
            for kind, size in (("v", 12), ("n", 25), ("v", 9))
        )
        label = rng.choice(["obj", "nsubj"])
        written.append(
            f"{verb}/VERB/0/root the/DET/4/det {adjective}/ADJ/4/amod {noun}/NOUN/1/{label}"
        )
        instances.update(
            [
                (verb, "VERB", label, noun),
                (noun, "NOUN", f"{label}-of", verb),
                (noun, "NOUN", "amod", adjective),
                (adjective, "ADJ", "amod-of", noun),
            ]
        )
    return conllu(*written), instances


def rows(build, table):
    return [tuple(row.values()) for row in build.table(table).to_pylist()]


def pair_counts(build):
    words = build.table("vocabulary")["word"].to_pylist()
    return {
        (word, words[context]): count
        for word, contexts, counts in rows(build, "counts")
        for context, count in zip(contexts, counts, strict=True)
    }


def all_tables(build):
    return {name: build.table(name).to_pylist() for name in build.tables}
