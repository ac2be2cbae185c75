"""Draws results with matplotlib. Only the methods that plot import this, since matplotlib is optional."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._bars import Bars
from ._columns import Column
from ._table import Table

try:
    from matplotlib import pyplot
except ImportError as error:
    raise ImportError("Plots need matplotlib: pip install matplotlib") from error
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

STRATEGY, BENCHMARK, GAIN, LOSS = "#1565c0", "#98a3b3", "#0b8467", "#c93c3c"
LINES = ["#2f7de1", "#e08a00", "#9b59d0", "#12a5b8", "#d9559f", "#8a7a1e", "#a06a4c", "#77839a"]


class ShownOnce(Figure):
    """A notebook would show a figure that is a cell's value, and then again as one that is open."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        pyplot.close(self)
        return {}


def plain(text: str) -> str:
    """matplotlib would take what lies between dollar signs for a formula."""
    return text.replace("$", r"\$")


def _stacked(
    heights: Sequence[float], title: str, bars: Bars, span: tuple[int, int]
) -> tuple[Figure, list[Axes]]:
    """Panels that share an axis of bars, which is labelled with their times. Closed hours take no room."""
    figure = pyplot.figure(figsize=(11, sum(heights) + 0.8), layout="constrained", FigureClass=ShownOnce)
    panels = list(figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0])
    figure.suptitle(plain(title), wrap=True)
    for panel in panels:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    last = panels[-1]
    last.set_xlim(span[0] - 0.5, span[1] - 0.5)
    last.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    if not len(times := bars._core.times):
        last.set_xlabel("bar")
        return figure, panels

    def time_at(bar: float, _: int | None) -> str:
        begin, end = np.clip(last.get_xlim(), 0, len(times) - 1).astype(int)
        unit = "m" if times[end] - times[begin] < 10 * 86_400e9 else "D"
        clock = np.datetime64(_core.clock_time(bars._core, max(round(bar), 0)), "ns")
        return str(clock.astype(f"M8[{unit}]")).replace("T", " ")

    last.xaxis.set_major_formatter(FuncFormatter(time_at))
    last.set_xlabel(bars.timezone)
    return figure, panels


def _add_legend(panel: Axes) -> None:
    # Handles are passed, since matplotlib would otherwise drop a name that begins with an underscore.
    if named := [line for line in panel.lines if not str(line.get_label()).startswith("_child")]:
        labels = [plain(str(line.get_label())).lstrip("_") for line in named]
        panel.legend(named, labels, loc="upper left", ncols=4, fontsize="small", framealpha=0.7)


def _draw_account(growth: Axes, underwater: Axes, equity: Table, bars: Bars, span: tuple[int, int]) -> None:
    """Both curves start from 1 where the span does."""
    shown = equity[span[0] - equity["bar"][0] : span[1] - equity["bar"][0]]
    start = 1 if span[0] == equity["bar"][0] else shown["equity"][0] or 1
    held, own = shown["close"] / shown["close"][0], shown["equity"] / start
    growth.plot(shown["bar"], held, color=BENCHMARK, linewidth=1, label=_core.benchmark_name(bars._core))
    growth.plot(shown["bar"], own, color=STRATEGY, linewidth=1.2, label="Strategy")
    if max(held.max(), own.max()) > 10 * min(held.min(), own.min()) > 0:
        growth.set_yscale("log")
        growth.yaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter="{x:g}", minor_formatter="")
    growth.set_ylabel("equity, from 1")
    _add_legend(growth)
    underwater.plot(shown["bar"], -shown["drawdown_pct"], color=STRATEGY, linewidth=0.8)
    underwater.set_ylabel("drawdown, %")


def _draw_candles(panel: Axes, candles: Mapping[str, Any]) -> None:
    left, right = candles["bar"] - 0.5, candles["last_bar"] + 0.5
    middle, colours = (left + right) / 2, np.where(candles["close"] >= candles["open"], GAIN, LOSS).tolist()
    panel.vlines(middle, candles["low"], candles["high"], colours, linewidth=0.7, alpha=0.6)
    height = candles["close"] - candles["open"]
    panel.bar(middle, height, 0.7 * (right - left), candles["open"], color=colours, alpha=0.6)
    panel.use_sticky_edges = False
    if (candles["low"] == candles["high"]).all():
        panel.plot(middle, candles["close"], color="dimgray", linewidth=1.5)
    for name, colour in ("stop", LOSS), ("target", GAIN):
        if np.isfinite(level := candles[name]).any():
            gaps = np.full(len(level), np.nan)
            x, y = np.column_stack([left, right, gaps]), np.column_stack([level, level, gaps])
            panel.plot(x.ravel(), y.ravel(), color=colour, linewidth=1.5, label=name)


def _draw_fills(panel: Axes, trades: Table, span: tuple[int, int]) -> None:
    """`trades` may have open ones, whose exit is undefined."""
    for end, side, marker in ("entry", "long", "^"), ("entry", "short", "v"), ("exit", None, "o"):
        x = trades[f"{end}_bar"]
        some = trades[(x >= span[0]) & (x < span[1]) & ((trades["side"] == side) | (side is None))]
        colours = np.where(some["pnl_pct"] > 0, GAIN, LOSS).tolist()
        style: dict[str, Any] = {"marker": marker, "edgecolors": "black", "linewidths": 0.5, "zorder": 3}
        size = (45 if side else 20) / (1 if len(some) < 60 else 3)
        panel.scatter(some[f"{end}_bar"], some[f"{end}_price"], size, colours, **style)


def backtest_figure(
    title: str, bars: Bars, equity: Table, span: tuple[int, int], candles: Mapping[str, Any], trades: Table
) -> Figure:
    """Equity and drawdown, above candles with the strategy's series, fills, stops and targets."""
    lower = max((panel for _, panel, _ in candles["lines"]), default=0)
    figure, (growth, underwater, *panels) = _stacked([1.9, 0.9, 3.4] + [1.0] * lower, title, bars, span)
    _draw_account(growth, underwater, equity, bars, span)
    _draw_candles(panels[0], candles)
    for (name, panel, values), colour in zip(candles["lines"], LINES, strict=False):
        panels[panel].plot(
            (candles["bar"] + candles["last_bar"]) / 2, values, color=colour, linewidth=1, label=name
        )
    _draw_fills(panels[0], trades, span)
    for panel in panels:
        _add_legend(panel)
    return figure


def portfolio_figure(title: str, bars: Bars, equity: Table, span: tuple[int, int]) -> Figure:
    """Equity, drawdown and the number of positions."""
    figure, (growth, underwater, held) = _stacked([3.0, 1.2, 1.0], title, bars, span)
    _draw_account(growth, underwater, equity, bars, span)
    held.step(equity["bar"], equity["positions"], color=STRATEGY, linewidth=1, where="post")
    held.set_ylabel("positions")
    held.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return plain(value)
    return "off" if value == np.inf else f"{value:.6g}"


def walk_figure(
    title: str, bars: Bars, equity: Table, edges: Column, choices: Mapping[str, Column]
) -> Figure:
    """The stitched account, above each parameter's chosen values. `edges` bound the test spans, in bars."""
    span = int(edges[0]), int(edges[-1])
    figure, (growth, underwater, *panels) = _stacked([2.8, 1.1] + [0.8] * len(choices), title, bars, span)
    _draw_account(growth, underwater, equity, bars, span)
    for panel in growth, underwater, *panels:
        shaded = list(zip(edges[1:-1:2] - 0.5, np.diff(edges)[1::2], strict=True))
        panel.broken_barh(shaded, (0, 1), transform=panel.get_xaxis_transform(), color=BENCHMARK, alpha=0.13)
    for panel, (name, values) in zip(panels, choices.items(), strict=True):
        # A fold that was spent flat has no value. Labels and `off` have no place on a scale of numbers.
        chosen = sorted({value for value in values if value is not None and value == value})
        heights = [chosen.index(value) if value in chosen else np.nan for value in values]
        panel.hlines(heights, edges[:-1] - 0.5, edges[1:] - 0.5, STRATEGY, linewidth=2.5)
        ticks = range(0, len(chosen), max(len(chosen) - 1, 0) // 4 + 1)
        panel.set_yticks(ticks, [_cell_text(chosen[tick]) for tick in ticks])
        panel.set_ylabel(name)
        panel.margins(y=0.2)
    return figure


def heat_figure(
    title: str, axes: Mapping[str, Sequence[Any]], scores: Column, scale: Mapping[str, Any]
) -> Figure:
    """`axes` has the values across, and then those up, if there are any."""
    figure = pyplot.figure(
        figsize=(8, 5.5 if len(axes) > 1 else 2.2), layout="constrained", FigureClass=ShownOnce
    )
    panel, neutral = figure.subplots(), scale["neutral"]
    colours = LinearSegmentedColormap.from_list(
        "scores", [LOSS, "#f1f2f4", GAIN][:: -1 if scale["smallest_first"] else 1]
    )
    scores = scores.reshape(-1, len(next(iter(axes.values()))))
    reach = float(np.nanmax(np.abs(scores - neutral), initial=0)) or 1
    image = panel.imshow(
        scores, colours, CenteredNorm(neutral, reach), aspect="auto", origin="lower", interpolation="nearest"
    )
    legend = figure.colorbar(image).ax
    if not scale["may_be_negative"]:
        legend.set_ylim(bottom=max(neutral - reach, 0))
    panel.set_title(plain(title), wrap=True)
    panel.set_yticks([])
    for axis, (name, values) in zip((panel.xaxis, panel.yaxis), axes.items(), strict=False):
        ticks = range(0, len(values), (len(values) - 1) // 12 + 1)
        axis.set_ticks(ticks, [_cell_text(values[tick]) for tick in ticks])
        axis.set_label_text(name)
    if scores.shape[0] <= 20 and scores.shape[1] <= 12:
        for row, column in np.argwhere(np.isfinite(scores)):
            score = scores[row, column]
            text = (
                f"{score:.2f}"
                if abs(score) < 100
                else f"{score:,.0f}"
                if abs(score) < 1e6
                else f"{score:.1e}"
            )
            colour = "white" if abs(score - neutral) > 0.75 * reach else "black"
            panel.text(column, row, text, color=colour, ha="center", va="center", fontsize="small")
    return figure
