"""Charts as inline SVG, each with its table. Put the result in a template as `{{ chart }}`.

Positions are percentages, so that a chart fits any width while its labels keep their size.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from django.template.loader import render_to_string
from django.utils.formats import number_format
from django.utils.safestring import SafeString

CURRENCY = re.compile("[A-Z]{3}")
MAX_LABELS = 9
MAX_MARKED_POINTS = 80


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    value: float
    link: str = ""
    at: float | None = None
    """The x value in a line chart, such as a POSIX time. Without it, labels are evenly spaced."""


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    points: Sequence[Point]


def bars(title: str, points: Sequence[Point], *, unit: str = "") -> SafeString:
    """Render a ranked list as a table with a bar in each row."""
    top = max((point.value for point in points), default=0) or 1
    rows = [(point, _format_value(point.value, unit), _percent(max(0, point.value) / top)) for point in points]
    return render_to_string("parts/bars.html", {"title": title, "rows": rows})


def columns(title: str, points: Sequence[Point], *, unit: str = "") -> SafeString:
    """Render a column chart of amounts by period."""
    ticks = _ticks([point.value for point in points])
    slots = max(len(points), 1)
    width = min(0.72 / slots, 0.07)
    positions = {point.label: (index + 0.5) / slots for index, point in enumerate(points)}
    shapes = [
        _mark(point, unit, positions[point.label] - width / 2, _y_position(max(point.value, 0), ticks))
        | {"width": _percent(width), "height": _percent(abs(_y_position(0, ticks) - _y_position(point.value, ticks)))}
        for point in points
    ]
    return _plot(title, [Series(title, points)], positions, ticks, unit, columns=shapes)


def lines(title: str, series: Sequence[Series], *, unit: str = "") -> SafeString:
    """Render a line chart of up to six series."""
    points = [point for line in series for point in line.points]
    ticks, positions = _ticks([point.value for point in points]), _x_positions(points)
    paths = [
        [
            _mark(point, unit, positions[point.label], _y_position(point.value, ticks))
            for point in sorted(line.points, key=lambda point: positions[point.label])
        ]
        for line in series
    ]
    return _plot(title, series, positions, ticks, unit, lines=paths, crowded=len(positions) > MAX_MARKED_POINTS)


def _mark(point: Point, unit: str, x: float, y: float) -> dict[str, object]:
    return {"point": point, "figure": _format_value(point.value, unit), "x": _percent(x), "y": _percent(y)}


def _plot(
    title: str, series: Sequence[Series], positions: dict[str, float], ticks: list[float], unit: str, **shapes: object
) -> SafeString:
    labels = sorted(positions, key=positions.__getitem__)
    cells = [{point.label: (point, _format_value(point.value, unit)) for point in line.points} for line in series]
    cents = not all(float(tick).is_integer() for tick in ticks)
    context = {
        "title": title,
        "series": series,
        "ticks": [(_format_value(tick, unit, cents=cents), _percent(_y_position(tick, ticks))) for tick in ticks],
        "labels": _fitting_labels(labels, positions),
        "rows": [(label, [column.get(label) for column in cells]) for label in labels],
    }
    return render_to_string("parts/plot.html", context | shapes)


def _x_positions(points: Sequence[Point]) -> dict[str, float]:
    order = {label: index for index, label in enumerate(dict.fromkeys(point.label for point in points))}
    at = {point.label: order[point.label] if point.at is None else point.at for point in points}
    first, last = min(at.values(), default=0), max(at.values(), default=0)
    return {label: 0.04 + 0.92 * (x - first) / (last - first) if last > first else 0.5 for label, x in at.items()}


def _fitting_labels(labels: list[str], positions: dict[str, float]) -> list[tuple[str, str]]:
    """Return as many axis labels as fit side by side, each with its position."""
    gap = max(1 / MAX_LABELS, max(map(len, labels), default=0) / 55)
    shown, last = [], -1.0
    for label in labels:
        if positions[label] - last >= gap - 1e-9:
            last = positions[label]
            shown.append((label, _percent(last)))
    return shown


def _ticks(values: Sequence[float]) -> list[float]:
    """Return round axis values that span zero and all of `values`."""
    low, high = min([0, *values]), max([0, *values])
    rough = (high - low) / 4 or 1
    if all(float(value).is_integer() for value in values):
        rough = max(rough, 1)
    power = 10 ** floor(log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = floor(low / step)
    return [count * step for count in range(first, max(ceil(high / step), first + 1) + 1)]


def _y_position(value: float, ticks: list[float]) -> float:
    return (ticks[-1] - value) / (ticks[-1] - ticks[0])


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _format_value(value: float, unit: str, *, cents: bool = True) -> str:
    digits = 2 if abs(value) >= 1 or not value else 2 - floor(log10(abs(value)))
    shortest = f"{value:.{digits}f}".rstrip("0").rstrip(".")
    if cents and CURRENCY.fullmatch(unit) and len(shortest.partition(".")[2]) < 2:
        shortest = f"{value:.2f}"
    text = number_format(shortest, force_grouping=True)
    return f"{text}\N{NO-BREAK SPACE}{unit}" if unit else text
