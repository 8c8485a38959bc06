"""The command's entry point, and the one place where errors become exit codes."""

import os
import sys
from typing import Any

import click

from wordvec_spark import __version__
from wordvec_spark.cli import building, evaluating, inspecting, publishing, querying
from wordvec_spark.cli.output import say
from wordvec_spark.errors import WordvecError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (WordvecError, OSError, MemoryError) as error:
            if os.environ.get("WORDVEC_TRACEBACK"):
                raise
            say(f"error: {error or 'out of memory'}", err=True)
            sys.exit(getattr(error, "exit_code", 1))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    "wordvec",
    cls=_Commands,
    commands=[
        c
        for module in (building, querying, evaluating, publishing, inspecting)
        for c in module.COMMANDS
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Word vectors and a thesaurus from a corpus, its parses and a dictionary."""
