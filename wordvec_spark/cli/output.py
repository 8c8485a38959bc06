"""Results go to standard output; progress and errors go to standard error."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click

# Users' words and file names must not move the cursor, or reverse the line.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "", err: bool = False) -> None:
    click.echo(printable(text), err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def say_table(
    rows: Sequence[Mapping[str, object]],
    headings: Mapping[str, str] | None = None,
    header: bool = True,
) -> None:
    """Aligned columns, with numbers to the right."""
    if not rows:
        return say("(none)")
    keys = list(rows[0])
    lines = [[_cell(row.get(key)) for key in keys] for row in rows]
    if header:
        lines.insert(0, [_cell((headings or {}).get(key, key.replace("_", " "))) for key in keys])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [">" if isinstance(rows[0][key], int | float) else "<" for key in keys]
    for line in lines:
        cells = zip(line, sides, widths, strict=True)
        say("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(str(value)).replace("\n", "\\n")


def size_in_words(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if size >= 10 or unit == "B" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: while bars are shown, it is a stream that prints above them.
        print(printable(self.format(record)), file=sys.stderr, flush=True)


@contextmanager
def reporting() -> Iterator[Callable[[dict[str, tuple[int, int]]], None] | None]:
    """Log lines, and on a terminal a callback that draws a bar for each running stage."""
    log, handler = logging.getLogger("wordvec_spark"), _Lines()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        if sys.stderr.isatty():
            with _bars() as draw:
                yield draw
        else:
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            yield None
    finally:
        log.removeHandler(handler)


@contextmanager
def _bars() -> Iterator[Callable[[dict[str, tuple[int, int]]], None]]:
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    console = Console(stderr=True)
    with progress.Progress("{task.description}", *columns, console=console, transient=True) as bars:

        def draw(stages: dict[str, tuple[int, int]]) -> None:
            shown = {task.description: task.id for task in bars.tasks}
            for name in shown.keys() - stages.keys():
                bars.remove_task(shown[name])
            for name, (done, known) in stages.items():
                bar = shown[name] if name in shown else bars.add_task(name)
                bars.update(bar, completed=done, total=known or None)

        yield draw
