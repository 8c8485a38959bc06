"""An evaluation as one HTML page with no scripts and no links. Jinja escapes every word in it."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wordvec_spark.evaluation.score import Score
from wordvec_spark.evaluation.sweeps import Sweep

if TYPE_CHECKING:
    from wordvec_spark.evaluation.run import Evaluation

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666")
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 468, 40, 250

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(evaluation: "Evaluation") -> str:
    rows: dict[tuple[str, str, str], dict[str, Score]] = {}
    for score in sorted(evaluation.scores, key=lambda score: score.task):
        rows.setdefault((score.task, score.data, score.metric), {})[score.system] = score
    return _templates.get_template("report.html").render(
        evaluation=evaluation,
        scored=list(dict.fromkeys(score.system for score in evaluation.scores)),
        rows=[(*key, row, _best(key[2], row)) for key, row in rows.items()],
        charts=[_chart(sweep) for sweep in evaluation.sweeps],
    )


def render_chart(sweep: Sweep) -> str:
    """One sweep as an SVG file."""
    return _templates.get_template("chart.svg").render(chart=_chart(sweep))


def _best(metric: str, row: dict[str, Score]) -> float | None:
    values = [score.value for score in row.values() if score.value is not None]
    return (min if metric == "error" else max)(values) if len(values) > 1 else None


def _chart(sweep: Sweep) -> dict[str, Any]:
    points = [point for series in sweep.series.values() for point in series] or [
        (1, sweep.baseline)
    ]
    scale = math.log10 if sweep.logarithmic else float
    xs, ys = sorted({x for x, _ in points}), [sweep.baseline, *(y for _, y in points)]
    low, high = math.floor(min(ys) * 10 - 0.01), min(math.ceil(max(ys) * 10 + 0.01), 10)

    def across(x: float) -> float:
        span = scale(xs[-1]) - scale(xs[0]) or 1
        return round(_LEFT + (scale(x) - scale(xs[0])) / span * (_RIGHT - _LEFT), 1)

    def down(y: float) -> float:
        return round(_BOTTOM - (10 * y - low) / (high - low) * (_BOTTOM - _TOP), 1)

    ticks = xs[:1]
    for x in xs:
        if across(x) - across(ticks[-1]) >= 36:
            ticks.append(x)
    return {
        "sweep": sweep,
        "frame": (_LEFT, _RIGHT, _TOP, _BOTTOM),
        "x_ticks": [(across(x), _short(x)) for x in ticks],
        "y_ticks": [(down(tenth / 10), f"{tenth / 10:.1f}") for tenth in range(low, high + 1)],
        "baseline": down(sweep.baseline),
        "lines": [
            (
                name,
                _COLOURS[at % len(_COLOURS)],
                [(across(x), down(y), _short(x), y) for x, y in series],
            )
            for at, (name, series) in enumerate(sweep.series.items())
        ],
    }


def _short(number: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{float(f'{number / size:.2g}'):g}{suffix}"
    return f"{number:g}"
