import click

from benchmarks import glove, paths, text

click.Group(commands=[text.text, paths.paths, glove.glove])()
