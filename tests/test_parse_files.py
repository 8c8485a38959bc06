import pytest

import wordvec_spark as wv
from tests.samples import conllu, random_trees
from wordvec_spark.formats.conll import read_trees
from wordvec_spark.formats.text import Source


def arcs_in(source):
    found = []
    for trees in read_trees(source):
        words = [trees.lemmas[at].as_py() if at >= 0 else None for at in trees.ids]
        found += [
            f"{trees.arcs.names[r]}({words[g]},{words[d]})"
            for d, g, r in zip(*trees.arcs[:3], strict=True)
        ]
    return sorted(found)


@pytest.mark.parametrize(
    ("universal", "stanford", "expected"),
    [
        (
            "profit/NOUN/0/root of/ADP/4/case the/DET/4/det company/NOUN/1/nmod",
            "profit/NN/0/ROOT of/IN/1/prep the/DT/4/det company/NNS/2/pobj",
            "prep_of(profit,company)",
        ),
        (
            "drink/VERB/0/root tea/NOUN/1/obj milk/NOUN/2/conj and/CCONJ/5/cc beer/NOUN/2/conj",
            "drink/VB/0/root tea/NN/1/dobj milk/NN/2/conj and/CC/3/cc beer/NN/3/conj",
            "conj(tea,beer) conj(tea,milk) obj(drink,beer) obj(drink,milk) obj(drink,tea)",
        ),
        (
            "cat/NOUN/3/nsubj be/AUX/3/cop black/ADJ/0/root",
            "cat/NN/2/nsubj be/VBZ/0/root black/JJ/2/acomp",
            "nsubj(black,cat)",
        ),
        (
            "tea/NOUN/3/nsubj:pass be/AUX/3/aux:pass brew/VERB/0/root by/ADP/5/case cook/NOUN/3/obl:agent",
            "tea/NN/3/nsubjpass be/VBD/3/auxpass brew/VBN/0/root by/IN/3/agent cook/NN/4/pobj",
            "nsubj:pass(brew,tea) prep_by(brew,cook)",
        ),
        (
            "cat/NOUN/3/nmod:poss 's/PART/1/case tail/NOUN/0/root",
            "cat/NN/3/poss 's/POS/1/case tail/NN/0/root",
            "nmod:poss(tail,cat)",
        ),
        (
            "run/VERB/0/root out/ADP/4/case of/ADP/4/case tea/NOUN/1/obl",
            "run/VB/0/root out/IN/1/prep of/IN/2/prep tea/NN/3/pobj",
            "prep_of(run,tea)",
        ),
    ],
)
def test_both_styles_give_the_same_arcs(write, universal, stanford, expected):
    for sentence in (universal, stanford):
        assert arcs_in(Source(write("a.conllu", conllu(sentence)))) == expected.split()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_ranges_empty_nodes_and_missing_lemmas(write, ending):
    lines = [
        "\ufeff# text = Voy al mar",
        "1\tVoy\t_\tVERB\t_\t_\t0\troot\t_\t_",
        "2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_",
        "2\ta\ta\tADP\t_\t_\t4\tcase\t_\t_",
        "3\tel\tel\tDET\t_\t_\t4\tdet\t_\t_",
        "4\tmar\tMar Rojo\tNOUN\t_\t_\t1\tobl\t_\t_",
        "4.1\tvoy\tir\tVERB\t_\t_\t_\t_\t1:conj\t_",
    ]
    source = Source(write("a.conllu", ending.join(lines)))
    assert arcs_in(source) == ["prep_a(voy,mar rojo)"]
    assert next(read_trees(source)).sentence_at(0) == "Voy a el mar"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conllu("a/X/0/root", "a/X/0/root b/X/3/dep"), ":4: the head"),
        (conllu("a/X/1/root"), ":1: the head"),
        (conllu("a/X/_/root"), ":1: the head"),
        (conllu("a/X/0/root").strip() + "\n" + conllu("b/X/0/root"), ":2: .*blank line missing"),
        ("1 a a X _ _ 0 root _ _\n", ":1: 10 columns with tabs"),
    ],
)
def test_faults_name_their_line(write, content, message):
    with pytest.raises(wv.InputError, match=message):
        arcs_in(Source(write("a.conllu", content)))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_any_two_ranges_read_the_whole_file(write, ending):
    content = random_trees(seed=0, sentences=3)[0].replace("\n", ending)
    path = write("a.conllu", content)
    whole = arcs_in(Source(path))
    assert len(whole) == 6
    assert len(list(read_trees(Source(path), chunk_bytes=10))) > 1
    for cut in range(1, len(content)):
        halves = arcs_in(Source(path, stop=cut)) + arcs_in(
            Source(path, start=cut, stop=len(content))
        )
        assert sorted(halves) == whole
