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
MOST_LABELS = 9
MOST_MARKED_POINTS = 80


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    value: float
    link: str = ""
    at: float | None = None
    """Its place along a line chart, such as a POSIX time. Without it, labels are evenly spaced."""


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    points: Sequence[Point]


def bars(title: str, points: Sequence[Point], *, unit: str = "") -> SafeString:
    """A ranked list: a table with a bar in each row."""
    top = max((point.value for point in points), default=0) or 1
    rows = [(point, _figure(point.value, unit), _percent(max(0, point.value) / top)) for point in points]
    return render_to_string("parts/bars.html", {"title": title, "rows": rows})


def columns(title: str, points: Sequence[Point], *, unit: str = "") -> SafeString:
    """Amounts over periods."""
    ticks = _ticks([point.value for point in points])
    slots = max(len(points), 1)
    width = min(0.72 / slots, 0.07)
    places = {point.label: (index + 0.5) / slots for index, point in enumerate(points)}
    shapes = [
        {
            "point": point,
            "figure": _figure(point.value, unit),
            "x": _percent(places[point.label] - width / 2),
            "y": _percent(_depth(max(point.value, 0), ticks)),
            "width": _percent(width),
            "height": _percent(abs(_depth(0, ticks) - _depth(point.value, ticks))),
        }
        for point in points
    ]
    return _plot(title, [Series(title, points)], places, ticks, unit, columns=shapes)


def lines(title: str, series: Sequence[Series], *, unit: str = "") -> SafeString:
    """Up to six values over time."""
    points = [point for one in series for point in one.points]
    ticks, places = _ticks([point.value for point in points]), _places(points)
    paths = [
        [
            {
                "point": point,
                "figure": _figure(point.value, unit),
                "x": _percent(places[point.label]),
                "y": _percent(_depth(point.value, ticks)),
            }
            for point in sorted(one.points, key=lambda point: places[point.label])
        ]
        for one in series
    ]
    return _plot(title, series, places, ticks, unit, lines=paths, crowded=len(places) > MOST_MARKED_POINTS)


def _plot(
    title: str, series: Sequence[Series], places: dict[str, float], ticks: list[float], unit: str, **shapes: object
) -> SafeString:
    labels = sorted(places, key=places.__getitem__)
    cells = [{point.label: (point, _figure(point.value, unit)) for point in one.points} for one in series]
    context = {
        "title": title,
        "series": series,
        "ticks": [
            (
                _figure(tick, unit, cents=not all(float(one).is_integer() for one in ticks)),
                _percent(_depth(tick, ticks)),
            )
            for tick in ticks
        ],
        "labels": _spaced(labels, places),
        "rows": [(label, [column.get(label) for column in cells]) for label in labels],
    }
    return render_to_string("parts/plot.html", context | shapes)


def _places(points: Sequence[Point]) -> dict[str, float]:
    order = {label: index for index, label in enumerate(dict.fromkeys(point.label for point in points))}
    at = {point.label: order[point.label] if point.at is None else point.at for point in points}
    first, last = min(at.values(), default=0), max(at.values(), default=0)
    return {label: 0.04 + 0.92 * (x - first) / (last - first) if last > first else 0.5 for label, x in at.items()}


def _spaced(labels: list[str], places: dict[str, float]) -> list[tuple[str, str]]:
    """As many labels as fit side by side."""
    gap = max(1 / MOST_LABELS, max(map(len, labels), default=0) / 55)
    shown, last = [], -1.0
    for label in labels:
        if places[label] - last >= gap - 1e-9:
            last = places[label]
            shown.append((label, _percent(last)))
    return shown


def _ticks(values: Sequence[float]) -> list[float]:
    """Round values that take in zero and all of `values`."""
    low, high = min([0, *values]), max([0, *values])
    rough = (high - low) / 4 or 1
    if all(float(value).is_integer() for value in values):
        rough = max(rough, 1)
    power = 10 ** floor(log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = floor(low / step)
    return [count * step for count in range(first, max(ceil(high / step), first + 1) + 1)]


def _depth(value: float, ticks: list[float]) -> float:
    return (ticks[-1] - value) / (ticks[-1] - ticks[0])


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _figure(value: float, unit: str, *, cents: bool = True) -> str:
    digits = 2 if abs(value) >= 1 or not value else 2 - floor(log10(abs(value)))
    shortest = f"{value:.{digits}f}".rstrip("0").rstrip(".")
    if cents and CURRENCY.fullmatch(unit) and len(shortest.partition(".")[2]) < 2:
        shortest = f"{value:.2f}"
    text = number_format(shortest, force_grouping=True)
    return f"{text}\N{NO-BREAK SPACE}{unit}" if unit else text
