"""Princeton WordNet's database files (wndb), and the Global WordNet Association's WN-LMF."""

import re
from collections import defaultdict
from dataclasses import replace

from wordvec_spark import files
from wordvec_spark.formats import records, text
from wordvec_spark.formats.dictionaries.model import Dictionary, without_labels, wordnet_definition
from wordvec_spark.formats.text import Source

DATA_FILES = {"data.noun": "n", "data.verb": "v", "data.adj": "a", "data.adv": "r"}

_UNIVERSAL_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
# Hyponym, holonym and domain pointers only mirror or blur these.
_POINTERS = {
    "!": "antonym",
    "@": "hypernym",
    "@i": "hypernym",
    "&": "similar",
    "$": "similar",
    "^": "similar",
    "+": "derivation",
    "\\": "derivation",
    "<": "derivation",
    **dict.fromkeys(("=", "*", ">", "%m", "%p", "%s"), "related"),
}
_RELATION_TYPES = {
    "antonym": "antonym",
    **dict.fromkeys(("hypernym", "instance_hypernym"), "hypernym"),
    **dict.fromkeys(("similar", "also"), "similar"),
    **dict.fromkeys(("derivation", "pertainym", "participle"), "derivation"),
    **dict.fromkeys(
        ("attribute", "entails", "causes", "mero_member", "mero_part", "mero_substance"), "related"
    ),
}
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")


def read_database(source: Source) -> Dictionary:
    """`source` names the folder."""
    dictionary = Dictionary()
    sense_at: dict[str, int] = {}
    pointers: list[list[str]] = []
    for name, letter in DATA_FILES.items():
        data = replace(source, path=f"{source.path}/{name}")
        if not files.stat(data.path):
            continue
        order = _sense_order(replace(source, path=data.path.replace("/data.", "/index.")))
        for number, line in enumerate(text.lines(data), 1):
            if line[0].isspace():  # The licence is indented.
                continue
            head, bar, gloss = line.partition("|")
            fields = head.split()
            try:
                after = 4 + 2 * int(fields[3], 16)
                end = after + 1 + 4 * int(fields[after])
                if not bar or not after < end <= len(fields):
                    raise ValueError
            except (ValueError, IndexError):
                data.bad_record(number, "not a line of a WordNet data file.")
                continue
            words = fields[4:after:2]
            if letter == "a":
                words = [_ADJECTIVE_POSITION.sub("", word) for word in words]
            sense_at[letter + fields[0]] = len(dictionary.senses)
            pointers.append(fields[after + 1 : end])
            dictionary.define(
                [word.replace("_", " ") for word in words],
                wordnet_definition(gloss),
                _UNIVERSAL_POS[letter],
                [order.get(word.lower() + fields[0], 1) for word in words],
            )
    for sense, fields in zip(dictionary.senses, pointers, strict=True):
        for at in range(0, len(fields), 4):
            if kind := _POINTERS.get(fields[at]):
                target = sense_at.get(fields[at + 2].replace("s", "a") + fields[at + 1])
                if target is not None:
                    sense.links.append((kind, target))
    return dictionary


def _sense_order(index: Source) -> dict[str, int]:
    """Ranks by word and synset offset. An index line ends with offsets, commonest first."""
    order = {}
    for line in text.lines(index) if files.stat(index.path) else ():
        fields = line.split()
        if len(fields) > 6 and fields[2] != "1" and fields[2].isdecimal():
            for rank, offset in enumerate(fields[-int(fields[2]) :], 1):
                order[fields[0] + offset] = rank
    return order


def read_lmf(source: Source) -> Dictionary:
    members: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    synset_of: dict[str, str] = {}
    definitions: dict[str, list[str]] = {}
    parts_of_speech: dict[str, str] = {}
    relations: list[tuple[str, str, str]] = []
    lemma = synset = ""
    rank = 0
    in_definition = False

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        nonlocal lemma, synset, rank, in_definition
        try:
            if name == "Lemma":
                lemma, rank = attributes["writtenForm"], 0
            elif name == "Sense":
                synset, rank = attributes["synset"], rank + 1
                synset_of[attributes["id"]] = synset
                members[synset].append((lemma, rank))
            elif name == "Synset":
                synset = attributes["id"]
                definitions[synset] = []
                parts_of_speech[synset] = _UNIVERSAL_POS.get(attributes.get("partOfSpeech", ""), "")
            elif name == "Definition":
                in_definition = synset in definitions
            elif kind := _RELATION_TYPES.get(attributes.get("relType", "")):
                relations.append((synset, kind, attributes["target"]))
        except KeyError as missing:
            source.bad_record(line, f"<{name}> lacks the attribute {missing}.")

    def end(_: str) -> None:
        nonlocal in_definition
        characters(" ")
        in_definition = False

    def characters(content: str) -> None:
        if in_definition:
            definitions[synset].append(content)

    records.parse_xml(source, start, end, characters)
    dictionary = Dictionary()
    sense_at = {key: at for at, key in enumerate(members)}
    for key, ranked in members.items():
        definition = without_labels("".join(definitions.get(key, ())))
        words, ranks = zip(*ranked, strict=True)
        dictionary.define(words, definition, parts_of_speech.get(key, ""), list(ranks))
    for key, kind, target in relations:
        if key in sense_at and (at := sense_at.get(synset_of.get(target, target))) is not None:
            dictionary.senses[sense_at[key]].links.append((kind, at))
    return dictionary
