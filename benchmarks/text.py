"""Write a corpus as tokenised text, a document a line, so that every tool reads the same words."""

import click
import numpy as np

from wordvec_spark import arrays, files, kernels
from wordvec_spark.formats import corpus
from wordvec_spark.formats.listing import list_files
from wordvec_spark.formats.text import Source

_VARIED_SHARE = 0.1


@click.command()
@click.argument("corpus_path", metavar="CORPUS")
@click.argument("out", type=click.File("w", encoding="utf-8"))
@click.option("--copies", default=1, help="Later copies bring new words and new pairs.")
def text(corpus_path, out, copies):
    """Write CORPUS to OUT as tokenised text."""
    for entry in list_files([files.resolve(corpus_path)]).found:
        out.writelines(tokenised_lines(entry.path, copies))


def tokenised_lines(path, copies=1):
    for chunk in corpus.read_corpus(Source(files.resolve(path)), corpus.Options()):
        ids, words = kernels.tokens.tokenize(chunk)
        for copy in range(copies):
            lines = " ".join(_varied(ids, words.to_pylist(), copy).tolist()).split("\n")
            yield from (f"{line.strip()}\n" for line in lines if line.strip())


def _varied(ids, words, copy):
    """In a copy, a tenth of the words are respelled and a tenth of the tokens change places."""
    spellings = np.array([*words, "", "\n"], object)
    if copy:
        renamed = kernels.numbering.hash_words(arrays.strings(words)) % 10 == copy % 10
        spellings[:-2][renamed] += f"_{copy}"
        random = np.random.default_rng(copy)
        moved = np.flatnonzero((random.random(len(ids)) < _VARIED_SHARE) & (ids >= 0))
        ids = ids.copy()
        ids[moved] = ids[random.permutation(moved)]
    return spellings[ids]
