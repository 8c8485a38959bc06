import click

from benchmarks.focus import focus
from benchmarks.glove import glove
from benchmarks.neighbours import conll, neighbours
from benchmarks.paths import paths
from benchmarks.quality import quality
from benchmarks.queries import queries
from benchmarks.rebuilds import rebuilds, scale
from benchmarks.reproduce import reproduce
from benchmarks.survey import survey
from benchmarks.text import text
from benchmarks.thesauri import thesauri
from benchmarks.word2vec import word2vec

SPEED = [survey, text, paths, glove, word2vec, neighbours, conll, queries, rebuilds, scale]
click.Group(commands=[*SPEED, quality, thesauri, focus, reproduce])()
